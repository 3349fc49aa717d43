"""The verdict again, under each other coder, codebook, anchor set, seed and prompt."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from reasonpath.audit.verdict.robustness import BASELINE, flip_rates
from reasonpath.audit.verdict.scorecard import USES, VerdictSettings, judge
from reasonpath.reasons.codings import Codings
from reasonpath.study.design import Design

_RATING_USES = [name for name, use in USES.items() if not use.coded]
_KEYS = ["source", "use"]


def rerun_verdicts(
    codings: Codings,
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    anchor_ratings: pd.DataFrame,
    verdicts: dict[str, pd.DataFrame],
    coder_errors: pd.DataFrame,
    design: Design,
    settings: VerdictSettings,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`reruns` holds every verdict by `factor` and `variant`; `flips`, how often each changed."""
    primary = codings.primary
    people, simulated = primary.rows(cells), primary.rows(answers)
    errors = primary.rows(coder_errors) if len(coder_errors) else None

    def again(table: pd.DataFrame, uses: Iterable[str] = USES) -> pd.DataFrame:
        given = (people, table, design, primary.codebook, pd.DataFrame(), settings, seed)
        return judge(*given, uses=uses, references=False, coder_errors=errors)["verdicts"]

    parts = []
    for coding in (coding for coding in codings.items if coding.varies != "question"):
        own = coding.rows(verdicts["verdicts"])
        # Ratings do not pass through a coder, so their agreeing under another proves nothing.
        kept = ~own["reference"] & ((coding is primary) | ~own["use"].isin(_RATING_USES))
        parts.append(own[kept].assign(factor=coding.varies, variant=coding.name))
    for number, table in anchor_ratings.groupby("anchor_set"):
        parts.append(again(table, _RATING_USES).assign(factor="anchors", variant=f"set {number}"))
    parts += _replicates(simulated, again)
    reruns = pd.concat(parts, ignore_index=True).drop(
        columns=["sentence", "reference", "rival", "rival_estimate", "against_rival"],
        errors="ignore",
    )
    return {"reruns": reruns, "flips": flip_rates(reruns)}


def _replicates(
    simulated: pd.DataFrame, again: Callable[[pd.DataFrame], pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    """Another prompt is tried on fewer people, so its baseline is the first run on those people."""
    repeats = simulated[simulated["replicate"] > 0]
    repeats = repeats.assign(variant=repeats.get("variant", ""))  # older layers have none
    for number, table in repeats[repeats["variant"] == ""].groupby("replicate"):
        yield again(table).assign(factor="seed", variant=f"extra seed {number}")
    for variant, table in repeats[repeats["variant"] != ""].groupby("variant"):
        probed = table[["source", "respondent"]].drop_duplicates()
        first = again(simulated[simulated["replicate"] == 0].merge(probed))
        first = first[_KEYS].assign(**{BASELINE: first["verdict"]})
        yield again(table).merge(first).assign(factor="prompt", variant=variant)
