"""A synthetic persona pool with some of the columns of Nemotron-Personas-India."""

import uuid
from typing import Any

import numpy as np
import pandas as pd

from reasonpath.stats.seeds import rng_for

_PLACES = [
    ("Mumbai", "Maharashtra", "Marathi"),
    ("Pune", "Maharashtra", "Marathi"),
    ("New Delhi", "Delhi", "Hindi"),
    ("Bangalore", "Karnataka", "Kannada"),
    ("Chennai", "Tamil Nadu", "Tamil"),
    ("Kolkata", "West Bengal", "Bengali"),
    ("Hyderabad", "Telangana", "Telugu"),
    ("Jaipur", "Rajasthan", "Hindi"),
    ("Lucknow", "Uttar Pradesh", "Hindi"),
    ("Coimbatore", "Tamil Nadu", "Tamil"),
    ("Nagpur", "Maharashtra", "Marathi"),
    ("Satara", "Maharashtra", "Marathi"),
    ("Bankura", "West Bengal", "Bengali"),
    ("Rewa", "Madhya Pradesh", "Hindi"),
    ("Udupi", "Karnataka", "Kannada"),
]
_WORK = {
    "school teacher": "spends mornings on playground duty",
    "software tester": "works long days indoors",
    "bank clerk": "commutes by scooter",
    "nurse": "works rotating shifts",
    "shop owner": "keeps the accounts by hand",
    "homemaker": "runs a busy household",
    "field sales agent": "is outdoors most afternoons",
    "graphic designer": "freelances from home",
}
_TEMPERS = ["practical", "curious", "cautious", "sociable", "ambitious", "easy-going", "thrifty"]
_HABITS = [
    "compares prices before buying anything",
    "reads reviews late at night",
    "sticks to brands that the family knows",
    "likes to try whatever is new",
    "asks friends before spending",
    "saves up for a few good things",
]
_PASTIMES = ["badminton", "cooking", "film songs", "gardening", "television serials", "day trips"]
_HOMES = ["a joint family", "a small family", "a shared flat"]


def generate_personas(seed: int = 0, count: int = 400) -> pd.DataFrame:
    """Some are men, rural or outside the ages studied, so that the pool's filters have work."""
    return pd.DataFrame([_persona(rng_for(seed, "persona", n)) for n in range(count)])


def _persona(rng: np.random.Generator) -> dict[str, Any]:
    district, state, language = _PLACES[rng.integers(len(_PLACES))]
    job = str(rng.choice(list(_WORK)))
    sex, pronoun = ("Female", "She") if rng.random() < 0.85 else ("Male", "He")
    temper = str(rng.choice(_TEMPERS))
    article = "An" if temper[0] in "aeiou" else "A"
    return {
        "uuid": str(uuid.UUID(bytes=rng.bytes(16), version=4)),
        "synthetic": "yes",
        "persona": f"{article} {temper} {job} from {district} who {rng.choice(_HABITS)} "
        f"and enjoys {rng.choice(_PASTIMES)}.",
        "professional_persona": f"{pronoun} is a {job} and {_WORK[job]}.",
        "cultural_background": f"{pronoun} speaks {language} and lives in {rng.choice(_HOMES)}.",
        "sex": sex,
        "age": int(rng.integers(20, 44)),
        "education_level": rng.choice(["Higher Secondary", "Graduate & above"], p=[0.3, 0.7]),
        "occupation": job,
        "first_language": language,
        "zone": "Urban" if rng.random() < 0.88 else "Rural",
        "state": state,
        "district": district,
    }
