"""What a user can set about the readouts."""

from typing import Literal

from pydantic import Field

from reasonpath.strict import Strict

Learner = Literal["ridge", "random_forest", "xgboost"]
Check = Literal[
    "concept_held_out",
    "signatures",
    "surface",
    "valence",
    "ranking",
    "order_effects",
    "left_out",
    "tfidf",
    "ceiling",
    "warm_start",
    "prompted",
]


class ReadoutSettings(Strict):
    folds: int = Field(5, ge=2)
    alpha: float = Field(1.0, gt=0, allow_inf_nan=False)
    bootstrap: int = Field(2000, ge=1)
    shuffles: int = Field(200, ge=1)
    learners: list[Learner] = ["ridge"]  # ridge is fitted in any case: substitution needs it
    trials: int = Field(10, ge=1)  # Optuna's, for each tree learner, readout and fold
    checks: list[Check] = [
        "concept_held_out",
        "signatures",
        "surface",
        "valence",
        "ranking",
        "order_effects",
        "left_out",
    ]
    prompted_cells: int = Field(60, ge=1)
