"""The verdict again, under each other extractor, codebook, anchor set and seed."""

import pandas as pd

from reasonpath.audit.verdict.robustness import flip_rates
from reasonpath.audit.verdict.scorecard import USES, VerdictSettings, judge
from reasonpath.reasons.codings import Codings
from reasonpath.study.design import Design

_RATING_USES = ("ratings", "winner")


def rerun_verdicts(
    codings: Codings,
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    anchor_ratings: pd.DataFrame,
    verdicts: dict[str, pd.DataFrame],
    design: Design,
    settings: VerdictSettings,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`reruns` holds every verdict by `factor` and `variant`; `flips`, how often each changed."""
    primary = codings.primary
    people, simulated = primary.rows(cells), primary.rows(answers)

    def again(table: pd.DataFrame, uses: tuple[str, ...]) -> pd.DataFrame:
        given = (people, table, design, primary.codebook, pd.DataFrame(), settings, seed)
        return judge(*given, uses=uses, references=False)["verdicts"]

    parts = []
    for coding in (coding for coding in codings.items if coding.varies != "question"):
        own = coding.rows(verdicts["verdicts"])
        # Ratings do not pass through a coder, so their agreeing under another proves nothing.
        kept = ~own["reference"] & ((coding is primary) | ~own["use"].isin(_RATING_USES))
        parts.append(own[kept].assign(factor=coding.varies, variant=coding.name))
    for number, table in anchor_ratings.groupby("anchor_set"):
        parts.append(again(table, _RATING_USES).assign(factor="anchors", variant=f"set {number}"))
    for number, table in simulated[simulated["replicate"] > 0].groupby("replicate"):
        parts.append(
            again(table, tuple(USES)).assign(factor="seed", variant=f"extra seed {number}")
        )
    reruns = pd.concat(parts, ignore_index=True).drop(columns=["sentence", "reference"])
    return {"reruns": reruns, "flips": flip_rates(reruns)}
