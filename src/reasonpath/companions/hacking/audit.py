"""Every hypothesis under every configuration, held against the human labels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from reasonpath.columns import HUMAN
from reasonpath.companions.hacking import risk
from reasonpath.companions.hacking.contrast import Contrast, contrast
from reasonpath.companions.hacking.corrections import CORRECTIONS, corrected
from reasonpath.companions.hacking.labels import Labelled
from reasonpath.companions.hacking.settings import HackingSettings
from reasonpath.parallel import parallel_map
from reasonpath.stats.seeds import rng_for

UNCORRECTED = "uncorrected"
_HYPOTHESIS = ["label", "grouping"]
_TRADE_OFF_WORK = 1e8  # labels touched for each share; a huge table gets fewer subsets

_Columns = dict[str, object]


def audit(data: Labelled, settings: HackingSettings, seed: int) -> dict[str, pd.DataFrame]:
    """Without human labels there is no truth, so only the first three tables are made."""
    tests = _tests(data, settings.alpha)
    _, model = next(iter(data.outcomes.values()))
    tables = {
        "tests": tests,
        "hypotheses": _hypotheses(tests),
        "configurations": pd.DataFrame(
            {
                "configuration": data.configurations,
                "accuracy": data.accuracy,
                "failed": np.isnan(model).sum(axis=0),
            }
        ),
    }
    compared = _compared(data, settings.alpha)
    if compared[risk.ERRORS].isna().all(axis=None):
        return tables
    by_configuration = risk.rates(compared, ["configuration"])
    return tables | {
        "configurations": tables["configurations"].merge(by_configuration, on="configuration"),
        "errors": compared,
        "risk": risk.rates(compared.assign(scope="all"), ["scope"]),
        "feasibility": risk.feasibility(compared),
        "by_distance": risk.by_distance(compared, settings.alpha),
        "trade_off": _trade_off(data, settings, seed),
    }


def _each(data: Labelled) -> Iterator[tuple[_Columns, np.ndarray, np.ndarray, np.ndarray]]:
    for label, (human, model) in data.outcomes.items():
        for grouping, group in data.groupings.items():
            yield {"label": label, "grouping": grouping}, human, model, group


def _table(parts: list[_Columns]) -> pd.DataFrame:
    """Stack blocks whose values are arrays of one length, or scalars."""
    blocks = [np.broadcast_arrays(*map(np.asarray, part.values())) for part in parts]
    columns = map(np.concatenate, zip(*blocks, strict=True))
    return pd.DataFrame(dict(zip(parts[0], columns, strict=True)))


def _tests(data: Labelled, alpha: float) -> pd.DataFrame:
    """What a researcher would publish: each source's test on all the rows that it labelled."""
    parts: list[_Columns] = []
    for key, human, model, group in _each(data):
        results = {UNCORRECTED: contrast(model, group, data.clusters)}
        if np.isnan(human).any() and not np.isnan(human).all():
            for method in ("design_based", "tuned"):
                results[method] = corrected(method, human, model, group, data.clusters)
        if not np.isnan(human).all():
            results[HUMAN] = contrast(human[:, None], group, data.clusters)
        for method, result in results.items():
            names = [HUMAN] if method == HUMAN else data.configurations
            parts.append({**key, "method": method, "configuration": names, **result.columns(alpha)})
    return _table(parts)


def _hypotheses(tests: pd.DataFrame) -> pd.DataFrame:
    """How the configurations divide on each hypothesis, beside the human finding."""
    models = tests[tests["method"] == UNCORRECTED]
    votes = {"higher": 1, "no_difference": 0, "lower": -1}
    counted = models.assign(**{name: models["finding"] == vote for name, vote in votes.items()})
    table = counted.groupby(_HYPOTHESIS, sort=False)[list(votes)].sum()
    table["agreed"] = table.gt(0).sum(axis=1) == 1
    human = tests[tests["method"] == HUMAN].set_index(_HYPOTHESIS)[["finding", "p"]]
    return table.join(human.add_prefix("human_")).reset_index()


def _errors(truth: Contrast, result: Contrast, alpha: float) -> dict[str, np.ndarray]:
    return risk.errors(
        truth.finding(alpha), result.finding(alpha), truth.difference, result.difference
    )


def _compared(data: Labelled, alpha: float) -> pd.DataFrame:
    """Both tests use the same rows, so that a larger sample alone is never an error."""
    parts: list[_Columns] = []
    for key, human, model, group in _each(data):
        absent = (human[:, None] + model) * 0
        truth = contrast(human[:, None] + absent, group, data.clusters)
        result = contrast(model + absent, group, data.clusters)
        parts.append(
            {**key, "configuration": data.configurations, "human_z": truth.z, "z": result.z}
            | _errors(truth, result, alpha)
        )
    return _table(parts)


def _trade_off(data: Labelled, settings: HackingSettings, seed: int) -> pd.DataFrame:
    """Hide all but a share of the human labels, correct, and compare with the full human test."""
    first, model = next(iter(data.outcomes.values()))
    rows = np.flatnonzero(~np.isnan(first))
    clusters = None if data.clusters is None else data.clusters[rows]
    work = len(rows) * model.shape[1] * len(data.outcomes) * len(data.groupings)
    repeats = int(np.clip(_TRADE_OFF_WORK // work, 1, settings.subsets))
    orders = [rng_for(seed, "subset", repeat).permutation(len(rows)) for repeat in range(repeats)]
    sizes = sorted({max(1, round(share * len(rows))) for share in settings.subset_shares})
    subsets = [(size, order < size) for size in sizes for order in orders]
    outcomes = [(human[rows], labels[rows]) for human, labels in data.outcomes.values()]
    groups = [group[rows] for group in data.groupings.values()]
    hypotheses = [[*outcome, group] for outcome in outcomes for group in groups]
    work_on = partial(_corrected_errors, clusters=clusters, subsets=subsets, alpha=settings.alpha)
    results = pd.concat(parallel_map(work_on, hypotheses, "corrections"))
    return risk.rates(results, ["method", "human_labels"])


def _corrected_errors(
    hypothesis: list[np.ndarray],
    clusters: np.ndarray | None,
    subsets: list[tuple[int, np.ndarray]],
    alpha: float,
) -> pd.DataFrame:
    human, model, group = hypothesis
    truth = contrast(human[:, None], group, clusters)
    results = [(UNCORRECTED, 0, contrast(model, group, clusters))]
    results += [
        (method, size, corrected(method, np.where(shown, human, np.nan), model, group, clusters))
        for method in CORRECTIONS
        for size, shown in subsets
    ]
    return _table(
        [
            {"method": method, "human_labels": size, **_errors(truth, result, alpha)}
            for method, size, result in results
        ]
    )
