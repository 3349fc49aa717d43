"""Signed F1 of the embedded coder before and after teaching, on sets that people labelled.

    python benchmarks/teach_coder.py taught|untaught|curve|shares [--sets NAME ...] [--store FILE]

taught    With 200 random codes, beside the zero-shot coder, on 300 other texts.
untaught  The fast stand-in beside the zero-shot coder, on 500 texts. It is trained on the
          zero-shot coder's codes for 400 and scored on the other 100, five times over.
curve     F1 against the number of codes, for chosen and for random texts; draws a figure.
shares    How often the 90% interval of a corrected share holds the truth, with 60 checked rows.

REASONPATH_DATA names the folder of data sets. `--store` keeps the models' work between runs.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from aspects import HELD_OUT, TUNING, Labelled, read_set

from reasonpath.models.hub import Models
from reasonpath.models.settings import ModelSettings
from reasonpath.reasons.extract import ExtractionSettings, extract, lessons_of, teach
from reasonpath.reasons.job import Job
from reasonpath.reasons.learner import study
from reasonpath.reasons.quality import score_coder
from reasonpath.reasons.reading import read
from reasonpath.reasons.teaching import train_stand_in
from reasonpath.reasons.trained import TrainedCoder

CODES, TESTED, POOL, CHECKED = 200, 300, 800, 60
STEPS = (25, 50, 75, 100, 125, 150, 175, 200, 250, 300)
FIGURE = Path(__file__).parents[1] / "docs" / "teaching-curve.png"


def coded(texts: pd.DataFrame, job: Job, trained: TrainedCoder | None = None) -> pd.DataFrame:
    blind = texts[["respondent", "concept", "text"]]
    given = (job.codebook, job.design, "embedded", job.models, job.settings, trained)
    return blind.join(extract(blind, *given))


def f1(codes: pd.DataFrame, truth: pd.DataFrame, job: Job) -> float:
    return score_coder(codes, truth, job.codebook)["f1"][0]


def taught_coder(data: Labelled, job: Job) -> TrainedCoder:
    return teach(data.test, data.pool[:CODES], "embedded", job, np.random.default_rng(0))


def taught(data: Labelled, job: Job) -> list[dict]:
    trained = taught_coder(data, job)
    before, after = (f1(coded(data.test, job, way), data.test, job) for way in (None, trained))
    return [{"zero_shot": before, "taught": after, "gain": after - before, "way": trained.method}]


def untaught(data: Labelled, job: Job) -> list[dict]:
    texts = pd.concat([data.pool[:CODES], data.test], ignore_index=True)
    texts["respondent"] = texts.index.astype(str)
    parts = []
    for fold in range(5):
        out = texts.index % 5 == fold
        trained = train_stand_in(texts["text"][~out].tolist(), job, np.random.default_rng(0))
        parts.append(coded(texts[out], job, trained))
    before, after = f1(coded(texts, job), texts, job), f1(pd.concat(parts), texts, job)
    return [{"zero_shot": before, "stand_in": after, "change": after - before}]


def curve(data: Labelled, job: Job) -> list[dict]:
    """The learner alone. Both ways start from the same 25 random texts."""
    from reasonpath.reasons.choosing import most_instructive

    embedder, rows = job.small_embedder, []
    pool, test = (read(part["text"].tolist(), job.codebook, embedder) for part in data[2:])
    for way in ("random", "chosen"):
        known, rng = np.arange(STEPS[0]), np.random.default_rng(0)
        for size, following in zip(STEPS, [*STEPS[1:], STEPS[-1]], strict=True):
            lessons = lessons_of(data.pool.iloc[known], job.codebook, job.design)
            learner = study(lessons, job.codebook, embedder, rng).learner()
            signs = learner.chances(test).signs.astype(float)
            codes = data.test.assign(**dict(zip(data.test.filter(like="Z:"), signs.T, strict=True)))
            rows.append({"way": way, "codes": size, "f1": f1(codes, data.test, job)})
            rest = np.setdiff1d(np.arange(len(pool)), known)
            if way == "chosen":
                rest = rest[most_instructive(pool.take(rest), learner, following - size)]
            known = np.concatenate([known, rest[: following - size]])
    return rows


def shares(data: Labelled, job: Job) -> list[dict]:
    """The truth is the share among the 300 texts, which are drawn again with replacement."""
    from reasonpath.stats.blend import corrected_share

    labelled = data.test.filter(like="Z:").columns[data.test.filter(like="Z:").notna().all()]
    rng, rows = np.random.default_rng(0), []
    for name, trained in (("zero_shot", None), ("taught", taught_coder(data, job))):
        if labelled.empty:
            break
        signs = [part[labelled].to_numpy() for part in (coded(data.test, job, trained), data.test)]
        marks, held = (np.hstack([z > 0, z < 0]) for z in signs)
        marks, held = marks[:, held.any(axis=0)], held[:, held.any(axis=0)]
        truth, covered, errors = held.mean(axis=0), [], []
        for _ in range(500):
            drawn = rng.integers(len(held), size=TESTED)
            raw, checked = marks[drawn].mean(axis=0), drawn[:CHECKED]
            estimate, low, high = corrected_share(raw, TESTED, marks[checked], held[checked])
            covered.append((low <= truth) & (truth <= high))
            errors.append([raw - truth, estimate - truth])
        raw_error, error = 100 * np.sqrt(np.square(errors).mean(axis=(0, 2)))
        rows.append(
            {"coder": name, "coverage": np.mean(covered), "raw_rmse": raw_error, "rmse": error}
        )
    return rows


def draw(table: pd.DataFrame) -> None:
    import matplotlib.pyplot as plt

    sets = list(table["set"].unique())
    figure, axes = plt.subplots(2, (len(sets) + 2) // 2, figsize=(11, 5.2), layout="constrained")
    parts = [("Mean of the sets", table), *((n, table[table["set"] == n]) for n in sets)]
    for axis, (name, part) in zip(axes.flat, parts, strict=False):
        means = part.pivot_table("f1", "codes", "way")
        means.plot(ax=axis, title=name, marker=".", legend=part is table, xlabel="")
    for axis in axes.flat[len(parts) :]:
        axis.set_visible(False)
    figure.supxlabel("Coded answers")
    figure.supylabel("Signed F1 of the learner alone")
    figure.savefig(FIGURE, dpi=80)


def main() -> None:
    measures = {measure.__name__: measure for measure in (taught, untaught, curve, shares)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--sets", nargs="+", default=[*TUNING, *HELD_OUT])
    parser.add_argument("--store", type=Path)
    args, rows = parser.parse_args(), []
    with (
        tempfile.TemporaryDirectory() as folder,
        Models(ModelSettings(), args.store or Path(folder, "replies.sqlite"), 0) as models,
    ):
        for name in args.sets:
            data = read_set(name, POOL, TESTED)
            job = Job(data.codebook, data.design, models, ExtractionSettings())
            rows += [{"set": name} | row for row in measures[args.measure](data, job)]
    table = pd.DataFrame(rows)
    if args.measure == "curve":
        draw(table)
        table = table.pivot_table("f1", "codes", "way").reset_index()
    print(table.to_string(index=False, float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
