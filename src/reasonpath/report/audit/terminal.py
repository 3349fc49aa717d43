"""The first screen as plain text, from the summary."""

import textwrap
from typing import Any

from reasonpath.report.audit.advice import advice_lines, ranked
from reasonpath.report.audit.labels import job, titled

_WIDTH = 100
_MOST_ADVISED = 3


def scorecard_text(summary: dict[str, Any]) -> str:
    """A summary of an earlier release has no advice and no notices."""
    synthetic = ["The respondents are synthetic: this is a demonstration, not evidence."]
    notices = summary.get("notices", synthetic * summary["synthetic"])
    opening = [f"Reason audit: {summary['study']}", *notices, *summary.get("people_said", [])]
    parts = [[textwrap.fill(line, _WIDTH) for line in opening]]
    advised = dict(list(ranked(summary).items())[:_MOST_ADVISED])
    for name, entry in summary["simulators"].items():
        label = entry.get("advice", {}).get("label", name)
        # A title hides the name that --arms and the tables use, so that name stands beside it.
        key = f"{name}, " if name not in (titled(name), label) else ""
        title = f"{label} ({key}{entry['answers']:,} answers, {entry['failed']:,} failed)"
        lines = advice_lines(advised[name]) if name in advised else _in_brief(entry["verdicts"])
        parts.append([title, *(_indented(key, text) for key, text in lines.items())])
    parts.append([textwrap.fill(summary["conclusion"][0], _WIDTH)])
    return "\n\n".join("\n".join(part) for part in parts)


def _in_brief(verdicts: dict[str, str]) -> dict[str, str]:
    return {
        verdict.replace("_", " ").capitalize(): "; ".join(
            job(use) for use in verdicts if verdicts[use] == verdict
        )
        for verdict in ("pass", "fail", "undecided", "not_assessed")
        if verdict in verdicts.values()
    }


def _indented(key: str, text: str) -> str:
    lead = f"  {key:<21}"
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))
