"""The questions that are no rating of a concept, and the open ends that explain none."""

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.closed import judge_closed
from reasonpath.audit.verdict.scorecard import judge
from reasonpath.audit.verdict.uses import VerdictSettings
from reasonpath.columns import CELL, HUMAN, OK, role_columns, without_role
from reasonpath.reasons.codings import Codebooks
from reasonpath.study.design import Design
from reasonpath.study.kinds import KINDS

_REASON_USES = ["reasons", "themes", "objections"]
_SHARES = {"source": "str", "concept": "str", "answer": "str", "share": "float", "base": "int64"}


def judge_questions(
    human_answers: pd.DataFrame,
    contexts: pd.DataFrame,
    answers: pd.DataFrame,
    other_ends: pd.DataFrame,
    codebooks: Codebooks,
    design: Design,
    settings: VerdictSettings,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`question_verdicts`, `question_comparisons`, and the toplines in `question_shares`."""
    simulated = answers[answers["replicate"] == 0]
    groups = contexts[[*CELL, *design.subgroups]]
    found: dict[str, list[pd.DataFrame]] = {"verdicts": [], "comparisons": [], "shares": []}
    ours, theirs = (table.groupby("question").indices for table in (human_answers, simulated))
    for name in design.unrated:
        people = _with_groups(human_answers.iloc[ours[name]], groups)
        given = simulated.iloc[theirs.get(name, [])]
        people, given = (_encoded(table, people, name, design) for table in (people, given))
        tolerance = design.questions[name].tolerance or KINDS[design.questions[name].kind].tolerance
        judged = judge_closed(people, given, design, name, tolerance, settings)
        for key, table in (judged | {"shares": _shares(people, given)}).items():
            found[key].append(table.assign(question=name))
    weights = human_answers.groupby("respondent")["weight"].mean()
    for name, rows in other_ends.groupby("question", sort=False):
        human = rows["source"] == HUMAN
        people = _with_groups(rows.loc[human, [*CELL, *role_columns(rows, "Z")]], groups).merge(
            rows.loc[human, [*CELL, "reason_status"]].rename(columns={"reason_status": "status"})
        )
        people["weight"] = people["respondent"].map(weights)
        given = (people, rows[~human], design, codebooks.items[0], pd.DataFrame(), settings, seed)
        judged = judge(*given, uses=_REASON_USES, references=False)
        for key in ("verdicts", "comparisons"):
            found[key].append(judged[key].assign(question=name))
    return {f"question_{key}": _stacked(tables) for key, tables in found.items()}


def _with_groups(people: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    if (people["concept"] == "").all():
        return people.merge(groups.drop(columns="concept").drop_duplicates("respondent"))
    return people.merge(groups, on=CELL)


def _encoded(table: pd.DataFrame, people: pd.DataFrame, name: str, design: Design) -> pd.DataFrame:
    """One encoder serves both sides."""
    question = design.questions[name]
    kind = KINDS[question.kind]
    values = table[kind.field].where(table["status"] == OK)
    matrix = kind.encode(values, question, people[kind.field])
    return table.join(matrix.add_prefix("V:")).reset_index(drop=True)


def _shares(people: pd.DataFrame, simulated: pd.DataFrame) -> pd.DataFrame:
    """Twins carry their people's weights. For a rank, a share is the mean place, 1 being first."""
    columns = role_columns(people, "V")
    kept = ["source", *CELL, "weight", *columns]
    twins = simulated.loc[~simulated["extra"], [*kept, "matched"]]
    if people["weight"].nunique() > 1 or twins["weight"].nunique() > 1:
        weights = people[[*CELL, "weight"]].rename(columns={"weight": "own"})
        twins = twins.merge(weights, "left", CELL)
        twins["weight"] = twins["own"].where(twins["matched"]).fillna(twins["weight"])
    both = pd.concat([people[kept], twins[kept]], ignore_index=True).dropna(subset=columns)
    rows = [
        (source, concept, without_role(column), share, group["respondent"].nunique())
        for (source, concept), group in both.groupby(["source", "concept"], sort=False)
        for column, share in zip(
            columns,
            np.average(group[columns].to_numpy(), 0, group["weight"].to_numpy()),
            strict=True,
        )
    ]
    return pd.DataFrame(rows, columns=list(_SHARES)).astype(_SHARES)


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame({"question": pd.Series(dtype="str")})
    table = pd.concat(tables, ignore_index=True)
    return table[["question", *table.columns.drop("question")]]
