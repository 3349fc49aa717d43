"""The SimBench score, overall and by data set, group and entropy."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from reasonpath.columns import OK
from reasonpath.companions.simbench.questions import Answer, Question
from reasonpath.errors import InputError
from reasonpath.stats.bootstrap import ratio_intervals
from reasonpath.stats.seeds import rng_for

_DRAWS = 2000
_FEWEST_WORDINGS = 5  # a bootstrap over fewer says nothing
_ENTROPY_BANDS = ["0 to 0.2", "0.2 to 0.4", "0.4 to 0.6", "0.6 to 0.8", "0.8 to 1"]
_SUMMARY = ["questions", "failed", "score", "low", "high", "uniform", "failures_as_uniform"]


def normalisers(questions: Sequence[Question]) -> dict[str, float]:
    """Each data set's mean distance between its human answers and uniform ones."""
    distances = pd.Series([_from_uniform(question) for question in questions])
    means = distances.groupby([question.dataset for question in questions]).mean()
    if flat := means.index[means < 1e-12].tolist():
        raise InputError(
            f"In the data set {flat[0]!r} people split evenly on every question, so no score is "
            "defined. Remove it, or give its questions the dataset_name of another."
        )
    return means.to_dict()


def score(
    questions: Sequence[Question], answers: Mapping[int, Answer], seed: int
) -> dict[str, pd.DataFrame]:
    """`answers` are by position in `questions`, which is the whole split even for a sample."""
    scale = normalisers(questions)
    rows = pd.DataFrame(
        [_row(index, questions[index], answer, scale) for index, answer in answers.items()]
    )
    traits = pd.DataFrame(
        [(index + 1, *trait) for index in answers for trait in questions[index].traits.items()],
        columns=["question", "trait", "group"],
    ).merge(rows, on="question")
    band = np.minimum((rows["entropy"] * 5).astype(int), 4).map(_ENTROPY_BANDS.__getitem__)
    return {
        "score": _by(rows.assign(scope="all"), ["scope"], seed),
        "by_dataset": _by(rows, ["dataset"], seed),
        "by_trait": _by(traits, ["trait"], seed),
        "by_group": _by(traits, ["trait", "group"], seed),
        "by_entropy": _by(rows.assign(entropy=band), ["entropy"], seed),
        "failures": rows.loc[rows["status"] != OK, "status"].value_counts().reset_index(),
        "questions": rows,
    }


def _from_uniform(question: Question) -> float:
    return sum(abs(share - 1 / len(question.human)) for share in question.human.values()) / 2


def _row(
    index: int, question: Question, answer: Answer, scale: dict[str, float]
) -> dict[str, object]:
    human, shares = question.human, answer.shares
    distance = sum(abs(human[key] - shares[key]) for key in human) / 2 if shares else np.nan
    return {
        "question": index + 1,
        "dataset": question.dataset,
        "status": answer.status,
        "score": 100 * (1 - distance / scale[question.dataset]),
        "uniform": 100 * (1 - _from_uniform(question) / scale[question.dataset]),
        "distance": distance,
        "entropy": special.entr(list(human.values())).sum() / np.log(len(human)),
        "description": question.group,
        "text": question.text,
        "human": json.dumps(human),
        "model": json.dumps(shares) if shares else "",
    }


def _by(rows: pd.DataFrame, keys: list[str], seed: int) -> pd.DataFrame:
    summaries = [(*names, *_summary(part, seed)) for names, part in rows.groupby(keys)]
    return pd.DataFrame(summaries, columns=[*keys, *_SUMMARY])


def _summary(rows: pd.DataFrame, seed: int) -> tuple[float, ...]:
    """One question asked of many groups is resampled as a whole."""
    scores, uniform = rows["score"].to_numpy(), rows["uniform"].to_numpy()
    answered = ~np.isnan(scores)
    wordings, distinct = pd.factorize(rows["text"].to_numpy()[answered])
    mean = low = high = reference = np.nan
    if answered.any():
        mean, reference = scores[answered].mean(), uniform[answered].mean()
    if len(distinct) >= _FEWEST_WORDINGS:
        rng = rng_for(seed, "simbench interval")
        ones = np.ones(len(wordings))
        _, low, high = ratio_intervals(scores[answered], ones, wordings, _DRAWS, rng)[0]
    filled = np.where(answered, scores, uniform).mean()
    return len(rows), int((~answered).sum()), mean, low, high, reference, filled
