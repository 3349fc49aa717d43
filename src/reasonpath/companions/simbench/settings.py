"""What a user may set for SimBench."""

from typing import Literal

from pydantic import Field

from reasonpath.strict import Strict

Elicitation = Literal["verbalised", "tokens"]


class SimbenchSettings(Strict):
    data: str | None = None  # the synthetic example where absent
    answers: str | None = None
    questions: int | None = Field(None, ge=1)
    elicitation: Elicitation | None = None  # tokens for an embedded model, else verbalised
