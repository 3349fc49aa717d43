"""People's answers and a simulator's, as the arrays that every verdict is computed from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from scipy.sparse import csc_array
from scipy.special import stdtrit

ALPHA = 0.05  # the risk of a wrong pass, and of a wrong fail: intervals are 90%
MIN_CELLS = 4  # fewer answers to a concept say nothing of their own spread
TINY = 1e-12
_FEW = 6  # rows of sums, for which a matrix product is the faster way
_LARGE = 20_000  # values, from which a sparse product repays its setting up

T = TypeVar("T")


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Score(NamedTuple):
    """An estimate as a loss, so that two sources can be compared on the same people."""

    loss: float
    influence: np.ndarray  # what each respondent adds to its error
    doubt: tuple[float, float] = (0.0, 0.0)  # how much lower and higher it may be, besides


class Measure(Protocol):
    def interval(self, growth: float = 1.0) -> Interval:
        """The interval now, or as it would be with `growth` times the respondents."""
        ...

    def scores(self) -> dict[object, Score]:
        """One for each of its parts. The worst of them stands for the whole."""
        ...


class Group(NamedTuple):
    column: str
    label: str
    share: float  # of the study's people who answered this column


@dataclass(frozen=True)
class Side:
    """One row per cell. A simulator's `values` are the mean of its samples for that cell."""

    unit: np.ndarray  # respondent, from 0; the two sides share a number only when matched
    concept: np.ndarray
    weight: np.ndarray
    values: np.ndarray  # mentions (supports, then objections) or cumulative rating shares
    member: np.ndarray  # cells x groups
    samples: np.ndarray
    noise: np.ndarray | None = None  # the variance of `values` that more samples would remove
    noise_along: np.ndarray | None = None  # the same along `axis_of` the people

    def __len__(self) -> int:
        return len(self.unit)

    def take(self, rows: np.ndarray) -> "Side":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        always = (self.unit, self.concept, self.weight, self.values, self.member, self.samples)
        return Side(
            *(x.take(rows, axis=0) for x in always),
            *(x if x is None else x.take(rows, axis=0) for x in (self.noise, self.noise_along)),
        )

    def objections(self) -> "Side":
        half = self.values.shape[1] // 2
        noise = None if self.noise is None else self.noise[:, half:]
        return replace(self, values=self.values[:, half:], noise=noise, noise_along=None)

    @property
    def respondents(self) -> int:
        return int(np.count_nonzero(np.bincount(self.unit)))

    @cached_property
    def effective(self) -> float:
        """Kish's count of the equally weighted respondents who would be as informative."""
        cells = np.bincount(self.unit)
        weights = np.bincount(self.unit, self.weight)[cells > 0] / cells[cells > 0]
        return round(float(weights.sum() ** 2 / (weights @ weights)), 6) if len(self) else 0.0

    @cached_property
    def portions(self) -> np.ndarray:
        """Each cell's weight as a share of its concept's."""
        return self.weight / np.bincount(self.concept, self.weight)[self.concept]

    @cached_property
    def concepts(self) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.concept))

    @cached_property
    def place(self) -> np.ndarray:
        """Where each cell's concept is among `concepts`."""
        return (np.cumsum(np.bincount(self.concept) > 0) - 1)[self.concept]

    def means(self) -> np.ndarray:
        """Weighted means, one row for each concept present, in order."""
        return self._means

    @cached_property
    def _means(self) -> np.ndarray:
        return sums_by(self.place, self.portions[:, None] * self.values)

    def centred(self) -> np.ndarray:
        return self.values - self.means()[self.place]

    def residuals(self) -> np.ndarray:
        """What each cell adds to the error of its concept's means, enlarged by its pull on them."""
        pull = self.portions / np.sqrt(np.maximum(1 - self.portions, TINY))
        return pull[:, None] * self.centred()


@dataclass(frozen=True)
class Pair:
    """Both sides of one kind of answer. When matched, they hold the same cells in one order."""

    people: Side
    simulated: Side
    matched: bool
    failed: float = 0.0  # the share of answers that are unusable or left out
    groups: tuple[Group, ...] = ()
    everyone: Side | None = None  # all the people, where `people` holds only some
    omitted: float = 0.0  # the share of people's answers for which it owes a row and has none
    skipped: tuple[int, ...] = ()  # concepts that it owes and all but leaves out
    known: dict[object, Any] = field(default_factory=dict, init=False)  # see `once`

    def keep(self, people: np.ndarray, simulated: np.ndarray) -> "Pair":
        return replace(
            self, people=self.people.take(people), simulated=self.simulated.take(simulated)
        )

    def within(self, group: int, inside: bool = True) -> "Pair":
        rows = (side.member[:, group] == inside for side in (self.people, self.simulated))
        return replace(self.keep(*rows), everyone=None)

    def on(self, concepts: np.ndarray) -> "Pair":
        return self.keep(*(np.isin(x.concept, concepts) for x in (self.people, self.simulated)))

    def objections(self) -> "Pair":
        return replace(
            self,
            people=self.people.objections(),
            simulated=self.simulated.objections(),
            everyone=None if self.everyone is None else self.everyone.objections(),
        )

    def comparable(self) -> "Pair":
        """Only the concepts that both sides answered often enough."""
        ours, theirs = self.people.concept, self.simulated.concept
        size = max(ours.max(initial=0), theirs.max(initial=0)) + 1
        counts = np.minimum(np.bincount(ours, minlength=size), np.bincount(theirs, minlength=size))
        enough = counts >= MIN_CELLS
        whole = enough[ours].all() and enough[theirs].all()
        return self if whole else self.keep(enough[ours], enough[theirs])

    @property
    def all_people(self) -> Side:
        return self.people if self.everyone is None else self.everyone

    @property
    def concepts(self) -> np.ndarray:
        return self.people.concepts

    @property
    def units(self) -> int:
        return int(max(self.all_people.unit.max(), self.simulated.unit.max())) + 1

    @property
    def effective(self) -> float:
        """The effective respondents of the smaller side."""
        if self.matched:
            return self.people.effective
        return min(self.people.effective, self.simulated.effective)


def once(figure: Callable[[Pair], T]) -> Callable[[Pair], T]:
    """A verdict, its sentence and the overview all want the same figure of a pair."""

    @wraps(figure)
    def remembered(pair: Pair) -> T:
        if figure not in pair.known:
            pair.known[figure] = figure(pair)
        found: T = pair.known[figure]
        return found

    return remembered


def sums_by(index: np.ndarray, values: np.ndarray, size: int = 0) -> np.ndarray:
    """The rows of `values` summed by `index`, in at least `size` rows."""
    size = max(size, index.max(initial=-1) + 1)
    if size <= _FEW:
        return (index == np.arange(size)[:, None]).astype(float) @ values
    if values.size > _LARGE:
        rows = len(index)
        return csc_array((np.ones(rows), index, np.arange(rows + 1)), (size, rows)) @ values
    width = values.shape[1]
    flat = (index[:, None] * width + np.arange(width)).ravel()
    return np.bincount(flat, values.ravel(), size * width).reshape(size, width)


def averaged(cells: Side, values: np.ndarray, cell: np.ndarray, axis: np.ndarray | None) -> Side:
    """`cells` with the mean of each one's samples. They must be in the order of `cell`'s values.

    `axis` is the direction, for each cell, along which `noise_along` is wanted.
    """
    if not len(cell):
        return replace(cells, values=values)
    counts = np.bincount(cell)
    cell, samples = (np.cumsum(counts > 0) - 1)[cell], counts[counts > 0]
    mean = sums_by(cell, values) / samples[:, None]
    apart, spare = mean[cell], samples * np.maximum(samples - 1, 1)
    apart -= values  # in place, here and below: these are the audit's largest arrays
    along = None
    if axis is not None:
        along = np.bincount(cell, np.einsum("ik,ik->i", apart, axis[cell]) ** 2) / spare
    noise = sums_by(cell, np.square(apart, out=apart)) / spare[:, None]
    return replace(cells, values=mean, samples=samples, noise=noise, noise_along=along)


def axis_of(people: Side, kind: str) -> np.ndarray:
    """For each cell, the way that its values move with a lower rating or with a longer answer."""
    if kind == "ratings":
        return np.ones_like(people.values)
    shares = people.means()
    return (shares / np.maximum(np.linalg.norm(shares, axis=1, keepdims=True), TINY))[people.place]


def critical(respondents: float, alpha: float = ALPHA) -> float:
    """Student's one-sided critical value."""
    return float(stdtrit(max(respondents - 1, 1), 1 - alpha))


def mentions(signs: np.ndarray) -> np.ndarray:
    """Signed reasons as 0 or 1 for each support, then for each objection."""
    return np.concatenate([signs > 0, signs < 0], axis=-1).astype(float)


def cumulative(ratings: np.ndarray, points: list[int]) -> np.ndarray:
    """The share at or below each point but the last. A fraction is split between neighbours."""
    return np.clip(np.array(points[1:]) - ratings[..., None], 0, 1).astype(float)
