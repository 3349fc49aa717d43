"""Questions with their human distributions, and answers to them made elsewhere."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from reasonpath.columns import OK
from reasonpath.companions.simbench.records import Records, read_json_lines, read_records
from reasonpath.errors import InputError
from reasonpath.stats.seeds import rng_for

EXAMPLE_QUESTIONS = Path(__file__).with_name("example.jsonl")
_MOST_PROBLEMS = 10
# SimBench's sources each have their own name for the country.
_COUNTRY = {"country", "cntry", "country_name", "usercountry3", "rater_locale"}

Item = TypeVar("Item")


@dataclass(frozen=True)
class Question:
    dataset: str
    group: str  # the words that describe who answered
    traits: dict[str, str]
    text: str
    human: dict[str, float]  # by label, summing to 1


@dataclass(frozen=True)
class Answer:
    status: str
    shares: dict[str, float] | None = None  # by label, summing to 1


def read_questions(path: Path) -> list[Question]:
    records = read_records(path)
    if not records:
        raise InputError(f"{path} holds no questions. Write one JSON object on each line.")
    return _converted(records, lambda _, record: _question(record, path.name.split(".")[0]))


def read_answers(path: Path, questions: Sequence[Question]) -> list[Answer]:
    records = read_json_lines(path)
    if len(records) != len(questions):
        raise InputError(
            f"{path} has {len(records):,} answers for {len(questions):,} questions. Write one "
            "line for each question of the data, in order, with null where there is no answer."
        )
    return _converted(records, lambda index, record: _answer(record, list(questions[index].human)))


def stratified_sample(questions: Sequence[Question], size: int | None, seed: int) -> list[int]:
    """Each data set in proportion to its size, and each question with the same chance."""
    if size is None or size >= len(questions):
        return list(range(len(questions)))
    rng = rng_for(seed, "simbench sample")
    datasets = pd.factorize(pd.Series([question.dataset for question in questions]))[0]
    order = np.lexsort((rng.random(len(questions)), datasets))
    steps = (np.arange(size) + rng.random()) * len(questions) / size
    return sorted(order[steps.astype(int)].tolist())


def distribution(given: Mapping[Any, Any], labels: Sequence[str]) -> dict[str, float]:
    """Shares by label, never by position. Labels may be left out if the rest sum to 1 or 100."""
    if unknown := [label for label in given if label not in labels]:
        raise ValueError(f"{str(unknown[0])[:40]!r} is no label here. Use {', '.join(labels)}")
    for label, value in given.items():
        if isinstance(value, str):
            raise ValueError(f"{label} is the text {value[:40]!r}. Give a number, without quotes")
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < 1e300:
            raise ValueError(f"{label} is {str(value)[:40]!r}. Give a number of 0 or more")
    total = math.fsum(given.values())
    if total == 0:
        raise ValueError("every share is 0. Give at least one label a share")
    if len(given) < len(labels) and min(abs(total - 1), abs(total / 100 - 1)) > 0.011:
        absent = ", ".join(label for label in labels if label not in given)
        raise ValueError(f"there is no share for {absent}. Give every label one")
    return {label: float(given.get(label, 0)) / total for label in labels}


def _converted(records: Records, convert: Callable[[int, Any], Item]) -> list[Item]:
    items, problems = [], []
    for index, (place, record) in enumerate(records):
        try:
            items.append(convert(index, record))
        except (ValueError, OverflowError) as error:
            problems.append(f"{place}: {error}.")
            if len(problems) == _MOST_PROBLEMS:
                break
    if problems:
        raise InputError(*problems)
    return items


def _answer(record: Any, labels: list[str]) -> Answer:
    if record is None or record == {}:
        return Answer("empty")
    if not isinstance(record, dict):
        raise ValueError('it is no object. Write it as in {"A": 0.6, "B": 0.4}, or null')
    return Answer(OK, distribution(record, labels))


def _question(record: Any, default_dataset: str) -> Question:
    if not isinstance(record, dict):
        raise ValueError("it is no object. Write one JSON object on each line")
    text, human = record.get("input_template"), record.get("human_answer")
    group = record.get("group_prompt_template") or ""
    traits = record.get("group_prompt_variable_map") or {}
    if not isinstance(text, str) or not text.strip():
        raise ValueError("input_template is missing. Give the question and its options as text")
    if not isinstance(human, dict) or len(human) < 2:
        raise ValueError('human_answer needs two labels or more, as in {"A": 60, "B": 40}')
    if not isinstance(group, str) or not isinstance(traits, dict):
        raise ValueError("write group_prompt_template as text, and its variable map as an object")
    traits = {str(name): str(value) for name, value in traits.items()}
    for name, value in traits.items():
        group = group.replace(f"{{{name}}}", value)
    traits = {"country" if name.lower() in _COUNTRY else name: traits[name] for name in traits}
    shares = distribution({str(label): human[label] for label in human}, list(map(str, human)))
    dataset = str(record.get("dataset_name") or "").strip() or default_dataset
    return Question(dataset, group, traits, text, shares)
