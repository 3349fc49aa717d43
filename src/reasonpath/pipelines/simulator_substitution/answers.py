"""The nodes that make simulated answers. None of them receives an outcome."""

import pandas as pd

from reasonpath.models.embedded.loading import require_extra
from reasonpath.models.hub import Models
from reasonpath.pipelines.datasets import Tables
from reasonpath.reasons import codings as coders
from reasonpath.reasons.codings import Codebooks, Coding, Codings
from reasonpath.reasons.extract import ExtractionSettings, needs_embedded
from reasonpath.simulate import plan, rating
from reasonpath.simulate.arms import SOURCES
from reasonpath.simulate.generate import Simulator, chat_for, first_run, other_answers
from reasonpath.simulate.settings import SimulationSettings
from reasonpath.study.design import Design


def plan_simulation(
    contexts: pd.DataFrame,
    rationales: pd.DataFrame,
    panels: pd.DataFrame,
    design: Design,
    models: Models,
    settings: SimulationSettings,
    extraction: ExtractionSettings,
    seed: int,
) -> tuple[Tables, pd.DataFrame]:
    simulator = models.settings.simulator
    if settings.arms is None and len(panels) and simulator.model is None:
        settings = settings.model_copy(update={"arms": []})
    planned = plan.plan_simulation(contexts, design, settings, simulator.embedded, seed)
    sources = list(planned["sources"]["source"])
    chats = [chat_for(source, models, settings) for source in sources]
    planned["sources"]["model"] = pd.Series([chat.name for chat in chats], dtype=str)
    writes = any(SOURCES[source].answer == "text" for source in sources)
    needs = {
        "The embedded simulator (leave it out with --arms none)": any(c.embedded for c in chats),
        "The embedder that rates simulated text": writes and models.settings.embedder.embedded,
        "The extractor of simulated text": (writes or coders.has_uncoded_text(panels))
        and needs_embedded(extraction.extractors[0], models),
    }
    for name in (name for name, needed in needs.items() if needed):
        require_extra(name)
    return planned, other_answers(planned, rationales)


def generate_answers(
    planned: Tables,
    others: pd.DataFrame,
    design: Design,
    codebooks: Codebooks,
    models: Models,
    settings: SimulationSettings,
) -> pd.DataFrame:
    return Simulator(planned, others, design, codebooks.items[0], settings).answers(models)


def rate_answers(
    generated: pd.DataFrame,
    panels: pd.DataFrame,
    design: Design,
    models: Models,
    settings: SimulationSettings,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    answers = pd.concat([generated, panels.assign(replicate=0)], ignore_index=True)
    embedder = models.embedder(design.language)
    return (
        rating.rate_answers(answers, design, embedder, settings),
        rating.rate_by_anchor_set(first_run(answers), design, embedder, settings),
    )


def code_answers(
    codings: Codings,
    answers: pd.DataFrame,
    design: Design,
    models: Models,
    settings: ExtractionSettings,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    def promoted(coding: Coding) -> pd.DataFrame:
        # Where nothing else needs an extractor, the concepts alone are no cause to load one.
        idle = coding.supplied and not coders.awaits_coding(coding, answers).any()
        extractor = "lexical" if idle else coding.extractor
        return coders.code_concepts(coding, extractor, design, models, settings)

    coded = codings.stacked(lambda s: coders.code_answers(s, answers, design, models, settings))
    return coded, codings.stacked(promoted), models.usage()
