"""From the audit's tables to those of the decision."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import read_people, read_sources
from reasonpath.audit.verdict.sides import MIN_CELLS, Pair
from reasonpath.audit.verdict.uses import MIN_GROUP
from reasonpath.columns import HUMAN
from reasonpath.decision.choosing import choice_tables
from reasonpath.decision.collective import flip_table
from reasonpath.decision.feedback import SELECTED, history_looks_selected, replay_record
from reasonpath.decision.offers import offer_tables, offers_of
from reasonpath.decision.regret import sampling_noise
from reasonpath.decision.rules import Rule
from reasonpath.decision.segments import Market, market_of, segment_name, segmented
from reasonpath.reasons.codebook import Codebook
from reasonpath.stats.seeds import rng_for
from reasonpath.study.decision import TOTAL, DecisionSpec
from reasonpath.study.design import Design

Tables = dict[str, pd.DataFrame]
Found = Iterator[tuple[str, Tables]]  # each source's tables
TABLES = (
    *("decisions", "decision_losses", "decision_frontier", "decision_means"),
    *("decision_targeting", "decision_parity", "decision_feedback", "decision_collective"),
    "decision_notes",
)


def decide(
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    record: pd.DataFrame | None,
    design: Design,
    codebook: Codebook,
    seed: int,
) -> Tables:
    """`record` is the simulators' track record. A table with no rows is left out.

    A selected history misleads whatever the rule, so a study with no `decision` is warned too.
    """
    found: Found = iter([])
    if spec := design.decision:
        market = market_of(read_people(cells, segmented(design, spec, cells), codebook))
        found = _acting(market, answers, spec, seed)
    if record is not None:
        found = chain(found, _feedback(record[record["question"] == design.asked], design, seed))
    parts = defaultdict(list)
    for source, tables in found:
        for name, table in tables.items():
            if len(table):
                parts[name].append(table.assign(source=source)[["source", *table]])
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _acting(market: Market, answers: pd.DataFrame, spec: DecisionSpec, seed: int) -> Found:
    yield HUMAN, _notes(*_left_out(market, spec))
    pairs = {}
    for source in read_sources(market.people, answers):
        if (pair := source.evidence.ratings) and len(pair.simulated):
            pairs[source.name] = pair
        else:
            yield source.name, _notes(_UNRATED)
    yield from _choices(market, pairs, spec, seed)
    yield from offer_tables(market, pairs, spec)


def _choices(market: Market, pairs: dict[str, Pair], spec: DecisionSpec, seed: int) -> Found:
    if len(market.concepts) < 2:
        return
    names = spec.rules if market.groups else [TOTAL]
    rules = [Rule(name, spec.priority, spec.level(market.people.design.scale)) for name in names]
    noise = sampling_noise(market.means, rng_for(seed, "regret"))
    yield HUMAN, choice_tables(market, market.means.values, rules, noise)
    yield HUMAN, {"decision_collective": flip_table(market)}
    for name, pair in pairs.items():
        means = market.as_simulated(pair)
        yield name, _notes(*_gaps(market, pair, means))
        if not np.isnan(means).all():
            yield name, choice_tables(market, means, rules, noise)


def _feedback(record: pd.DataFrame, design: Design, seed: int) -> Found:
    for name, rows in record.groupby("source", sort=False):
        if design.decision:
            yield str(name), {"decision_feedback": replay_record(rows, rng_for(seed, "feedback"))}
        if history_looks_selected(rows):
            yield str(name), _notes(SELECTED, warning=True)


_UNRATED = "It gives no usable ratings, so it makes no choice."


def _notes(*notes: str, warning: bool = False) -> Tables:
    return {"decision_notes": pd.DataFrame({"note": notes, "warning": warning})}


def _left_out(market: Market, spec: DecisionSpec) -> Iterator[str]:
    people = market.people
    if thin := [name for name in people.concepts if name not in market.names]:
        yield f"No source may choose what fewer than {MIN_CELLS} people rated: {_some(thin)}."
    if len(market.concepts) < 2:
        yield "A choice needs two concepts that people rated."
    if small := [g for g in people.subgroups.groups if g not in market.groups]:
        yield (
            f"A segment counts in a choice when it has {MIN_GROUP} people, and {MIN_CELLS} ratings "
            f"of every concept. Left out: {_some([segment_name(g, people.design) for g in small])}."
        )
    for column in people.design.subgroups:
        if column not in people.subgroups.groupings:
            yield f"Everyone has the same {people.design.label(column)}, so it makes no segments."
    if spec.segments and not market.groups:
        yield "No segment is left, so only the rule of the total is applied."
    if unrated := [name for name in spec.offers if name not in offers_of(market, spec)]:
        yield f"Too few people rated these offers to say whom to approach: {_some(unrated)}."


def _gaps(market: Market, pair: Pair, means: np.ndarray) -> Iterator[str]:
    rated = ~np.isnan(means[:, 0])
    if skipped := np.array(market.names)[~rated].tolist():
        yield f"It cannot choose what it did not rate: {_some(skipped)}."
    if blind := np.array(market.segments)[np.isnan(means[rated]).any(axis=0)].tolist():
        yield (
            f"Its overall mean stands in where it has fewer than {MIN_CELLS} answers from a "
            f"segment: {_some(blind)}."
        )
    if pair.matched and pair.simulated.respondents < MIN_GROUP:
        yield f"Its choice rests on only {pair.simulated.respondents} simulated people."


def _some(names: list[str], most: int = 8) -> str:
    return "; ".join(names[:most]) + (f"; and {len(names) - most} more" if names[most:] else "")
