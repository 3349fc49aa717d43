"""Everything that a verdict on one source is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from reasonpath.audit.verdict.coder_errors import CoderErrors
from reasonpath.audit.verdict.names import Names
from reasonpath.audit.verdict.sides import Pair


@dataclass(frozen=True)
class Setting:
    """What is known of the study, whichever source is judged."""

    names: Names = field(default_factory=Names)
    costs: np.ndarray | None = None  # for each objection, the share of the scale that it costs
    ceilings: Mapping[str, float] = field(default_factory=dict)  # on `people`, by kind of answer
    sides_joined: bool = False


@dataclass(frozen=True)
class Evidence:
    """One source beside people. A kind of answer that it does not give is None."""

    ratings: Pair | None = None
    reasons: Pair | None = None
    links: Pair | None = None  # a row for each answer: its rating, then its mentions
    setting: Setting = field(default_factory=Setting)
    coder: CoderErrors = field(default_factory=CoderErrors)
    unplaced: tuple[str, ...] = ()  # why a panel's members cannot be put in the study's groups

    @property
    def given(self) -> dict[str, Pair]:
        """The kinds that have answers on both sides."""
        kinds = {"reasons": self.reasons, "ratings": self.ratings}
        return {kind: x for kind, x in kinds.items() if x and len(x.people) and len(x.simulated)}

    def on(self, concepts: np.ndarray) -> "Evidence":
        ratings, reasons, links = (
            x and x.on(concepts) for x in (self.ratings, self.reasons, self.links)
        )
        return replace(self, ratings=ratings, reasons=reasons, links=links)
