"""Text to signed reasons, by any of the extractors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from pydantic import Field, field_validator

from reasonpath.columns import BLANK
from reasonpath.errors import InputError
from reasonpath.models.hub import Models
from reasonpath.models.settings import ChatRole
from reasonpath.reasons.codebook import Codebook
from reasonpath.reasons.codes import Codes, Passage, to_table
from reasonpath.reasons.embedded import code_by_entailment, models_for
from reasonpath.reasons.lexical import code_lexically
from reasonpath.reasons.llm import SECOND_OPINION, code_with_chat
from reasonpath.reasons.sides import is_non_answer, on_side, side_taken
from reasonpath.reasons.similarity import code_by_similarity
from reasonpath.reasons.verify import doubts, overruled
from reasonpath.strict import Strict
from reasonpath.study.design import Design
from reasonpath.yamlio import did_you_mean


class ExtractionSettings(Strict):
    extractors: list[str] = Field(
        default=["embedded"], min_length=1
    )  # the first is the primary one
    classifier: str | None = None  # for the embedded extractor; unset, by language
    dense: int = Field(default=4, ge=2)  # a row with this many reasons goes to the verifier

    @field_validator("extractors")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        for name in names:
            _extractor(name)
        return list(dict.fromkeys(names))


_DEFAULTS = ExtractionSettings()


@dataclass(frozen=True)
class _Job:
    codebook: Codebook
    design: Design
    models: Models
    settings: ExtractionSettings


def extract(
    texts: pd.DataFrame,
    codebook: Codebook,
    design: Design,
    extractor: str,
    models: Models,
    settings: ExtractionSettings = _DEFAULTS,
) -> pd.DataFrame:
    """Code the `text` of each respondent and concept.

    An optional column `side` (1, -1 or 0) gives its sign to every reason that the text raises.
    No other column is read.

    The result has the index of `texts`, and the columns status, evidence, warnings, verified_for
    (why the row went to the verifier) and Z:*. Each distinct text is coded once; for the
    extractors that read the concept, once per concept.
    """
    method = _extractor(extractor)
    written = texts["text"].fillna("").astype("str").str.strip().tolist()
    concepts = texts["concept"].astype("str").tolist() if method.roles else [""] * len(texts)
    sides = texts["side"].astype(int).tolist() if "side" in texts else [0] * len(texts)
    keys = list(zip(written, concepts, sides, strict=True))
    passages = _distinct(keys, texts["respondent"].astype("str").tolist())
    codings = _code(method, passages, _Job(codebook, design, models, settings))
    place = {(p.text, p.concept, p.side): at for at, p in enumerate(passages)}
    table = to_table([*codings, Codes(status=BLANK)], codebook)
    return table.iloc[[place.get(key, len(codings)) for key in keys]].set_axis(texts.index)


def _code(method: "Extractor", passages: list[Passage], job: _Job) -> list[Codes]:
    """A non-answer to a one-sided question gives no reason, and costs no call."""
    read = {
        at: passage._replace(side=side_taken(passage.text, passage.side))
        for at, passage in enumerate(passages)
        if job.codebook.reasons and not (passage.side and is_non_answer(passage.text))
    }
    found = method.code(list(read.values()), job) if read else []
    codings = [Codes()] * len(passages)
    for (at, passage), codes in zip(read.items(), found, strict=True):
        codings[at] = on_side(codes, passage.side)
    return codings


def coder_name(
    extractor: str, models: Models, design: Design, settings: ExtractionSettings = _DEFAULTS
) -> str:
    """The models that decide the codes, named without loading them."""
    names = [str(models.settings.role(role).model) for role in _extractor(extractor).roles]
    if extractor == "embedding":
        names.append(str(models.settings.embedder_for(design.language).model))
    if extractor == "embedded":
        names.extend(filter(None, models_for(design.language, settings.classifier)))
    return " + ".join(dict.fromkeys(names)) or "word list"


def needs_embedded(extractor: str, models: Models) -> bool:
    """Whether the extractor runs a model in this process, which takes the embedded extra."""
    blocks = [models.settings.role(role) for role in _extractor(extractor).roles]
    if extractor in ("embedding", "verified"):
        blocks.append(models.settings.embedder)
    return extractor == "embedded" or any(block.embedded for block in blocks)


def _distinct(keys: list[tuple[str, str, int]], respondents: list[str]) -> list[Passage]:
    """Sorted, so that the order of the rows changes neither requests nor batches."""
    writers: dict[tuple[str, str, int], set[str]] = {}
    for key, respondent in zip(keys, respondents, strict=True):
        if key[0]:
            writers.setdefault(key, set()).add(respondent)
    ordered = sorted(writers, key=lambda key: key[::-1])
    return [Passage(*key[:2], tuple(sorted(writers[key])), key[2]) for key in ordered]


def _texts(passages: Sequence[Passage]) -> list[str]:
    return [passage.text for passage in passages]


def _embedded(passages: list[Passage], job: _Job) -> list[Codes]:
    names = models_for(job.design.language, job.settings.classifier)
    embedder = job.models.embedder(job.design.language, names.embedder)
    classifier = job.models.entailment(names.classifier)
    arbiter = job.models.entailment(names.arbiter) if names.arbiter else None
    return code_by_entailment(_texts(passages), job.codebook, embedder, classifier, arbiter)


def _embedding(passages: list[Passage], job: _Job) -> list[Codes]:
    embedder = job.models.embedder(job.design.language)
    return code_by_similarity(_texts(passages), job.codebook, embedder)


def _lexical(passages: list[Passage], job: _Job) -> list[Codes]:
    return code_lexically(_texts(passages), job.codebook)


def _llm(passages: list[Passage], job: _Job) -> list[Codes]:
    chat = job.models.chat("extractor")
    return code_with_chat(passages, job.codebook, job.design, chat, "extraction")


def _verified(passages: list[Passage], job: _Job) -> list[Codes]:
    # The signals come first: if the embedder cannot run, nothing has been spent.
    both = zip(passages, _lexical(passages, job), _embedding(passages, job), strict=True)
    signals = [(on_side(first, p.side), on_side(second, p.side)) for p, first, second in both]
    codings = _llm(passages, job)
    brittle = {
        at: why
        for at, row in enumerate(zip(passages, codings, signals, strict=True))
        if (why := doubts(*row, job.design.hard_cases, job.settings.dense))
    }
    chat, hard = job.models.chat("verifier"), [passages[at] for at in brittle]
    second = code_with_chat(hard, job.codebook, job.design, chat, "verification", SECOND_OPINION)
    for (at, why), opinion in zip(brittle.items(), second, strict=True):
        codings[at] = overruled(codings[at], opinion, why)
    return codings


class Extractor(NamedTuple):
    code: Callable[[list[Passage], _Job], list[Codes]]
    roles: tuple[ChatRole, ...] = ()  # the chat models that it calls; they see the concept


EXTRACTORS = {
    "embedded": Extractor(_embedded),
    "llm": Extractor(_llm, ("extractor",)),
    "verified": Extractor(_verified, ("extractor", "verifier")),
    "lexical": Extractor(_lexical),
    "embedding": Extractor(_embedding),
}


def _extractor(name: str) -> Extractor:
    if name not in EXTRACTORS:
        hint = did_you_mean(name, EXTRACTORS) or f" Choose from {', '.join(EXTRACTORS)}."
        raise InputError(f"There is no extractor '{name}'.{hint}")
    return EXTRACTORS[name]
