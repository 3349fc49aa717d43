"""The CSV tables."""

import json

import pandas as pd

from reasonpath.columns import CELL, HUMAN, OK, role_columns, with_role
from reasonpath.report.audit.results import Results, Tables
from reasonpath.report.audit.sample import study_tables

_KEYS = ["source", *CELL, "sample"]
_PREDICTIONS = ["readout", *CELL, "fold", "outcome", "prediction"]
_INTERNAL = {"cells", "rationales", "answers", "human_reasons", "predictions", "bases", "warnings"}


def csv_tables(results: Results) -> Tables:
    """`reasons` and `predictions` are the primary coding's; the rest name their `coding`."""
    coded = _coded(results)
    predictions = results["predictions"]
    answers = results.answers
    tables = {name: table for name, table in results.tables.items() if name not in _INTERNAL}
    tables |= results.checks | study_tables(results)
    tables |= {
        "reasons": _reasons(coded, results.coding.codebook.names),
        "evidence": _evidence(coded),
        "coding_notes": _notes(results["human_reasons"]),
        "predictions": predictions.loc[predictions["learner"] == "ridge", _PREDICTIONS],
        "learner_predictions": predictions[predictions["learner"] != "ridge"],
        "answers": answers[
            [*_KEYS, "voice", "status", "text", "rating", *role_columns(answers, "P")]
        ],
    }
    return {name: table for name, table in tables.items() if len(table)}


def _coded(results: Results) -> pd.DataFrame:
    people = results["human_reasons"].assign(source=HUMAN, sample=0)
    answers = results.answers
    status = answers["status"].where(answers["status"] != OK, answers["reason_status"])
    columns = [*_KEYS, "status", "evidence", *with_role("Z", results.coding.codebook.names)]
    return pd.concat([people[columns], answers.assign(status=status)[columns]], ignore_index=True)


def _reasons(coded: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    signs = coded[with_role("Z", names)].astype("Int8").set_axis(names, axis=1)
    return pd.concat([coded[[*_KEYS, "status"]], signs], axis=1)


def _notes(people: pd.DataFrame) -> pd.DataFrame:
    notes = people.filter(["warnings", "verified_for", "overridden"])
    noted = (notes.notna() & notes.astype(bool)).any(axis=1)
    return people.loc[noted, [*CELL, *notes]]


def _evidence(coded: pd.DataFrame) -> pd.DataFrame:
    quoted = coded[coded["evidence"].str.len() > len("{}")]
    rows = [
        [*(row[key] for key in _KEYS), reason, int(row[f"Z:{reason}"]), words]
        for row in quoted.to_dict("records")
        for reason, words in json.loads(row["evidence"]).items()
    ]
    return pd.DataFrame(rows, columns=[*_KEYS, "reason", "sign", "words"])
