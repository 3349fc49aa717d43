"""Estimates that mend model labels with human labels on a simple random subset of the rows."""

import numpy as np

from reasonpath.companions.hacking.contrast import Contrast, contrast

CORRECTIONS = {
    "human_only": "Human labels alone",
    "design_based": "Design-based",
    "tuned": "Variance-tuned",
}
_FEWEST_LABELS = 2


def corrected(
    method: str,
    human: np.ndarray,
    model: np.ndarray,
    group: np.ndarray,
    clusters: np.ndarray | None,
) -> Contrast:
    """One test per column of `model`. `human` is one column, NaN outside the subset."""
    if method == "human_only":
        return contrast(np.broadcast_to(human[:, None], model.shape), group, clusters)
    # Any stand-in for a missing model label keeps the estimate unbiased, and the row's human label.
    guess = np.nan_to_num(model)
    if method == "tuned":
        guess = guess * _best_scale(human, guess, group)
    pseudo = np.full(model.shape, np.nan)
    for side in (group == 1, group == 0):
        pseudo[side] = _pseudo_outcome(human[side], guess[side])
    return contrast(pseudo, group, clusters)


def _pseudo_outcome(human: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """guess + (human - guess) / pi on labelled rows, where pi is the share labelled in the group.

    The mean error is spread over all rows. That leaves the estimate as it is, and gives the
    variance that goes with a realised pi.
    """
    labelled = ~np.isnan(human)
    size = labelled.sum()
    if size < _FEWEST_LABELS:
        return np.full(guess.shape, np.nan)
    errors = human[labelled, None] - guess[labelled]
    bias = errors.mean(axis=0)
    pseudo = guess + bias
    pseudo[labelled] += (errors - bias) * len(human) / size
    return pseudo


def _best_scale(human: np.ndarray, guess: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The scale in [0, 1] that leaves the least variance: the within-group slope on the guess."""
    covariance, variance = np.zeros((2, guess.shape[1]))
    for side in (group == 1, group == 0):
        rows = side & ~np.isnan(human)
        if rows.any():
            centred = guess[rows] - guess[rows].mean(axis=0)
            covariance += human[rows] @ centred
            variance += (centred**2).sum(axis=0)
    slope = np.divide(covariance, variance, out=np.zeros_like(variance), where=variance > 0)
    return np.clip(slope, 0, 1)
