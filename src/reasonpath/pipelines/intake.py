"""A study read and checked in memory, for the commands that write no audit."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from reasonpath.errors import gather
from reasonpath.pipelines.data_engineering.nodes import read_codebooks, read_supplied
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


def read_study(name: str) -> Intake:
    """Raises one InputError for all the problems that can be seen together."""
    study = load.open_study(name)
    read: list[Any] = gather(partial(read_codebooks, study), partial(load.split_roles, study))
    codebooks, roles = read
    supplied = read_supplied(study, codebooks, roles.contexts)
    return Intake(study, study.design, codebooks, roles, *supplied)
