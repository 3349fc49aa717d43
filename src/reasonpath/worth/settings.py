"""The parameters under `worth`."""

from typing import Self

from pydantic import Field, model_validator

from reasonpath.strict import Strict


class WorthSettings(Strict):
    shortlist: int = Field(default=3, ge=1)  # how many new concepts can be fielded
    margin: float | None = Field(default=None, gt=0, allow_inf_nan=False)  # in rating points
    interview_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    call_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _both_costs(self) -> Self:
        if (self.interview_cost is None) != (self.call_cost is None):
            raise ValueError("give both interview_cost and call_cost, in one currency, or neither")
        return self
