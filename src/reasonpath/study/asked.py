"""Reading one question's answers, for people and for panels alike."""

import pandas as pd

from reasonpath.columns import EMPTY, OK, UNPARSABLE
from reasonpath.study.column import Column
from reasonpath.study.kinds import KINDS
from reasonpath.study.kinds.kind import Reading
from reasonpath.study.numeric import holds_no_number
from reasonpath.study.questions import Question
from reasonpath.study.texts import read_text


def read_closed(reading: Reading, people: pd.Series, concepts: pd.Series) -> pd.DataFrame:
    """`status` and the kind's field, under the positions of the rows that they come from.

    A question that is asked once has one row for each of `people`, and "" as its concept.
    """
    question, kind = reading.question, KINDS[reading.question.kind]
    columns = [column.without(column.among(question.dont_know)) for column in reading.columns]
    if question.among_concepts and kind.across and len(columns) == 1:
        columns = [kind.across(columns[0], people, concepts)]
    values = kind.read(reading._replace(columns=columns))
    blank = pd.concat([holds_no_number(column) for column in columns], axis=1).all(axis=1)
    status = blank.map({True: EMPTY, False: UNPARSABLE}).mask(values.notna(), OK)
    table = pd.DataFrame({"concept": concepts, "status": status, kind.field: values})
    if question.scope == "concept":
        return table
    return _once_each(table, values, people, reading.column).assign(concept="")


def read_open(
    columns: list[Column], question: Question, people: pd.Series, concepts: pd.Series
) -> pd.DataFrame:
    """As `read_closed`, with `text`. Contact details are not masked yet."""
    text = read_text([column.without(column.among(question.dont_know)) for column in columns])
    status = (text == "").map({True: EMPTY, False: OK})
    table = pd.DataFrame({"concept": concepts, "status": status, "text": text})
    if question.scope == "concept":
        return table
    return _once_each(table, text.mask(text == ""), people, columns[0]).assign(concept="")


def _once_each(
    table: pd.DataFrame, values: pd.Series, people: pd.Series, column: Column
) -> pd.DataFrame:
    """The row that holds each person's answer, which may stand on one of their rows or on all."""
    column.refuse(
        values.groupby(people).transform("nunique") > 1,
        "{} differs between one respondent's rows",
        "Give each respondent one answer, or set the question's `scope` to concept.",
    )
    best_first = (values.isna() * 1 + (table["status"] == EMPTY)).sort_values(kind="stable").index
    return table.loc[people[best_first].drop_duplicates().index.sort_values()]
