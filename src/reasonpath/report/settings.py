"""The `report` parameters."""

from reasonpath.strict import Strict


class ReportSettings(Strict):
    verbatims: bool = True
    figures: bool = True
