"""Run many known-truth studies, and count the verdicts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from reasonpath.audit.calibration.paper import PaperTest, paper_test
from reasonpath.audit.calibration.population import (
    Population,
    real_population,
    synthetic_population,
)
from reasonpath.audit.calibration.scripts import AT_TOLERANCE, FAITHFUL, TWICE, Script, scripts
from reasonpath.audit.calibration.study import Study, draw_study
from reasonpath.audit.verdict.uses import FAIL, PASS, USES, VerdictSettings, assess
from reasonpath.parallel import parallel_map
from reasonpath.reasons.codebook import Codebook
from reasonpath.stats.seeds import rng_for
from reasonpath.strict import Strict
from reasonpath.study.design import Design
from reasonpath.study.tolerances import Tolerances

MATCHED, TWO_SAMPLE = "matched", "two-sample"
POWER = 0.8
_BATCH = 10  # studies in one task, and of one synthetic population
_KEYS = ["form", "use", "respondents", "level", "simulator"]


class CalibrationSettings(Strict):
    """With real people, the concepts are theirs, and unset tolerances are their study's."""

    respondents: list[Annotated[int, Field(ge=10, le=20_000)]] = Field([30, 94, 300], min_length=1)
    concepts: int = Field(3, ge=1, le=50)
    samples: int = Field(3, ge=1, le=20)
    studies: int = Field(400, ge=1, le=100_000)
    tolerances: Tolerances | None = None


@dataclass(frozen=True)
class _Batch:
    settings: CalibrationSettings
    tolerances: Tolerances
    seed: int
    start: int
    population: Population | None


def calibrate(
    settings: CalibrationSettings,
    seed: int,
    people: pd.DataFrame | None = None,
    design: Design | None = None,
    codebook: Codebook | None = None,
) -> dict[str, pd.DataFrame]:
    """`rates` has a row for each scripted simulator; `summary` has the worst case of each use."""
    population = None
    if people is not None:
        if design is None or codebook is None:
            raise ValueError("Resampling people needs their design and codebook.")
        population = real_population(people, design, codebook, rng_for(seed, "population"))
    tolerances = settings.tolerances or (design.tolerances if design else Tolerances())
    starts = range(0, settings.studies, _BATCH)
    batches = [_Batch(settings, tolerances, seed, start, population) for start in starts]
    rates = _rates(pd.concat(parallel_map(_run, batches, "Known-truth studies")))
    about = {
        "population": f"resampled {design.name}" if population and design else "synthetic",
        "concepts": population.reasons.weight.shape[1] if population else settings.concepts,
        "samples": settings.samples,
    }
    return {"rates": rates.assign(**about), "summary": _summary(rates).assign(**about)}


def _run(batch: _Batch) -> pd.DataFrame:
    settings = batch.settings
    population = batch.population or synthetic_population(
        settings.concepts, rng_for(batch.seed, "population", batch.start)
    )
    tolerances = batch.tolerances.on_scale((population.points[0], population.points[-1]))
    every = scripts(population, tolerances, settings.samples)
    rows = []
    for index in range(batch.start, min(batch.start + _BATCH, settings.studies)):
        for size in dict.fromkeys(settings.respondents):
            for form in (MATCHED, TWO_SAMPLE):
                rng = rng_for(batch.seed, "study", index, size, form)
                study = draw_study(population, size, settings.samples, form == MATCHED, rng)
                found = _judged(study, every, tolerances, form == MATCHED, rng)
                rows += [{"form": form, "respondents": size, **row} for row in found]
    return pd.DataFrame(rows)


def _judged(
    study: Study,
    every: list[Script],
    tolerances: Tolerances,
    matched: bool,
    rng: np.random.Generator,
) -> Iterator[dict[str, Any]]:
    paper = paper_test(study, rng) if matched else None
    settings = VerdictSettings()
    for script in every:
        if script.use == "people" and not matched:
            continue
        finding = assess(script.use, study.evidence(script), tolerances, settings)
        (estimate, low, high), verdict = finding.interval, finding.verdict()
        yield {
            "use": script.use,
            "level": script.level,
            "simulator": script.simulator,
            "truth": script.truth,
            "mean_estimate": estimate if math.isfinite(estimate) else math.nan,
            "pass": float(verdict == PASS),
            "fail": float(verdict == FAIL),
            "undecided": float(verdict not in (PASS, FAIL)),
            "coverage": float(not (script.truth < low - 1e-6 or script.truth > high + 1e-6)),
            **_paper_verdicts(paper, study, script),
        }


def _paper_verdicts(paper: PaperTest | None, study: Study, script: Script) -> dict[str, float]:
    if paper is None or script.use != "reasons":
        return {"paper_pass": math.nan, "paper_pass_one_draw": math.nan}
    answers = study.reasons.answers(script.reasons)
    return {
        "paper_pass": float(paper.passes(answers)),
        "paper_pass_one_draw": float(paper.passes(answers[:1])),
    }


def _rates(studies: pd.DataFrame) -> pd.DataFrame:
    grouped = studies.groupby(_KEYS, sort=False)
    rates = grouped.mean().assign(studies=grouped.size()).reset_index()
    place = rates["use"].map(list(USES).index)
    return rates.iloc[np.lexsort((rates["respondents"], place, rates["form"]))].reset_index(
        drop=True
    )


def _summary(rates: pd.DataFrame) -> pd.DataFrame:
    keys = [rates[key] for key in _KEYS[:3]]

    def worst(level: str, column: str, how: str) -> pd.Series:
        return rates[column].where(rates["level"] == level).groupby(keys, sort=False).agg(how)

    summary = pd.DataFrame(
        {
            "faithful_pass": worst(FAITHFUL, "pass", "min"),
            "faithful_fail": worst(FAITHFUL, "fail", "max"),
            "at_tolerance_pass": worst(AT_TOLERANCE, "pass", "max"),
            "at_tolerance_fail": worst(AT_TOLERANCE, "fail", "max"),
            "twice_tolerance_fail": worst(TWICE, "fail", "min"),
            "paper_faithful_pass": worst(FAITHFUL, "paper_pass", "min"),
        }
    )
    enough = (summary[["faithful_pass", "twice_tolerance_fail"]] >= POWER).all(axis=1)
    return summary.assign(enough_respondents=enough).reset_index()
