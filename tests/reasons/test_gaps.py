"""Themes that were planted in a synthetic study and in a scripted vendor's answers."""

import numpy as np
import pytest
from support.audits import PHRASES, audit, responses, table, write_study


def saying(rows, theme, share, seed):
    rng = np.random.default_rng(seed)
    extra = [
        f" It is the {theme} for me, {n}." if rng.random() < share else "" for n in range(len(rows))
    ]
    return rows.assign(why=rows["why"] + extra)


@pytest.mark.slow
def test_an_audit_names_what_no_reason_covers_and_who_raises_it(workspace):
    people = saying(saying(responses(60), "lid", 0.4, 1), "smell", 0.3, 2)
    vendor = saying(saying(responses(60, 1), "planet", 0.5, 3), "smell", 0.3, 4)
    study = write_study(
        workspace / "s", people, panels={"vendor": vendor.drop(columns=list(PHRASES))}
    )
    assert audit(study, "--coder", "lexical", "--arms", "none") == 0
    themes = table("text_themes").fillna("").query("source == 'vendor'").set_index("words")
    found = themes.loc[["lid", "planet", "smell", "expensive"], ["reason", "only"]]
    assert found.to_numpy().tolist() == [["", "people"], ["", "simulator"], ["", ""], ["price", ""]]
    page = (workspace / "out" / "report.html").read_text(encoding="utf-8")
    assert "No reason covers the theme “lid”" in page
    assert "vendor dwells on “planet”" in page
