"""The feedback replay, and the warning about a selected history, on 500 real films.

python benchmarks/decision_films.py "$REASONPATH_DATA/films"
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from reasonpath.decision.feedback import (
    CANDIDATES,
    FIELDED,
    WAVES,
    history_looks_selected,
    replay_record,
)
from reasonpath.stats.seeds import rng_for

HISTORIES, PAST_WAVES, TODAY = 200, 2, 10


def films(folder: Path) -> pd.DataFrame:
    """Mean stars, as one wave of a track record."""
    counts = pd.read_csv(folder / "counts.csv").set_index("film")
    people = counts[["people", "simulated"]].set_axis(["people_mean", "simulator_mean"], axis=1)
    stars = people.mul(counts["half_stars"] / 2, axis=0).groupby("film").sum()
    return (stars / people.groupby("film").sum()).reset_index(names="stimulus").assign(wave=0)


def history(record: pd.DataFrame, favourites: bool, rng: np.random.Generator) -> pd.DataFrame:
    """Past waves that field a few of their candidates, then an audit of films drawn at random."""
    drawn = record.sample(PAST_WAVES * CANDIDATES + TODAY, random_state=rng)
    drawn["wave"] = np.arange(len(drawn)) // CANDIDATES
    order = drawn.groupby("wave")["simulator_mean" if favourites else "wave"]
    fielded = (order.rank(method="first", ascending=False) <= FIELDED) | drawn["wave"].eq(
        PAST_WAVES
    )
    return drawn.assign(people_mean=drawn["people_mean"].where(fielded))


def main(folder: Path) -> None:
    record, rng = films(folder), rng_for(0, "histories")
    table = replay_record(record, rng_for(0, "feedback"))
    print(table[table["wave"].isna() | table["wave"].isin([3, WAVES])].round(3).to_string())
    perfect = record.assign(simulator_mean=record["people_mean"])
    missed = replay_record(perfect, rng_for(0, "feedback"))["missed"].iloc[0]
    print(f"A perfect simulator rejects {missed:.1%} of the good films")
    for name, favourites in {"favourites": True, "random picks": False}.items():
        records = [history(record, favourites, rng) for _ in range(HISTORIES)]
        whole = np.mean([history_looks_selected(each) for each in records])
        bare = np.mean([history_looks_selected(each.dropna()) for each in records])
        print(f"Warned of a history of {name}: {whole:.1%}; without the rejected films, {bare:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
