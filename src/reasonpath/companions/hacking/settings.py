"""What a user may set for the hacking audit."""

from typing import Annotated

from pydantic import Field

from reasonpath.strict import Strict


class HackingSettings(Strict):
    data: str | None = None  # the synthetic example where absent
    grid: str | None = None
    labels: list[str] = []  # each is tested against the rest; all of them where empty
    alpha: float = Field(0.05, gt=0, lt=0.5)
    # Groupings made for a table that names none.
    keywords: int = Field(30, ge=0)
    random_splits: int = Field(30, ge=0)
    # The corrections are tried on this many random subsets of each share of the human labels.
    subsets: int = Field(20, ge=1)
    subset_shares: list[Annotated[float, Field(gt=0, le=1)]] = Field([0.1, 0.25, 0.5], min_length=1)
