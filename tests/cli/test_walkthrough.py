import re
import shlex
from pathlib import Path

import pandas as pd
from support.audits import ROOT, summary
from support.llama import MODEL

from reasonpath.cli import main

SMALL_RUN = f"--respondents 2 --model {MODEL}"


def test_the_walkthrough_works_as_written(workspace, public_data):
    """On the last 250 rows of the raw file and two simulated people, with a smaller model."""
    raw = pd.read_csv(public_data / "coffee/coffee_survey.csv", dtype=str, keep_default_na=False)
    raw.tail(250).to_csv("coffee_survey.csv", index=False)
    study = Path("tasting/study.yml")
    page = (ROOT / "docs/walkthrough.md").read_text()
    blocks = re.findall(r"```(sh|diff)\n(.*?)```", page, flags=re.DOTALL)
    assert [kind for kind, _ in blocks] == ["sh", "diff", "sh", "sh", "sh"]
    for kind, block in blocks:
        if kind == "sh":
            assert main(shlex.split(block.replace("--respondents 20", SMALL_RUN))[1:]) == 0
        for old, new in re.findall(r"^-(.*)\n\+(.*)$", block, flags=re.MULTILINE):
            assert study.read_text().count(old) == 1
            study.write_text(study.read_text().replace(old, new))

    result = summary("reasonpath-out/tasting")
    assert result["cells"] > 300
    assert result["codebook"]["name"] != "general"
    assert result["readouts"]["DKX+Zcore"]["mae"] < result["readouts"]["DKX"]["mae"]
    assert set(result["simulators"]) == {"context_ssr", "direct_reasons"}
