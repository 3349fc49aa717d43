"""The `tolerances` of study.yml."""

from pydantic import Field

from reasonpath.strict import Strict


class Tolerances(Strict):
    """How far off a simulator may be and still serve each use."""

    ratings: float = Field(default=0.08, gt=0)
    reasons: float = Field(default=0.35, gt=0)
    objections: float = Field(default=0.35, gt=0)
    themes: float = Field(default=0.35, gt=0)
    path: float = Field(default=0.5, gt=0)
    order: float = Field(default=0.7, gt=0, lt=1)  # the least correlation with people's means
    winner: float | None = Field(default=None, gt=0)  # rating points lost; see `on_scale`
    people: float = Field(
        default=0.2, gt=0, lt=1
    )  # the least correlation with each person's reasons
    subgroups: float = Field(
        default=1.5, ge=1
    )  # times `reasons` and `ratings`, within any one group

    def on_scale(self, scale: tuple[int, int]) -> "Tolerances":
        """With `winner` set: by default a sixteenth of the scale, a quarter point from 1 to 5."""
        return self.model_copy(update={"winner": self.winner or (scale[1] - scale[0]) / 16})
