"""The blend of people with their twins and with extra twins from the same frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from reasonpath.audit.verdict.frames import People
from reasonpath.stats.blend import blend
from reasonpath.stats.means import TINY, Interval, Mean, ratio
from reasonpath.worth import gain
from reasonpath.worth.cells import RATINGS, Cells, Simulator, as_predictor
from reasonpath.worth.estimates import (
    Figures,
    Rows,
    concept_rows,
    difference_rows,
    figures,
    worth_figures,
)
from reasonpath.worth.notes import Note

MIN_TWINS = 10  # of each kind, for a concept
_OTHER_FRAME = 0.002  # the risk of wrongly refusing extra twins


@dataclass(frozen=True)
class Twinned:
    """One concept's means, or the differences between two concepts' means."""

    people: Mean
    twins: Mean
    extra: Mean

    def minus(self, other: "Twinned") -> "Twinned":
        pairs = (self.people, other.people), (self.twins, other.twins), (self.extra, other.extra)
        return Twinned(*(a.columns(RATINGS) - b.columns(RATINGS) for a, b in pairs))

    @cached_property
    def gap(self) -> Mean:
        gap = self.extra - self.twins
        return replace(gap, value=np.where(gap.count >= MIN_TWINS, gap.value, np.nan))

    @property
    def blendable(self) -> bool:
        return not np.isnan(self.gap.value).all()

    def worth(self) -> Interval:
        share = gain.explained(gain.moments(self.people, self.twins)[1], self.people.effective)
        share = gain.less_one_slope(share, self.people.freedom)
        return gain.blend_worth(
            share, self.people.count, self.twins.effective, self.extra.effective
        )

    def figures(self, scale: tuple[int, int] | None) -> Figures:
        found = figures(blend(self.people, self.gap), scale) | worth_figures(self.worth())
        found["estimate"] = np.where(np.isnan(self.gap.value), np.nan, found["estimate"])
        return found | {"extra_twins": self.extra.count}


def twinned_concepts(ours: Cells, simulator: Simulator, people: People) -> dict[int, Twinned]:
    """Those with enough twins."""
    cells = as_predictor(simulator.cells, people.design)
    twins, extra = cells.take(simulator.twin), cells.take(~simulator.twin)
    return {
        concept: Twinned(ours.means[concept], mean, extra.mean(concept))
        for concept, mean in twins.means.items()
        if mean.count.max() >= MIN_TWINS
    }


def obstacle(concepts: dict[int, Twinned], simulator: Simulator) -> Note | None:
    """Why a matched simulator cannot be blended."""
    ready = [one for one in concepts.values() if one.blendable]
    if not concepts:
        cause = f"no concept has twins for {MIN_TWINS} of its people"
        return _refusal("few_twins", cause, simulator)
    if not ready:
        cause = f"it needs at least {MIN_TWINS} extra twins, of people who were not interviewed"
        return _refusal("no_extra_twins", cause, simulator)
    if not simulator.same_frame:
        cause = (
            "its extra twins may stand for other people than yours. If they were drawn from the "
            "same list and simulated in the same way, give the panel `same_frame: true`"
        )
        return _refusal("frame_not_declared", cause, simulator)
    if _chance_of_gap(ready) < _OTHER_FRAME:
        cause = (
            "its extra twins answer unlike the twins of your respondents, by more than chance "
            "explains. They seem to come from another frame, or to need weights"
        )
        return _refusal("other_frame", cause, simulator)._replace(warning=True)
    return None


def weights_note(ours: Cells, simulator: Simulator) -> list[Note]:
    if simulator.extra_weighted or np.ptp(ours.weight) == 0:
        return []
    sentence = (
        f"People are weighted and the extra twins of {simulator.name} are not. The blend holds "
        "only if those twins, as they are, stand for the population that people are weighted to."
    )
    return [Note("blend", "extra_twins_unweighted", sentence, warning=True)]


def blend_rows(concepts: dict[int, Twinned], people: People) -> Rows:
    ready = {concept: one for concept, one in concepts.items() if one.blendable}
    found = {concept: one.figures(people.design.scale) for concept, one in ready.items()}

    def between(one: int, other: int) -> Figures:
        return ready[one].minus(ready[other]).figures(None)

    labels = {"method": "blend", "basis": "twins"}
    rows = concept_rows(found, people, **labels)
    return rows | difference_rows(list(ready), between, people, **labels)


def _refusal(kind: str, cause: str, simulator: Simulator) -> Note:
    return Note("blend", kind, f"{simulator.name} is not blended with people: {cause}.")


def _chance_of_gap(concepts: list[Twinned]) -> float:
    """Of the largest gap in mean rating, were both kinds of twin from one frame."""
    rated = [one for one in concepts if not np.isnan(one.gap.value[0])]
    chances = [2 * stdtr(one.gap.freedom[0], -_standard_gap(one)) for one in rated]
    return min(chances, default=1.0) * max(len(chances), 1)


def _standard_gap(one: Twinned) -> float:
    """A few twins can all agree by chance, so their spread is at least the extra twins'."""
    borrowed = one.extra.variance * (1 + ratio(one.extra.effective, one.twins.effective))
    return abs(one.gap.value[0]) / np.sqrt(max(one.gap.variance[0], borrowed[0], TINY))
