"""One question of a questionnaire: its kind, its wording and the answers that it allows."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reasonpath.strict import Strict

SCALE, OPEN = "scale", "open"
MAX_SCALE_POINTS = 101


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _uncoded(value: Any) -> Any:
    if value == "concepts":
        return {}
    return {str(option): option for option in value} if isinstance(value, list) else value


Names = Annotated[list[str], BeforeValidator(_one_or_more)]


class Question(Strict):
    """Once a study is opened, `column`, `scope`, `options` and `explains` are filled in."""

    kind: str
    question: str
    column: Names = []  # an open question may join several
    scope: Literal["concept", "set"] | None = None  # asked about each concept, or once
    dont_know: Names = []
    tolerance: float | None = Field(default=None, gt=0)

    scale: tuple[int, int] | None = None
    labels: dict[int, str] = {}
    reversed: bool = False
    measures: Literal["intent", "liking"] | None = None  # which built-in anchors rate a text
    anchors: list[list[str]] = []
    codebook: str | None = None  # for its open ends, if the study's does not suit them

    options: Annotated[dict[str, str], BeforeValidator(_uncoded)] = {}  # by the file's code
    separator: str | None = None

    side: Literal["for", "against"] | None = None
    explains: str | None = None

    among_concepts: bool = False
    shorthand: bool = False  # written as `outcome` or `rationale`

    @property
    def choices(self) -> list[str]:
        return list(dict.fromkeys(self.options.values()))

    @property
    def ends(self) -> tuple[int, int]:
        assert self.scale is not None
        return self.scale

    @property
    def sign(self) -> int:
        """The sign of every reason given in answer to it, or 0 where the words decide."""
        return {"for": 1, "against": -1, None: 0}[self.side]


def scale_problem(scale: tuple[int, int], labels: dict[int, str]) -> str | None:
    low, high = scale
    if low >= high:
        return "write `scale` as [lowest, highest]. If 1 is best, add `reversed: true`."
    if high - low >= MAX_SCALE_POINTS:
        return f"`scale` is over the limit of {MAX_SCALE_POINTS} points."
    if outside := [point for point in labels if not low <= point <= high]:
        return f"`labels` has {outside[0]}, which is off the scale. See `dont_know`."
    return None
