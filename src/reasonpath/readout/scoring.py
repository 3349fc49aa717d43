"""Errors and lifts of predictions, with respondent-bootstrap intervals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reasonpath.readout.cells import survey_weights
from reasonpath.readout.encoding import Fold
from reasonpath.readout.ridge import FoldRidge
from reasonpath.readout.settings import ReadoutSettings
from reasonpath.stats.bootstrap import ratio_intervals
from reasonpath.stats.metrics import auc, rmse, spearman
from reasonpath.stats.seeds import rng_for
from reasonpath.study.design import Design

MAE = ["mae", "mae_low", "mae_high"]
LIFT = ["lift", "low", "high"]


@dataclass(frozen=True)
class Scorer:
    """Scores on one set of cells. Every call resamples alike, so a figure has one interval."""

    cells: pd.DataFrame
    design: Design
    settings: ReadoutSettings
    seed: int

    @property
    def outcome(self) -> np.ndarray:
        return self.cells["outcome"].to_numpy(dtype=float)

    @property
    def top_two(self) -> np.ndarray:
        return self.outcome >= self.design.top_two

    @cached_property
    def weights(self) -> np.ndarray | None:
        return survey_weights(self.cells)

    def ridge(self, fold: Fold) -> FoldRidge:
        return FoldRidge(fold, self.outcome, self.settings.alpha, self.weights)

    def on(self, rows: np.ndarray) -> "Scorer":
        return Scorer(self.cells.iloc[rows], self.design, self.settings, self.seed)

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        return np.abs(self.outcome - predicted)

    def means(self, values: Iterable[np.ndarray]) -> np.ndarray:
        """A row of (mean, low, high) for each per-cell array, leaving out its NaNs."""
        stacked = np.column_stack(list(values))
        known = ~np.isnan(stacked)
        stacked[~known] = 0
        if self.weights is not None:
            stacked, known = stacked * self.weights[:, None], known * self.weights[:, None]
        respondents, names = pd.factorize(self.cells["respondent"], sort=True)
        rng = rng_for(self.seed, "bootstrap")
        intervals = ratio_intervals(stacked, known, respondents, self.settings.bootstrap, rng)
        if len(names) < 2:
            intervals[:, 1:] = np.nan
        return intervals

    def fit(self, predicted: np.ndarray) -> dict[str, float]:
        return {
            "rmse": rmse(self.outcome, predicted, self.weights),
            "spearman": spearman(self.outcome, predicted, self.weights),
            "top2_auc": auc(self.top_two, predicted, self.weights),
        }

    def compare(
        self, predictions: Mapping[str, np.ndarray], pairs: Sequence[tuple[str, str]]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each readout's scores, and for each (baseline, readout) pair the MAE that it saves."""
        errors = {name: self.errors(predicted) for name, predicted in predictions.items()}
        saved = [errors[baseline] - errors[readout] for baseline, readout in pairs]
        means = self.means([*errors.values(), *saved])
        scores = pd.DataFrame({"readout": list(predictions), "cells": len(self.cells)})
        scores[MAE] = means[: len(errors)]
        scores = scores.join(pd.DataFrame([self.fit(values) for values in predictions.values()]))
        lifts = pd.DataFrame(pairs, columns=["baseline", "readout"])
        lifts[LIFT] = means[len(errors) :]
        return scores, lifts


def labelled(table: pd.DataFrame, **labels: object) -> pd.DataFrame:
    """The table with constant columns put in front."""
    return table.assign(**labels)[[*labels, *table.columns]]


def stacked(tables: Sequence[pd.DataFrame], types: Mapping[str, str]) -> pd.DataFrame:
    """The tables one under another, with these columns and types even when there are none."""
    table = pd.concat(tables, ignore_index=True) if len(tables) else pd.DataFrame()
    return table.reindex(columns=list(types)).astype(dict(types))
