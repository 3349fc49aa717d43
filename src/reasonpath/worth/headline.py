"""What a simulator is worth on a typical concept: as twins, alone, and beside no LLM."""

from dataclasses import dataclass, replace

import numpy as np

from reasonpath.audit.rival import departures
from reasonpath.audit.verdict.frames import People
from reasonpath.audit.verdict.sides import MIN_CELLS
from reasonpath.columns import role_columns
from reasonpath.stats.means import Interval, Mean, ratio
from reasonpath.worth import gain
from reasonpath.worth.cells import MEASURES, RATINGS, REASONS, Cells
from reasonpath.worth.estimates import Row
from reasonpath.worth.twins import MIN_TWINS, Twinned

SUPPOSED_TWINS = 1000  # where a simulator has no extra twins that can be used
REASON_SHARES = "reason_shares"


@dataclass(frozen=True)
class Link:
    """How closely a model follows individuals, pooled over concepts. One value for each measure."""

    explained: Interval
    people: np.ndarray  # to a concept
    twins: np.ndarray  # of those people, allowing for weights
    coverage: np.ndarray  # the share of people who have a twin

    @property
    def assured(self) -> float:
        """The least that twins of everyone would explain of the mean rating."""
        return float(np.minimum(ratio(self.explained.low, self.coverage), 0.99)[0])


def link(pairs: list[tuple[Mean, Mean]]) -> Link:
    """The measures, and then all reason shares as one."""
    terms = gain.pooled_moments(pairs)
    terms = np.concatenate([terms[..., RATINGS], terms[..., REASONS].sum(-1, keepdims=True)], -1)
    effective = _typical([ours.effective for ours, _ in pairs])
    people = _typical([ours.count for ours, _ in pairs])
    return Link(
        gain.explained(terms, effective),
        people,
        _typical([theirs.effective for _, theirs in pairs]),
        ratio(_typical([theirs.count for _, theirs in pairs]), people),
    )


def rival_link(ours: Cells, people: People) -> Link | None:
    """A model fitted on descriptors and context, in the twins' place."""
    rated = people.ratings.usable
    cells = ours.take(rated)
    cells = replace(cells, values=cells.values[:, RATINGS])
    enough = [concept for concept, rows in cells.rows.items() if len(rows) >= MIN_TWINS]
    if not enough or not role_columns(people.cells, "D", "K"):
        return None
    foretold = departures(people.cells[rated], cells.values, people.design.multi_select)
    model = replace(cells, values=foretold)
    return link([(cells.mean(concept), model.mean(concept)) for concept in enough])


def twins_rows(concepts: list[Twinned], own: Link, rival: Link | None, blended: bool) -> list[Row]:
    count = effective = np.full(len(own.people), float(SUPPOSED_TWINS))
    if blended:
        given = [one.extra for one in concepts if one.blendable]
        sizes = _typical([x.count for x in given]), _typical([x.effective for x in given])
        count, effective = (np.where(size > 0, size, size.max()) for size in sizes)
    rows = []
    for use, one in {"twins": own, "no_llm": rival}.items():
        if one:
            total = gain.blend_worth(one.explained, one.people, one.twins, effective)
            added = Interval(*(end - one.people for end in total))
            rows += _rows(use, added, one.people, one.twins >= MIN_CELLS, extra_twins=count)
    return [row | {"supposed": not blended or row["use"] == "no_llm"} for row in rows]


def alone(ours: Cells, theirs: Cells) -> tuple[Interval, np.ndarray] | None:
    """The simulator's worth by itself for each measure, and the people it is checked against."""
    shared = [
        concept
        for concept, mean in theirs.means.items()
        if mean.count[0] and concept in ours.rows and ours.means[concept].count[0] >= MIN_CELLS
    ]
    if not shared:
        return None
    people = [ours.means[concept].columns(RATINGS) for concept in shared]
    simulated = np.array([theirs.means[concept].value[RATINGS] for concept in shared])
    return gain.alone_worth(people, simulated), np.mean([mean.count for mean in people], axis=0)


def alone_rows(worth: Interval, people: np.ndarray) -> list[Row]:
    return [row | {"supposed": False} for row in _rows("alone", worth, people, people > 0)]


def _typical(counts: list[np.ndarray]) -> np.ndarray:
    means = np.mean(counts, axis=0)
    return np.append(means[RATINGS], means[REASONS].max(initial=0))


def _rows(
    use: str, worth: Interval, people: np.ndarray, known: np.ndarray, **more: np.ndarray
) -> list[Row]:
    columns = dict(zip(["worth", "low", "high"], worth, strict=True)) | {"people": people} | more
    return [
        {"use": use, "measure": measure} | {key: value[place] for key, value in columns.items()}
        for place, measure in enumerate([*MEASURES, REASON_SHARES][: len(people)])
        if known[place] and people[place]
    ]
