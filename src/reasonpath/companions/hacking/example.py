"""A synthetic table of labels from scripted coders, for trying the audit. No model made it."""

import numpy as np
import pandas as pd
from scipy import special

from reasonpath.stats.seeds import rng_for

_CUSTOMERS, _TICKETS_EACH = 400, 3
# Each trait's true effect on the log odds that a ticket is a complaint.
_TRAITS = {
    "new_customer": 0.7, "paid_plan": -0.45, "by_phone": 0.35, "weekend": 0.25, "on_mobile": 0.0,
    "long_ticket": 0.0, "second_language": 0.0, "has_attachment": 0.0, "from_abroad": 0.0,
    "repeat_contact": 0.9,
}  # fmt: skip
# Each coder's rate of missed and of invented complaints, and a trait that triples the second.
_CODERS = {
    "careful": (0.05, 0.03, None),
    "strict": (0.35, 0.01, None),
    "eager": (0.03, 0.20, None),
    "noisy": (0.25, 0.20, None),
    "swayed_by_length": (0.08, 0.07, "long_ticket"),
    "swayed_by_language": (0.08, 0.07, "second_language"),
}


def example_table() -> pd.DataFrame:
    rng = rng_for(0, "hacking example")
    customer = np.repeat(np.arange(_CUSTOMERS), _TICKETS_EACH)
    traits = {name: (rng.random(_CUSTOMERS) < 0.4)[customer] for name in _TRAITS}
    odds = rng.normal(-1.2, 0.6, _CUSTOMERS)[customer]
    odds += sum(effect * traits[name] for name, effect in _TRAITS.items())
    truth = rng.random(len(customer)) < special.expit(odds)
    table = {"cluster": customer.astype(str), "human": np.where(truth, "complaint", "other")}
    for name, (missed, invented, sway) in _CODERS.items():
        chance = np.where(truth, 1 - missed, invented * (1 + 2 * traits[sway] if sway else 1))
        table[f"label:{name}"] = np.where(rng.random(len(truth)) < chance, "complaint", "other")
    groups = {f"group:{name}": np.where(has, "yes", "no") for name, has in traits.items()}
    return pd.DataFrame(table | groups, dtype=str)
