"""Short names for the things that a verdict's sentences mention."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reasonpath.audit.verdict.sides import Group
from reasonpath.study.design import Design

_LONGEST = 40


class Share(NamedTuple):
    """One column of a closed answer's values."""

    name: str
    flipped: bool = False  # the name is that of 1 less the value
    headline: bool = False  # the figure that people quote


@dataclass(frozen=True)
class Names:
    """Whatever has no name here is called by its number."""

    concepts: Sequence[str] = ()
    reasons: Sequence[str] = ()
    shares: Sequence[Share] = ()
    columns: Mapping[str, str] = field(default_factory=dict)

    def concept(self, index: int) -> str:
        return self.concepts[index] if self.concepts else f"concept {index + 1}"

    def several(self, concepts: Iterable[int]) -> str:
        return listed([self.concept(index) for index in concepts])

    def reason(self, index: int) -> str:
        return self.reasons[index] if self.reasons else f"reason {index + 1}"

    def share(self, index: int) -> Share:
        return self.shares[index] if self.shares else Share(f"share {index + 1}")

    def group(self, group: Group) -> str:
        return f'{self.columns.get(group.column, group.column)} "{short(group.label)}"'


def names_of(design: Design, concepts: Iterable[str], reasons: list[str]) -> Names:
    labels = {key: short(each.label, key) for key, each in design.concepts.items()}
    taken = Counter(labels.values())

    def concept(key: str) -> str:
        return labels[key] if key in labels and taken[labels[key]] == 1 else short(key)

    plain = {column: column.split(":", 1)[-1].replace("_", " ") for column in design.subgroups}
    return Names(
        [concept(key) for key in concepts],
        [short(reason.replace("_", " ")) for reason in reasons],
        scale_shares(design.points),
        {column: short(design.label(column), name) for column, name in plain.items()},
    )


def scale_shares(points: list[int]) -> list[Share]:
    """A name for each cumulative share, from the nearer end of the scale."""
    shares = [
        Share(f"the share rating {point + 1} or higher", flipped=True)
        if 2 * point >= points[0] + points[-1]
        else Share(f"the share rating {point} or lower")
        for point in points[:-1]
    ]
    shares[0] = Share(f"the share of the lowest rating ({points[0]})")
    shares[-1] = Share(f"the share of the highest rating ({points[-1]})", flipped=True)
    if len(points) > 3:
        shares[-2] = Share("the top-two box", flipped=True, headline=True)
    return shares


def short(*names: str | None) -> str:
    """The first name that fits in a sentence, or else the last one cut."""
    given = [" ".join(name.split()) for name in names if name] or [""]
    return next((x for x in given if len(x) <= _LONGEST), f"{given[-1][: _LONGEST - 1]}…")


def listed(names: list[str], most: int = 6) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
