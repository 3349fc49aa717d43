"""A synthetic concept test with a question of every kind."""

import numpy as np
import pandas as pd

from support.audits import CODEBOOK, STUDY, write_yaml

QUESTIONS = {
    "intent": {"kind": "scale", "scale": [1, 5], "question": "Would you buy it?"},
    "unique": {"kind": "scale", "scale": [1, 7], "question": "How different is it?"},
    "likes": {"kind": "open", "side": "for", "question": "What do you like?"},
    "dislikes": {"kind": "open", "side": "against", "question": "What do you dislike?"},
    "size": {"kind": "choice", "options": ["small", "large"], "question": "Which size?"},
    "shops": {"kind": "multi", "options": ["web", "mall", "chemist"], "question": "Where from?"},
    "pay": {"kind": "number", "question": "What would you pay?"},
    "best": {"kind": "choice", "question": "Which is best?"},
    "needs": {
        "kind": "rank",
        "scope": "set",
        "options": ["cost", "feel", "smell"],
        "question": "What matters most?",
    },
}


def interviews(people=20, seed=0, prefix="p"):
    rng, rows = np.random.default_rng(seed), []
    for number in range(people):
        person = {
            "id": f"{prefix}{2 * number + 10}",
            "age": 20 + number,
            "tier": "xy"[number % 2],
            "use": "daily",
            "best": rng.choice(["A", "B"]),
            "needs": ", ".join(rng.permutation(QUESTIONS["needs"]["options"])),
        }
        for concept in "AB":
            answers = {
                "intent": rng.integers(1, 6),
                "unique": rng.integers(1, 8),
                "likes": rng.choice(["The texture", "The price"]),
                "dislikes": rng.choice(["The price", ""]),
                "size": rng.choice(["small", "large"]),
                "shops": rng.choice(["web", "web; mall", "chemist"]),
                "pay": rng.integers(100, 900),
            }
            rows.append(person | {"concept": concept} | answers)
    return pd.DataFrame(rows)


def write_questionnaire(folder, files=None, **keys):
    """`files` are tables by file name. A key set to None is left out."""
    folder.mkdir(exist_ok=True)
    for name, table in ({"responses.csv": interviews()} | (files or {})).items():
        table.to_csv(folder / name, index=False)
    shorthand = dict.fromkeys(["outcome", "rationale", "intermediate"])
    spec = STUDY | shorthand | {"questions": QUESTIONS} | keys
    write_yaml(folder / "study.yml", {key: one for key, one in spec.items() if one is not None})
    write_yaml(folder / "codebook.yml", CODEBOOK)
    return folder
