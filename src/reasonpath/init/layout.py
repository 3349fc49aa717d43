"""Whether an export is long or wide, and where its concepts are."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from reasonpath.init.profile import Profile
from reasonpath.readers.table import fold
from reasonpath.study.blocks import PLACEHOLDER

_ID = r"id|respondent\w*|participant|consumer|subject|panell?ist|uuid|caseid|record"
_CONCEPT = r"concept|product|stimulus|variant|treatment|condition|cell|item|sample|brand|ad"
_TOKEN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_MOST_CONCEPTS = 200


@dataclass(eq=False)
class Question:
    """Something asked about each concept: one column of a long table, several of a wide one."""

    name: str
    columns: list[Profile]
    pattern: str | None = None

    @property
    def kind(self) -> str:
        kinds = [str(one.kind) for one in self.columns if one.kind != "empty"] or ["empty"]
        return "text" if "text" in kinds and "scale" not in kinds else max(kinds, key=kinds.count)

    def mentions(self, pattern: str) -> bool:
        return self.columns[0].mentions(pattern)


@dataclass
class Layout:
    respondent: Profile | None
    concepts: list[str]
    concept: Profile | None = None
    blocks: list[Question] = field(default_factory=list)


def guess_layout(profiles: list[Profile]) -> Layout:
    usable = [one for one in profiles if not one.withheld]
    full = [one for one in usable if one.answers.blank.mean() < 0.05 and one.kind != "text"]
    ids = [one for one in full if one.mentions(_ID) and not one.mentions(_CONCEPT)]
    ids.sort(key=lambda one: -one.given.nunique())
    if long := _long_layout([*ids, *full[:2]], full):
        return long
    unique = (one for one in (*ids, *full[:1]) if one.given.is_unique and one.kind != "category")
    respondent = next(unique, ids[0] if ids else None)
    usable = [one for one in usable if one is not respondent]
    if found := _blocks_by_name(usable) or _blocks_by_position(usable):
        return Layout(respondent, found[0], blocks=found[1])
    for one in full:
        if respondent and one.mentions(_CONCEPT) and one.given.nunique() <= _MOST_CONCEPTS:
            return Layout(respondent, _distinct(one), one)
    return Layout(respondent, ["A"])


def _long_layout(ids: list[Profile], columns: list[Profile]) -> Layout | None:
    """Ids that repeat, and a column that tells the repeats apart."""
    few = [one for one in columns if 1 < one.given.nunique() <= _MOST_CONCEPTS]
    few.sort(key=lambda one: (not one.mentions(_CONCEPT), one.kind == "scale", one.position))
    for respondent, concept in product(ids, few):
        people, rows = respondent.answers.values, len(respondent.answers.values)
        named = respondent.mentions(_ID)
        if concept is respondent or people.nunique() > (0.95 if named else 0.6) * rows:
            continue
        if not named and (respondent.mentions(_CONCEPT) or people.nunique() < rows / 30):
            continue
        pairs = pd.DataFrame({"respondent": people, "concept": concept.answers.values})
        tolerated = 0.1 if named and concept.mentions(_CONCEPT) else 0
        if (
            pairs.duplicated().mean() <= tolerated
            and concept.given.nunique() <= people.nunique() * 2
        ):
            return Layout(respondent, _distinct(concept), concept)
    return None


def _distinct(column: Profile) -> list[str]:
    spellings = {fold(value): value for value in column.given.value_counts().index[::-1]}
    return sorted(spellings.values(), key=lambda value: (len(value) * value.isdigit(), value))


def _blocks_by_name(profiles: list[Profile]) -> tuple[list[str], list[Question]] | None:
    """Names that differ in one word, as in intent_A, why_A, intent_B, why_B."""
    by_pattern: dict[str, dict[str, Profile]] = defaultdict(dict)
    for one in profiles:
        for token in _TOKEN.finditer(one.name):
            pattern = one.name[: token.start()] + PLACEHOLDER + one.name[token.end() :]
            by_pattern[pattern][token[0].casefold()] = one
    families: dict[frozenset[str], list[Question]] = defaultdict(list)
    for pattern, columns in by_pattern.items():
        if len(columns) > 1 and len({one.kind == "scale" for one in columns.values()}) == 1:
            families[frozenset(columns)].append(Question("", list(columns.values()), pattern))
    complete = [one for one in families.values() if {"scale", "text"} <= {q.kind for q in one}]
    if not complete:
        return None
    blocks = max(complete, key=lambda family: len(family) * len(family[0].columns))
    _name_blocks(blocks)
    return [_key_in(column.name, str(blocks[0].pattern)) for column in blocks[0].columns], blocks


def _key_in(name: str, pattern: str) -> str:
    before, after = pattern.split(PLACEHOLDER, 1)
    key = name[len(before) : len(name) - len(after)]
    return key.upper() if len(key) == 1 else key


def _name_blocks(blocks: list[Question]) -> None:
    """The words of each pattern that the others do not share."""
    words = [re.findall(r"[^\W_]+", str(one.pattern).replace(PLACEHOLDER, " ")) for one in blocks]
    shared = set(words[0]).intersection(*words)
    for number, (block, own) in enumerate(zip(blocks, words, strict=True), start=1):
        name = "_".join([word for word in own if word not in shared][:6]).lower()
        taken = not name or name in (other.name for other in blocks)
        block.name = f"{name or 'question'}_{number}" if taken else name


def _blocks_by_position(profiles: list[Profile]) -> tuple[list[str], list[Question]] | None:
    """Runs of ratings that each end in an open question, as in Q5, Q6, Q7, Q8."""
    runs: list[list[Profile]] = []
    ratings: list[Profile] = []
    for one in profiles:
        if one.kind == "text" and ratings:
            runs.append([*ratings, one])
        ratings = [*ratings, one] if one.kind == "scale" else []
    if len(runs) < 2:
        return None
    length = min(map(len, runs))
    blocks = [
        Question(f"rating_{n + 1}" if n < length - 1 else "why", [run[n - length] for run in runs])
        for n in range(length)
    ]
    return [f"concept_{n + 1}" for n in range(len(runs))], blocks
