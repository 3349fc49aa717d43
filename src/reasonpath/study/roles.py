"""The split of the raw table into contexts, rationales and outcomes, by allow-list."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reasonpath.errors import InputError, gather
from reasonpath.study.background import filled_within, read_background, read_feature
from reasonpath.study.choices import read_pick, read_places
from reasonpath.study.consistency import declared_columns, spec_problems
from reasonpath.study.exclusions import NO_RATING, ExclusionLog, apply_rule, without_withdrawn
from reasonpath.study.identity import ConceptNames, refuse_blank_ids, refuse_duplicates
from reasonpath.study.numeric import holds_no_number, require_numbers
from reasonpath.study.ratings import read_ratings
from reasonpath.study.responses import Responses
from reasonpath.study.spec import StudySpec
from reasonpath.study.texts import EMAIL, mask_contacts, read_text

_Reader = Callable[[], pd.Series]


@dataclass(frozen=True)
class Roles:
    """Three tables of the same cells, sorted by respondent and then in the concepts' order."""

    contexts: pd.DataFrame
    rationales: pd.DataFrame
    outcomes: pd.DataFrame
    exclusions: pd.DataFrame  # rule, respondents, cells: what each rule removed, in turn
    warnings: list[str]


def split_roles(spec: StudySpec) -> Roles:
    """Read the responses. A column that the study does not declare goes nowhere."""
    _refuse(spec_problems(spec))
    log = ExclusionLog()
    responses, problems = _eligible(Responses(spec), log)
    table = responses.cells.copy()

    def add(name: str, read: _Reader) -> None:
        table[name] = read()

    steps = (partial(add, name, read) for name, read in _readers(responses).items())
    gather(partial(_refuse, problems), partial(_check_cells, responses), *steps)
    unrated = table["outcome"].isna()
    if unrated.any():
        log.remove(responses, NO_RATING, unrated)
    table = _in_order(table[~unrated], list(spec.concepts))
    unmasked, table["text"] = table["text"], mask_contacts(table["text"])
    warnings = [*responses.notes, *log.warnings, *_warnings(spec, table, unmasked)]
    contexts = [name for name in table if name.startswith(("D:", "K:", "X:"))]
    outcomes = [name for name in table.columns[2:] if name not in (*contexts, "text")]
    parts = (table[["respondent", "concept", *names]] for names in (contexts, ["text"], outcomes))
    return Roles(next(parts), next(parts), next(parts), log.table(), list(dict.fromkeys(warnings)))


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InputError(*problems)


def _eligible(responses: Responses, log: ExclusionLog) -> tuple[Responses, list[str]]:
    """Exclusions come before checks, so that test rows and screen-outs need not be valid."""
    spec = responses.spec
    problems = [one for _, name in declared_columns(spec) for one in responses.absent(name)]
    if spec.wide and not problems:
        responses = _shown(responses)
    responses = without_withdrawn(responses, log)
    for name, rule in spec.exclude.items():
        try:
            responses = apply_rule(responses, name, rule, log)
        except InputError as error:
            problems += error.problems
    return responses, problems


def _shown(responses: Responses) -> Responses:
    """An empty block of a wide table is a concept not seen, unless all of the row's are empty."""
    spec = responses.spec
    asked = [spec.outcome.column, *spec.rationale]
    empty = pd.concat([holds_no_number(responses.column(name)) for name in asked], axis=1)
    seen, rows = ~empty.all(axis=1), pd.Series(responses.ids().rows)
    return responses.select(seen | (~seen.groupby(rows).transform("any") & ~rows.duplicated()))


def _check_cells(responses: Responses) -> None:
    ids, cells, spec = responses.ids(), responses.cells, responses.spec
    known = np.flatnonzero((cells != "").all(axis=1))
    checks = [
        partial(refuse_blank_ids, ids),
        partial(refuse_duplicates, cells.iloc[known], ids.take(known), "Keep one of the rows."),
    ]
    if spec.concept:
        refuse_unknown = ConceptNames(spec.concepts).refuse
        checks.append(
            partial(refuse_unknown, responses.column(spec.concept), cells["concept"] == "")
        )
    gather(*checks)


def _readers(responses: Responses) -> dict[str, _Reader]:
    """How to read each column of the result."""
    spec, cells, column = responses.spec, responses.cells, responses.column
    names = ConceptNames(spec.concepts)

    def across(name: str, read: Callable[..., pd.Series]) -> pd.Series:
        return read(column(name), cells, names)

    readers: dict[str, _Reader] = {
        "text": lambda: read_text([column(name) for name in spec.rationale]),
        "outcome": lambda: read_ratings(column(spec.outcome.column), spec.outcome),
        "weight": partial(_weights, responses),
    }
    for key, name, read in (
        ("pick", spec.pick, read_pick),
        ("rank", spec.rank, read_places),
        ("position", spec.order, read_places),
    ):
        if name:
            readers[key] = partial(across, name, read)
    for name in spec.intermediate:
        readers[f"M:{name}"] = partial(_intermediate, responses, name)
    for name in (*spec.descriptors, *spec.context):
        readers[spec.roles[name]] = partial(_background, responses, name)
    for name in spec.features:
        readers[f"X:{name}"] = partial(read_feature, spec, name, cells["concept"])
    return readers


def _background(responses: Responses, name: str) -> pd.Series:
    spec, column = responses.spec, responses.column(name)
    values = read_background(spec, name, column, responses.cells["respondent"])
    if name in spec.big_five.values():
        scores = require_numbers(column, "Big Five scores are numbers from 1 to 5.")
        column.refuse(
            (scores < 1) | (scores > 5), "the Big Five score {} is not from 1 to 5", "Rescale it."
        )
        values = scores
    return values if name in spec.wide else filled_within(values, responses.cells["respondent"])


def _intermediate(responses: Responses, name: str) -> pd.Series:
    fix = "Correct it, or give it a number under `recode`, or list it under `missing`."
    return require_numbers(responses.column(name), fix)


def _weights(responses: Responses) -> pd.Series:
    if responses.spec.weight is None:
        return pd.Series(1.0, index=responses.cells.index)
    column = responses.column(responses.spec.weight)
    weights = filled_within(require_numbers(column, "Correct it."), responses.cells["respondent"])
    column.refuse(
        ~(weights > 0),
        "the weight {} is not a number above zero",
        "Correct it, or leave those respondents out with a rule under `exclude`.",
    )
    return weights


def _in_order(table: pd.DataFrame, concepts: list[str]) -> pd.DataFrame:
    turn = table["concept"].map({concept: n for n, concept in enumerate(concepts)})
    ordered = table.assign(turn=turn).sort_values(["respondent", "turn"], ignore_index=True)
    return ordered.drop(columns="turn")


def _warnings(spec: StudySpec, table: pd.DataFrame, unmasked: pd.Series) -> list[str]:
    warnings = []
    if masked := int((unmasked != table["text"]).sum()):
        warnings.append(
            f"E-mail addresses or phone numbers were masked in {masked:,} rationale(s)."
        )
    if blank := int((table["text"] == "").sum()):
        warnings.append(f"{blank:,} of {len(table):,} cells have a blank rationale.")
    if unrated := sorted(set(spec.concepts) - set(table["concept"].unique())):
        warnings.append(f"Nobody rated concept {', '.join(unrated)}.")
    if bare := [key for key, one in spec.concepts.items() if one.text in (key, one.label)]:
        warnings.append(
            f"The text of concept {', '.join(bare)} is only its name. A simulator knows nothing "
            "else about a concept, so write what people were shown."
        )
    ids = table["respondent"]
    if any(map(EMAIL.fullmatch, ids[ids.str.contains("@", regex=False)])):
        warnings.append("Respondent ids are e-mail addresses, and ids appear in the output tables.")
    for name in spec.descriptors:
        values = table[f"D:{name}"]
        if values.isna().all():
            warnings.append(f"Descriptor '{name}' is blank for everybody.")
        elif varying := int((values.groupby(ids).nunique() > 1).sum()):
            warnings.append(
                f"Descriptor '{name}' differs between the rows of {varying:,} respondent(s). "
                "Check that each id is one person."
            )
    return warnings
