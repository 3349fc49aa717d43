import pandas as pd

from reasonpath.columns import BLANK, OK
from reasonpath.models.embedded.loading import require_extra
from reasonpath.models.hub import Models
from reasonpath.pipelines.datasets import Tables
from reasonpath.pipelines.runs import run_params
from reasonpath.reasons.codings import Codebooks, Coding, Codings, choose_codings, code_people
from reasonpath.reasons.extract import ExtractionSettings, needs_embedded
from reasonpath.reasons.quality import OVERALL, score_coder
from reasonpath.reasons.review import apply_overrides
from reasonpath.study.design import Design
from reasonpath.tracking import Tracker


def plan_codings(
    codebooks: Codebooks,
    supplied: pd.DataFrame,
    design: Design,
    models: Models,
    settings: ExtractionSettings,
) -> Codings:
    coders = list(supplied["coder"].unique())
    codings = choose_codings(codebooks, coders, design, models, settings)
    for coding in codings.items:
        if (
            coding.codebook.reasons
            and not coding.supplied
            and needs_embedded(coding.extractor, models)
        ):
            require_extra(f"The {coding.extractor} extractor")
    return codings


def extract_reasons(
    codings: Codings,
    rationales: pd.DataFrame,
    supplied: pd.DataFrame,
    design: Design,
    models: Models,
    settings: ExtractionSettings,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    coded = codings.explained.stacked(
        lambda s: code_people(s, rationales, supplied, design, models, settings)
    )
    return coded, models.usage()


def review_reasons(
    codings: Codings, coded: pd.DataFrame, human_codes: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score each coder against people's codes, and only then let those codes override it."""
    if human_codes.empty:
        return coded, pd.DataFrame({"coding": pd.Series(dtype=str)})

    def review(coding: Coding) -> Tables:
        own = coding.rows(coded)
        if coding.varies in ("codebook", "question"):
            return {"reasons": own}
        quality = score_coder(own, human_codes, coding.codebook)
        return {"reasons": apply_overrides(own, human_codes), "quality": quality}

    reviewed = codings.explained.each(review)
    return reviewed["reasons"], reviewed["quality"]


def log_codings(
    codings: Codings,
    reasons: pd.DataFrame,
    quality: pd.DataFrame,
    design: Design,
    seed: int,
    tracker: Tracker,
) -> None:
    for coding in codings.explained.items:
        own = coding.rows(reasons)
        params = run_params(design, coding, seed, len(own))
        metrics = {
            "failed": (~own["status"].isin([OK, BLANK])).sum(),
            "reasons_per_answer": own.filter(like="Z:").abs().sum(axis=1, min_count=1).mean(),
        }
        if len(scores := coding.rows(quality)):
            overall = scores[scores["reason"] == OVERALL].iloc[0]
            metrics |= {"coder_f1": overall["f1"], "coder_alpha": overall["alpha"]}
        tracker.child(coding.name, "coding", params | {"learner": "none"}, metrics)
