"""The size of the report and the hand-out for a synthetic study of 60 concepts.

    python benchmarks/report_size.py FOLDER [--cells 100000]

Each respondent rates ten concepts, and a scripted panel answers for every one of them.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from reasonpath import run_audit

REASONS = ["price", "taste", "health", "packaging", "convenience", "trust", "novelty"]
CONCEPTS = {
    f"C{n:02}": {"label": f"Snack {n}, with a label as long as a survey platform makes it"}
    | {"text": f"A synthetic snack, number {n}."}
    for n in range(1, 61)
}
SEEN = 10


def answers(cells, appeal, rng):
    lean = cells["concept"].map(appeal).to_numpy()[:, None]
    draws = rng.random((len(cells), len(REASONS)))
    signs = (draws > 0.85 - 0.1 * lean).astype(int) - (draws < 0.1 - 0.05 * lean)
    intent = np.clip(np.round(3 + 0.6 * signs.sum(axis=1) + rng.normal(0, 0.8, len(cells))), 1, 5)
    why = [
        f"Synthetic answer {n}, which is about as long as a talkative respondent's."
        + "".join(
            f" The {reason} is {'good' if sign > 0 else 'poor'}, I think."
            for reason, sign in zip(REASONS, row, strict=True)
            if sign
        )
        for n, row in enumerate(signs)
    ]
    return cells.assign(intent=intent, why=why, **dict(zip(REASONS, signs.T, strict=True)))


def audit(folder, size, rng):
    count = size // SEEN
    people = pd.DataFrame({"id": [f"p{n}" for n in range(count)]})
    for column, levels in {"region": 8, "tier": 3}.items():
        people[column] = rng.choice([f"{column} {n}" for n in range(levels)], count)
    people["concept"] = [rng.choice(list(CONCEPTS), SEEN, replace=False) for _ in range(count)]
    cells = people.explode("concept", ignore_index=True)
    appeal = pd.Series(rng.uniform(-1, 1, len(CONCEPTS)), list(CONCEPTS))
    human = answers(cells, appeal, rng)
    flattering = appeal + rng.normal(0.3, 0.3, len(CONCEPTS))
    reasons = {x: {"topic": x, "supports": f"Good {x}", "blocks": f"Poor {x}"} for x in REASONS}
    study = {
        "name": "sixty snacks",
        "synthetic": True,
        "respondent": "id",
        "concept": "concept",
        "descriptors": ["region", "tier"],
        "subgroups": ["region", "tier"],
        "rationale": "why",
        "outcome": {"column": "intent", "scale": [1, 5], "question": "Would you buy it?"},
        "concepts": CONCEPTS,
    }
    return run_audit(
        study,
        responses=human.drop(columns=REASONS),
        codebook={"reasons": reasons},
        coded_reasons=human[["id", "concept", *REASONS]],
        panels={"scripted": answers(cells[["id", "concept"]], flattering, rng)},
        out=folder,
        parameters={
            "extraction": {"coders": ["lexical"]},
            "readout": {"bootstrap": 100, "shuffles": 5, "checks": []},
        },
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cells", type=int, default=100_000)
    arguments = parser.parse_args()
    done = audit(arguments.folder, arguments.cells, np.random.default_rng(0))
    print(f"{done.summary['cells']:,} cells")
    for name in ("report.html", "results.xlsx", "brief.pptx"):
        print(f"{name}: {(done.folder / name).stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
