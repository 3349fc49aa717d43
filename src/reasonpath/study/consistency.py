"""What can be wrong between the keys of a study, before any data is read."""

from collections.abc import Iterator

from reasonpath.columns import HUMAN
from reasonpath.readers.table import fold_name
from reasonpath.study.spec import StudySpec
from reasonpath.yamlio import did_you_mean

PLACEHOLDER = "{concept}"


def spec_problems(spec: StudySpec) -> list[str]:
    checks = (_layout, _double_roles, _references, _concepts, _wording)
    return [problem for check in checks for problem in check(spec)]


def declared_columns(spec: StudySpec) -> list[tuple[str, str]]:
    """Each role, with a column that has it."""
    several = ("descriptors", "context", "intermediate", "rationale")
    single = ("respondent", "concept", "weight", "pick", "rank", "order")
    return [
        ("outcome", spec.outcome.column),
        *((role, getattr(spec, role)) for role in single if getattr(spec, role)),
        *((role, name) for role in several for name in getattr(spec, role)),
    ]


def wide_columns(spec: StudySpec, name: str) -> dict[str, str]:
    """The file's column for each concept, under one entry of `wide`."""
    entry = spec.wide[name]
    if isinstance(entry, dict):
        return entry
    return {concept: entry.replace(PLACEHOLDER, concept) for concept in spec.concepts}


def _layout(spec: StudySpec) -> Iterator[str]:
    if spec.wide and spec.concept:
        yield "set `concept` for a long table or `wide` for a wide one, not both."
    if not spec.wide and not spec.concept and len(spec.concepts) > 1:
        yield "set `concept` to the column of concepts, or describe the blocks in `wide`."
    if not spec.respondent and (spec.concept or spec.join):
        yield "set `respondent` to the column of respondent ids."
    for name in [spec.outcome.column, *spec.rationale] if spec.wide else []:
        if name not in spec.wide:
            yield f"'{name}' is asked for each concept, so it needs an entry under `wide`."
    for name, entry in spec.wide.items():
        if isinstance(entry, str) and PLACEHOLDER not in entry:
            yield f"`wide.{name}` needs {PLACEHOLDER} in it, or one column for each concept."
        elif isinstance(entry, dict) and set(entry) != set(spec.concepts):
            yield f"`wide.{name}` needs one column for each of {', '.join(spec.concepts)}."


def _double_roles(spec: StudySpec) -> Iterator[str]:
    first_role: dict[str, str] = {}
    for role, name in declared_columns(spec):
        columns = wide_columns(spec, name).values() if name in spec.wide else [name]
        for column in columns:
            if earlier := first_role.get(fold_name(column)):
                yield f"column '{column}' is in two roles, {earlier} and {role}. Keep one."
                break
            first_role[fold_name(column)] = role


def _references(spec: StudySpec) -> Iterator[str]:
    background = [*spec.descriptors, *spec.context]
    uses = {
        "subgroups": spec.subgroups,
        "categories": spec.categories,
        "multi_select": list(spec.multi_select),
        "big_five": list(spec.big_five.values()),
        "strata": [stratum.column for stratum in spec.strata],
        "labels": [name for name in spec.labels if name not in spec.roles],
    }
    for key, names in uses.items():
        for name in names:
            if name not in background:
                hint = did_you_mean(name, background) or " Add it there."
                yield f"`{key}` names '{name}', which is not under descriptors or context.{hint}"
    ruled = [name for rule in spec.exclude.values() for name in (rule.column, *rule.straight_line)]
    read = [name for name in (*dict.fromkeys(ruled), *_names(spec)) if name]
    for name in spec.recode:
        if name not in read:
            yield f"`recode` names '{name}', which is not in use.{did_you_mean(name, read)}"


def _names(spec: StudySpec) -> list[str]:
    return [name for _, name in declared_columns(spec)]


def _concepts(spec: StudySpec) -> Iterator[str]:
    for name, concept in spec.concepts.items():
        if not concept.text.strip():
            yield f"`concepts.{name}.text` is empty. Write what respondents were shown."
    for case in spec.hard_cases:
        if case.concept is not None and case.concept not in spec.concepts:
            yield f"`hard_cases` names the concept '{case.concept}', which is not under `concepts`."


def _wording(spec: StudySpec) -> Iterator[str]:
    lengths = {len(anchors) for anchors in spec.anchors}
    if len(lengths) > 1 or min(lengths, default=2) < 2:
        yield "each set of `anchors` needs the same number of statements, and at least two."
    if HUMAN in spec.panels:
        yield f"a panel cannot be named '{HUMAN}'. Choose another name."
    for name, separator in spec.multi_select.items():
        if not separator:
            yield f'`multi_select.{name}` needs the text that separates answers, such as ";".'
