"""The uses that a simulator is judged for. A new one is a file here and an entry in `USES`."""

from typing import Any

from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import (
    FAIL,
    NOT_ASSESSED,
    NOTHING,
    PASS,
    UNDECIDED,
    Finding,
    Trial,
    Use,
    VerdictSettings,
)
from reasonpath.audit.verdict.group_gaps import MIN_GROUP
from reasonpath.audit.verdict.uses import (
    objections,
    order,
    path,
    people,
    ratings,
    reasons,
    subgroups,
    themes,
    winner,
)
from reasonpath.study.tolerances import Tolerances

__all__ = ["FAIL", "MIN_GROUP", "NOTHING", "NOT_ASSESSED", "PASS", "UNDECIDED", "USES"]
__all__ += ["Evidence", "VerdictSettings", "assess"]

_MODULES = (ratings, winner, order, reasons, themes, objections, path, people, subgroups)
USES: dict[str, Use[Any]] = {module.USE.name: module.USE for module in _MODULES}


def assess(
    use: str, evidence: Evidence, tolerances: Tolerances, settings: VerdictSettings
) -> Finding:
    """`tolerances.winner` must be in rating points already: see `Tolerances.on_scale`."""
    return Trial(evidence, tolerances, settings).finding(USES[use])
