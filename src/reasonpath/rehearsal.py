"""Going through an audit's model calls without making any: for `check` and `--dry-run`."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reasonpath.columns import CELL, OK, with_role
from reasonpath.models.chat import Chat, Parser, Reply, Request
from reasonpath.models.hub import Models
from reasonpath.models.settings import ChatRole
from reasonpath.pipelines.intake import Intake
from reasonpath.pipelines.parameters import RunSettings
from reasonpath.pipelines.reason_extraction.nodes import plan_codings
from reasonpath.pipelines.simulator_substitution import answers as simulation
from reasonpath.readout.cells import assemble_cells
from reasonpath.readout.fit import fit_readouts
from reasonpath.readout.prompted import prompted_readout
from reasonpath.readout.settings import ReadoutSettings
from reasonpath.reasons import codings as coders
from reasonpath.reasons.extract import EXTRACTORS
from reasonpath.simulate.anchors import anchor_sets
from reasonpath.simulate.rating import awaiting_rating
from reasonpath.study.answers import ANSWERS, texts_of

_TYPICAL_ANSWER = "and here stand the words of a simulated answer of about the usual length. " * 2


@dataclass(frozen=True)
class Rehearsal:
    estimate: pd.DataFrame
    prompts: dict[str, Request]  # the first request of each kind of work
    codings: list[str]


class _Understudy:
    """Stands in for text that is not stored yet, so that the calls that read it are counted."""

    def __init__(self, chat: Chat, prompts: dict[str, Request]) -> None:
        self.name, self.embedded = chat.name, chat.embedded
        self._chat, self._prompts = chat, prompts

    def complete(
        self, requests: Sequence[Request], parse: Parser | None = None, label: str = ""
    ) -> list[Reply]:
        if requests:
            self._prompts.setdefault(label, requests[0])
        replies = zip(requests, self._chat.complete(requests, parse, label), strict=True)
        return [
            _stand_in(request, parse) if reply.status == "error" and request.sentences else reply
            for request, reply in replies
        ]


def _stand_in(request: Request, parse: Parser | None) -> Reply:
    mark = hashlib.sha256(repr((request.cell, request.sample)).encode()).hexdigest()[:12]
    text = f"[{mark}] {_TYPICAL_ANSWER}".strip()
    return Reply("ok", text, parse(request, text) if parse else None)


class _Cast(Models):
    def __init__(self, run: RunSettings, store: Path) -> None:
        super().__init__(run.models, store, run.seed, dry_run=True)
        self.prompts: dict[str, Request] = {}

    def chat(self, role: ChatRole, model: str | None = None) -> Chat:
        return _Understudy(super().chat(role, model), self.prompts)


def rehearse(intake: Intake, run: RunSettings, store: Path) -> Rehearsal:
    design, roles = intake.design, intake.roles
    extraction, settings, readout = run.extraction, run.simulation, run.readout
    with _Cast(run, store) as models:
        codings = plan_codings(intake.codebooks, intake.supplied, design, models, extraction)
        given = (
            roles.contexts,
            roles.rationales,
            roles.answered,
            intake.twins,
            intake.panels,
            {},
            design,
            models,
            settings,
        )
        plan, others = simulation.plan_simulation(*given, extraction, run.seed)
        answers = simulation.generate_answers(
            plan, others, design, intake.codebooks, models, settings
        )
        answers = ANSWERS.stack([answers, intake.panels])
        for asked in [] if run.models.embedder.embedded else map(design.on, design.rated):
            if len(texts := awaiting_rating(answers, asked)):
                anchors = [anchor for anchors in anchor_sets(asked) for anchor in anchors]
                models.embedder(design.language).embed([*anchors, *texts])
        for coding in codings.explained.items:
            if EXTRACTORS[coding.extractor].roles:
                coders.code_people(
                    coding, roles.rationales, intake.supplied, design, models, extraction
                )
                simulation.code_answers(
                    coders.Codings(items=[coding]), answers, design, models, extraction
                )
        if "prompted" in readout.checks:
            _rehearse_readout(intake, models, readout, run.seed)
        return Rehearsal(models.estimate(), models.prompts, [each.name for each in codings.items])


def _rehearse_readout(intake: Intake, models: Models, settings: ReadoutSettings, seed: int) -> None:
    """Its prompts hold reasons that are not coded yet; with none, their number is the same."""
    roles, codebook = intake.roles, intake.codebooks.items[0]
    settings = settings.model_copy(update={"learners": ["ridge"], "bootstrap": 1})
    silent = dict.fromkeys(with_role("Z", codebook.names), 0.0)
    reasons = roles.contexts[CELL].assign(status=OK, evidence="{}", **silent)
    cells = assemble_cells(
        roles.contexts,
        roles.outcomes,
        texts_of(roles.rationales, intake.design),
        reasons,
        settings,
        seed,
    )
    tables = fit_readouts(cells, intake.design, codebook, settings, seed)
    prompted_readout(cells, tables, intake.design, codebook, models.chat("readout"), settings, seed)
