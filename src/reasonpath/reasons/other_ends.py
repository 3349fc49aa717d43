"""Signed reasons in the open answers that explain no rating. Each question stands alone."""

from collections.abc import Callable

import pandas as pd

from reasonpath.columns import ABSENT, CELL, EMPTY, HUMAN, OK, role_columns
from reasonpath.study.answers import ANSWERS
from reasonpath.study.design import Design


def code_other_ends(
    rationales: pd.DataFrame,
    simulated: pd.DataFrame,
    design: Design,
    code: Callable[[pd.DataFrame], pd.DataFrame],
) -> pd.DataFrame:
    """People's rows and simulators', with `reason_status` and `Z:*` in place of their words."""
    people, simulated = (t[t["question"].isin(design.other_ends)] for t in (rationales, simulated))
    people = people.assign(
        source=HUMAN, status=(people["text"] == "").map({True: EMPTY, False: OK})
    )
    answers = ANSWERS.stack([people, simulated.drop(columns=role_columns(simulated, "P", "Z"))])
    written = answers[answers["status"] == OK]
    coded = pd.DataFrame({"reason_status": pd.Series(dtype="str")})
    if len(written):
        sides = written["question"].map({n: one.sign for n, one in design.questions.items()})
        found = code(written[[*CELL, "text"]].assign(side=sides).reset_index(drop=True))
        coded = found[role_columns(found, "Z")].assign(reason_status=found["status"])
        coded = coded.set_axis(written.index)
    return answers.drop(columns="text").join(coded).fillna({"reason_status": ABSENT})
