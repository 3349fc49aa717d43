"""A study read and checked in memory, for the commands that write no audit."""

from dataclasses import dataclass

import pandas as pd

from reasonpath.pipelines.data_engineering import nodes
from reasonpath.reasons.codings import Codebooks
from reasonpath.study import load
from reasonpath.study.design import Design


@dataclass(frozen=True)
class Intake:
    study: load.StudySpec
    design: Design
    codebooks: Codebooks
    roles: load.Roles
    supplied: pd.DataFrame
    panels: pd.DataFrame
    human_codes: pd.DataFrame
    twins: pd.DataFrame
    notes: dict[str, pd.DataFrame]


def read_study(name: str) -> Intake:
    study, codebooks = nodes.open_study(name)
    contexts, rationales, answered, outcomes, answers, notes = nodes.split_roles(study)
    roles = load.Roles(contexts, rationales, outcomes, answers, answered, notes["exclusions"], [])
    design, coded, panels, labels, twins, more = nodes.read_supplied(
        study, codebooks, contexts, answered, rationales, name
    )
    notes |= {name: pd.concat([notes[name], more[name]]) for name in more}
    return Intake(study, design, codebooks, roles, coded, panels, labels, twins, notes)
