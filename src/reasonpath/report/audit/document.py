"""The audit's page, in the order that a reader needs it."""

from typing import Any

from reasonpath.report.audit.checks import checks_section
from reasonpath.report.audit.coder import coder_section
from reasonpath.report.audit.decision import decision_section
from reasonpath.report.audit.diagnosis import diagnosis_section, side_by_side_section
from reasonpath.report.audit.provenance import provenance_section, robustness_section
from reasonpath.report.audit.readouts import readout_section, substitution_section
from reasonpath.report.audit.results import Results
from reasonpath.report.audit.sample import study_section
from reasonpath.report.audit.scorecard import notices, scorecard_section
from reasonpath.report.audit.worth import worth_section
from reasonpath.report.page import Page

_SECTIONS = (
    scorecard_section,
    worth_section,
    decision_section,
    readout_section,
    substitution_section,
    diagnosis_section,
    side_by_side_section,
    coder_section,
    robustness_section,
    checks_section,
    study_section,
    provenance_section,
)


def audit_page(results: Results, summary: dict[str, Any]) -> Page:
    size = "{respondents:,} respondents, {concepts:,} concepts, {cells:,} answers".format(**summary)
    return Page(
        title=f"Reason audit: {results.design.name}",
        subtitle=f"{size}. “{results.design.question}”",
        notices=notices(results),
        conclusion=summary["conclusion"],
        sections=[section(results) for section in _SECTIONS],
    )
