"""What reading one panel, or all of them, gives."""

from dataclasses import dataclass, field

import pandas as pd

from reasonpath.study.design import PanelFacts


@dataclass
class Delivery:
    answers: pd.DataFrame
    facts: dict[str, PanelFacts]  # for each simulator; one file can hold several
    lines: list[str] = field(default_factory=list)  # what was found, for `check`
    warnings: list[str] = field(default_factory=list)
