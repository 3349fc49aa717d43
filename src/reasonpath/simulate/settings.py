"""What to simulate, and how much of it."""

from typing import Literal

from pydantic import Field, PositiveInt

from reasonpath.strict import Strict

VoiceSource = Literal["generic", "demographic", "persona"]


class SimulationSettings(Strict):
    """None leaves the choice to `plan_simulation`, which knows the study and the model."""

    arms: list[str] | None = None
    samples: PositiveInt | None = None
    respondents: PositiveInt | Literal["all"] | None = None
    temperature: float | None = Field(0.8, ge=0)
    max_tokens: PositiveInt = 200
    voice_samples: PositiveInt = 2
    voice_sources: list[VoiceSource] = []
    reasons_role: Literal["simulator", "verifier"] = "simulator"
    staged: bool = False
    hard_sample: PositiveInt | None = None
    extra_seeds: int = Field(0, ge=0)
    sensitivity: bool = False  # ask again, reworded and with the scale reversed
    sensitivity_respondents: PositiveInt = 100
    ssr_epsilon: float = Field(0.0, ge=0)
    ssr_temperature: float = Field(1.0, ge=0)
