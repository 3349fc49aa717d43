"""The parameters that every MLflow run of an audit carries, so that the UI can compare them."""

from typing import Any

from reasonpath.reasons.codings import Coding
from reasonpath.study.design import Design


def run_params(design: Design, coding: Coding, seed: int, cells: int, **own: Any) -> dict[str, Any]:
    return {
        "study": design.name,
        "synthetic": design.synthetic,
        "question": coding.question,
        "codebook": coding.codebook.name,
        "codebook_hash": coding.codebook.hash,
        "coder": coding.coder,
        "extractor": coding.coder,
        "learner": "ridge",
        "model": coding.coder_model,
        "seed": seed,
        "cells": cells,
        **own,
    }
