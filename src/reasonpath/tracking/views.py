"""Saved views of MLflow's table of runs: each is one comparison, with its columns chosen."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reasonpath.audit.verdict.uses import USES
from reasonpath.readout.fit import MAIN
from reasonpath.study.decision import RULES

_SAVED_VIEW = "mlflow.sharedViewState."
# Without it MLflow opens on its pages for traces, which are empty here.
_KIND = {"mlflow.experimentKind": "custom_model_development"}


def _columns(kind: str, names: Iterable[str]) -> list[str]:
    return [f"{kind}.`{name}`" for name in names]


def _pixels(column: str) -> int:
    """Room for the column's name."""
    return max(100, 7 * len(column.split("`")[1]) + 20)


_STUDY = _columns("params", ["study", "question"])
_CODING = [*_STUDY, *_columns("params", ["codebook", "coder"])]


@dataclass(frozen=True)
class View:
    title: str
    search: str
    columns: list[str]

    def saved(self, created: int) -> str:
        state = {
            "searchFilter": self.search,
            # Any order but by date lists children without their parents.
            "orderByKey": _STUDY[0],
            "orderByAsc": True,
            "selectedColumns": self.columns,
            "columnOrder": self.columns,
            "columnWidths": {column: _pixels(column) for column in self.columns},
        }
        return json.dumps({"name": self.title, "createdAt": created, "state": json.dumps(state)})


VIEWS = {
    "verdicts": View(
        "Simulators: verdicts",
        "tags.kind = 'simulator'",
        _CODING + _columns("params", (f"verdict.{use}" for use in USES)),
    ),
    "estimates": View(
        "Simulators: the figures behind the verdicts",
        "tags.kind = 'simulator'",
        _CODING + _columns("metrics", (f"{use}_estimate" for use in USES)),
    ),
    "worth": View(
        "Simulators: worth in interviews",
        "tags.kind = 'worth'",
        _STUDY
        + _columns("metrics", ["twins.worth", "alone.worth", "no_llm.worth", "forecast.margin"]),
    ),
    "decisions": View(
        "Simulators: the cost of deciding by them",
        "tags.kind = 'decision'",
        _STUDY
        + _columns("params", (f"choice.{rule}" for rule in RULES))
        + _columns("metrics", (f"regret.{rule}" for rule in RULES)),
    ),
    "codebooks": View(
        "Codebooks and coders: how much their reasons explain",
        f"params.readout = '{MAIN}' and params.learner = 'ridge'",
        _CODING + _columns("metrics", ["lift", "lift_low", "lift_high", "mae"]),
    ),
    "coders": View(
        "Codebooks and coders: accuracy and coverage",
        "tags.kind = 'coding'",
        _CODING + _columns("metrics", ["coder_f1", "coder_alpha", "reasons_per_answer", "failed"]),
    ),
}


def save_views(client: Any, experiment_id: str) -> None:
    """Only those that the experiment lacks, since a user may have changed the others."""
    experiment = client.get_experiment(experiment_id)
    created = experiment.creation_time or 0
    tags = {f"{_SAVED_VIEW}{key}": view.saved(created) for key, view in VIEWS.items()}
    for key, value in (_KIND | tags).items():
        if key not in experiment.tags:
            client.set_experiment_tag(experiment_id, key, value)


def addresses(server: str, experiment_id: str) -> dict[str, str]:
    runs = f"{server}/#/experiments/{experiment_id}/runs?workflowType=machine_learning"
    return {view.title: f"{runs}&viewStateShareKey={key}" for key, view in VIEWS.items()}
