"""A synthetic study whose ratings follow from known reasons, for the readout's tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reasonpath.columns import CELL, role_columns
from reasonpath.readout.cells import assemble_cells
from reasonpath.readout.settings import ReadoutSettings
from reasonpath.reasons.codebook import Codebook
from reasonpath.study.design import Design

EFFECTS = {"price": 0.8, "proof": 0.5, "safety": 0.4, "backwards": -0.5, "noise": 0.0}
CORE = [f"Z:{name}" for name in EFFECTS]
FAMILIES = {"proof": "trust", "safety": "trust"}
CODEBOOK = Codebook(
    format=1,
    reasons={
        name: {
            "family": FAMILIES.get(name),
            "topic": name,
            "supports": f"good {name}",
            "blocks": f"bad {name}",
            "outcome_near": name == "liking",
        }
        for name in [*EFFECTS, "liking"]
    },
)
DESIGN = Design(
    name="planted",
    synthetic=True,
    scale=(1, 5),
    question="Would you buy it?",
    concepts={name: {"text": f"Product {name}."} for name in "ABC"},
    multi_select=["K:brands"],
)
QUICK = ReadoutSettings(bootstrap=200, shuffles=20)


@dataclass
class Planted:
    contexts: pd.DataFrame
    outcomes: pd.DataFrame
    rationales: pd.DataFrame
    reasons: pd.DataFrame

    def cells(self, settings=QUICK, seed=0):
        tables = (self.contexts, self.outcomes, self.rationales, self.reasons)
        return assemble_cells(*tables, settings, seed)


def planted(people=120, seed=0, strength=1.0, order_effect=0.0):
    """Tier predicts `price`; a trait that no column holds predicts `safety`."""
    rng = np.random.default_rng(seed)
    size = 3 * people

    def each(values):
        return np.repeat(values, 3)

    keys = pd.DataFrame({"respondent": each([f"r{i:05}" for i in range(people)])})
    keys["concept"] = list("ABC") * people
    tier = each(rng.choice(["one", "two", "three"], people))
    contexts = keys.assign(
        **{
            "D:age": each(np.where(rng.random(people) < 0.1, np.nan, rng.integers(20, 60, people))),
            "D:tier": tier,
            "K:use": each(rng.choice(np.array(["daily", "rarely", None]), people)),
            "K:brands": each(rng.choice(np.array(["a", "a | b", "b | c", None]), people)),
            "X:price": np.tile([499.0, 699.0, 1299.0], people),
        }
    )
    z = pd.DataFrame(rng.choice([-1.0, 0, 1], (size, 5), p=[0.2, 0.55, 0.25]), columns=CORE)
    z["Z:price"] = np.where((tier == "three") & (rng.random(size) < 0.85), -1.0, z["Z:price"])
    z["Z:safety"] = np.where(rng.random(size) < 0.8, each(z["Z:safety"][::3]), z["Z:safety"])
    position = np.concatenate([rng.permutation(3) + 1.0 for _ in range(people)])
    liking = strength * z.to_numpy() @ list(EFFECTS.values()) + rng.normal(0, 0.5, size)
    liking += np.tile([0.3, 0, -0.3], people) + order_effect * (position - 2)
    rank = pd.Series(liking).groupby(keys["respondent"]).rank(ascending=False)
    outcomes = keys.assign(
        outcome=np.clip(np.round(3 + liking), 1, 5),
        weight=1.0,
        pick=1.0 * (rank == 1),
        rank=rank,
        position=position,
        **{"M:belief": np.clip(np.round(3 + liking / 2 + rng.normal(0, 1, size)), 1, 5)},
    )
    words = [np.array([f"bad{name}", "", f"good{name}"]) for name in EFFECTS]
    columns = [options[z[c].astype(int) + 1] for options, c in zip(words, CORE, strict=True)]
    text = [" ".join(filter(None, row)) for row in zip(*columns, strict=True)]
    z["Z:liking"] = np.sign(liking) * (np.abs(liking) > 1)
    reasons = keys.assign(status="ok", evidence="{}").join(z)
    return Planted(contexts, outcomes, keys.assign(text=text), reasons)


def answers_from(cells, source, samples=1, **columns):
    """A source that repeats the people's own reasons and ratings, except in the given columns."""
    one = cells[[*CELL, *role_columns(cells, "Z")]].assign(
        source=source, voice="", matched=True, status="ok", text="", reason_status="ok"
    )
    one = one.assign(**{"rating": cells["outcome"], **columns})
    for point in DESIGN.points:
        one[f"P:{point}"] = np.maximum(0, 1 - (one["rating"] - point).abs())
    return pd.concat([one.assign(sample=k) for k in range(samples)], ignore_index=True)


def plain_features(cells, columns):
    """The columns as scikit-learn takes them, and its transformer for them."""
    table = cells[[column for column in columns if column != "K:brands"]].copy()
    numbers = list(table.select_dtypes("number"))
    categories = [column for column in table if column not in numbers]
    table[categories] = table[categories].astype(object).fillna(np.nan)
    if "K:brands" in columns:
        table = table.join(cells["K:brands"].str.get_dummies(" | "))
    scaled = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    one_hot = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    steps = [("numbers", scaled, numbers), ("categories", one_hot, categories)]
    return table, ColumnTransformer(steps, remainder="passthrough")


def plain_ridge(cells, columns, swapped=None, alpha=1.0, folds="fold"):
    """Out-of-fold predictions of a plain pipeline, for `cells` or for `swapped` in their place."""
    table, transformer = plain_features(cells, columns)
    asked = table if swapped is None else plain_features(swapped, columns)[0]
    predicted = np.empty(len(cells))
    for fold in cells[folds].unique():
        test = (cells[folds] == fold).to_numpy()
        model = make_pipeline(transformer, Ridge(alpha=alpha))
        weights = cells["weight"][~test] / cells["weight"][~test].mean()
        model.fit(table[~test], cells["outcome"][~test], ridge__sample_weight=weights)
        predicted[test] = model.predict(asked[test])
    return np.clip(predicted, 1, 5)
