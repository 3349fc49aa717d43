import pandas as pd

from reasonpath.audit.verdict.scorecard import VerdictSettings
from reasonpath.pipelines.datasets import Tables
from reasonpath.pipelines.runs import run_params
from reasonpath.reasons.codings import Codings
from reasonpath.simulate.generate import first_run
from reasonpath.study.design import Design
from reasonpath.tracking import Tracker
from reasonpath.worth.assess import Assessment, worth_tables
from reasonpath.worth.digest import digests
from reasonpath.worth.settings import WorthSettings


def assess_worth(
    codings: Codings,
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    planned: Tables,
    history: pd.DataFrame,
    design: Design,
    settings: WorthSettings,
    verdict: VerdictSettings,
    seed: int,
) -> Tables:
    common = history, _models(planned, design), settings, verdict, seed
    return worth_tables(
        Assessment(
            coding.rows(cells),
            first_run(coding.rows(answers)),
            design.on(question),
            coding.codebook,
            *common,
        )
        for question, coding in codings.by_question.items()
    )


def log_worth(
    codings: Codings, worth: Tables, planned: Tables, design: Design, seed: int, tracker: Tracker
) -> None:
    tracker.describe({"study": design.name, "earlier_audits": len(design.history)})
    models, estimates = _models(planned, design), worth["estimates"]
    asked = estimates[(estimates["method"] == "people") & (estimates["measure"] == "mean")]
    for question, coding in codings.explained.by_question.items():
        cells = asked.loc[asked["question"] == question, "base"].sum()
        for name, digest in digests(worth, question).items():
            params = run_params(design, coding, seed, cells, model=models.get(name) or name)
            figures = pd.json_normalize(digest, sep=".").to_dict("records")[0]
            words = {key: value for key, value in figures.items() if isinstance(value, str)}
            tracker.child(name, "worth", params | words, figures)


def _models(planned: Tables, design: Design) -> dict[str, str]:
    arms = planned["sources"].set_index("source")["model"].to_dict()
    return arms | {name: panel.model or "" for name, panel in design.panels.items()}
