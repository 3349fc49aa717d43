"""The zero-shot coder on coffee notes: batched, against one text at a time.

    python benchmarks/extraction.py [--texts 1000] [--threads N]

REASONPATH_DATA names the folder that holds the coffee study. Both sides use the same loaded
models, and each has an empty store. The baseline codes every fifth text, one call each, and still
reuses the scores of repeated clauses. The ratio is of seconds a text.
"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd

from reasonpath.models.hub import Models
from reasonpath.models.settings import ModelSettings
from reasonpath.reasons.codebook import load_codebook
from reasonpath.reasons.extract import extract
from reasonpath.study.load import open_study, split_roles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--texts", type=int, default=1000)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    study = open_study("coffee")
    codebook, notes = load_codebook(study.codebook_paths[0]), split_roles(study).rationales
    distinct = notes[notes["text"] != ""].drop_duplicates("text")
    sample = distinct.sample(args.texts, random_state=0)
    settings = ModelSettings(threads=args.threads)

    def timed(parts: list[pd.DataFrame], models: Models) -> tuple[pd.DataFrame, float]:
        start = time.perf_counter()
        coded = pd.concat(extract(p, codebook, study.design, "zero_shot", models) for p in parts)
        return coded.filter(like="Z:"), (time.perf_counter() - start) / len(coded)

    with (
        tempfile.TemporaryDirectory() as folder,
        Models(settings, Path(folder) / "load.sqlite", 0) as loading,
        Models(settings, Path(folder) / "batched.sqlite", 0) as batching,
        Models(settings, Path(folder) / "single.sqlite", 0) as single,
    ):
        timed([sample[:20]], loading)
        together, fast = timed([sample], batching)
        alone, slow = timed([sample[at : at + 1] for at in range(0, len(sample), 5)], single)
    same = (alone == together.loc[alone.index]).to_numpy().mean()
    print(f"one at a time {slow * 1000:.0f} ms a text, batched {fast * 1000:.0f} ms")
    print(f"ratio {slow / fast:.1f}x (target 4x); {same:.2%} of the codes are the same")


if __name__ == "__main__":
    main()
