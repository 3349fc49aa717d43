"""The embedded extractor: an embedder proposes reasons, and a zero-shot classifier decides.

Close calls go to an arbiter, a classifier too slow to read everything. The weights and thresholds
were chosen on CEBaB's training split. Scores are log odds.
"""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from reasonpath.models.chat import Embedder, Entailment
from reasonpath.models.settings import DEFAULT_MULTILINGUAL_EMBEDDER
from reasonpath.reasons.codebook import Codebook, Leaf
from reasonpath.reasons.codes import Codes, Mention
from reasonpath.reasons.lexical import fold, keyword_pattern
from reasonpath.reasons.similarity import Nearness, measure_nearness


class CoderModels(NamedTuple):
    embedder: str
    classifier: str
    arbiter: str | None = None


ENGLISH = CoderModels(
    "sentence-transformers/all-mpnet-base-v2",
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
)
MULTILINGUAL = CoderModels(DEFAULT_MULTILINGUAL_EMBEDDER, "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli")

_LEAST_COSINE = 0.12
_COSINE_MARGIN = 0.15
_NODES_A_CLAUSE = 3
_CLAUSES_A_NODE = 4
_FRAGMENT_WORDS = 2
_CONTEXT_CHARACTERS = 200

_MENTION_COSINE_WEIGHT = 30.0
_MENTION_THRESHOLD = 9.8
_CLOSE_MENTION, _ARBITER_THRESHOLD = 3.0, 7.0
_RETRY_WITHIN = 4.0
_CLAUSE_COSINE_WEIGHT = 10.0

# A sentence with any negative sign must clear a bar to support, since faint praise ("it was OK")
# is meant as a complaint. A bare descriptor ("nutty") need not, and its context says little.
_SENTENCE_BAR, _SENTENCE_SURE = 4.5, 7.0
_FRAGMENT_BAR, _FRAGMENT_SURE = 0.0, 1.0
_TONE_WEIGHT, _CONTEXT_WEIGHT = 0.5, 1.5

_SIDES = ("{0.supports}", "{0.blocks}")
_TONE = ("This is positive.", "This is negative.")


class Candidate(NamedTuple):
    """A reason that a text may give, and the clauses that may give it, the likeliest first."""

    row: int
    node: str
    wording: Leaf
    text: str
    clauses: list[str]
    cosines: np.ndarray
    keyword: bool


def models_for(language: str, classifier: str | None) -> CoderModels:
    """The run's own embedder is not used: the thresholds on cosines hold for these alone."""
    names = ENGLISH if re.split("[-_]", language.lower())[0] == "en" else MULTILINGUAL
    return CoderModels(names.embedder, classifier) if classifier else names


def code_by_entailment(
    texts: Sequence[str],
    codebook: Codebook,
    embedder: Embedder,
    classifier: Entailment,
    arbiter: Entailment | None,
) -> list[Codes]:
    near = measure_nearness(texts, list(codebook.nodes.values()), embedder)
    proposed = _propose(texts, codebook.nodes, near)
    found = [candidate for candidate in proposed if candidate.keyword]
    found += _mentioned([c for c in proposed if not c.keyword], classifier, arbiter)
    quotes = _best_clauses(found, classifier)
    signs = _signs(found, quotes, classifier, arbiter or classifier)
    mentions: list[list[Mention]] = [[] for _ in texts]
    for candidate, sign, quote in zip(found, signs, quotes, strict=True):
        mentions[candidate.row].append(Mention(candidate.node, sign, quote))
    return [Codes(tuple(own)) for own in mentions]


def _propose(texts: Sequence[str], nodes: dict[str, Leaf], near: Nearness) -> list[Candidate]:
    named = list(nodes.items())
    keyword = _keyword_hits(near.clauses, list(nodes.values()))
    eligible = keyword | _nearest(near, keyword.sum(axis=1) > 0)
    candidates = []
    for row, (text, own) in enumerate(zip(texts, near.rows, strict=True)):
        for node in np.flatnonzero(eligible[own].any(axis=0)):
            hits = [at for at in own if keyword[at, node]]
            places = np.array(hits or [at for at in own if eligible[at, node]])
            places = places[np.argsort(-near.cosine[places, node], kind="stable")[:_CLAUSES_A_NODE]]
            clauses, cosines = [near.clauses[at] for at in places], near.cosine[places, node]
            candidates.append(Candidate(row, *named[node], text, clauses, cosines, bool(hits)))
    return candidates


def _nearest(near: Nearness, explained: np.ndarray) -> np.ndarray:
    """Each clause's few nearest reasons. A fragment has room for one, which a keyword takes."""
    fragment = _are_fragments(near.clauses)
    most = np.select([explained & fragment, explained | fragment], [0, 1], _NODES_A_CLAUSE)
    rank = (-near.cosine).argsort(axis=1, kind="stable").argsort(axis=1)
    floor = np.maximum(_LEAST_COSINE, near.cosine.max(axis=1, keepdims=True) - _COSINE_MARGIN)
    return (rank < most[:, None]) & (near.cosine > floor)


def _are_fragments(clauses: list[str]) -> np.ndarray:
    return np.array([len(clause.split()) <= _FRAGMENT_WORDS for clause in clauses], dtype=bool)


def _keyword_hits(clauses: list[str], nodes: list[Leaf]) -> np.ndarray:
    patterns = [keyword_pattern(node.keywords) for node in nodes]
    hits = [[bool(pattern.search(text)) for pattern in patterns] for text in map(fold, clauses)]
    return np.array(hits, dtype=bool).reshape(len(clauses), len(nodes))


def _mentioned(
    candidates: list[Candidate], classifier: Entailment, arbiter: Entailment | None
) -> list[Candidate]:
    """To a classifier "uncomfortable" does not mention comfort, so the objection is tried too."""
    nearness = _MENTION_COSINE_WEIGHT * np.array([c.cosines[0] for c in candidates], dtype=float)
    needed = _MENTION_THRESHOLD - nearness
    topics = [
        (_around(c.clauses[0], c.text), f"This text mentions {c.wording.topic}.")
        for c in candidates
    ]
    margin = _log_odds(classifier, topics) - needed
    found = margin > 0
    if arbiter:
        close = np.abs(margin) < _CLOSE_MENTION
        odds = _log_odds(arbiter, list(compress(topics, close)))
        found[close] = odds + nearness[close] > _ARBITER_THRESHOLD
    retry = np.flatnonzero(~found & (needed < _RETRY_WITHIN))
    objections = [(candidates[at].clauses[0], candidates[at].wording.blocks) for at in retry]
    found[retry] = _log_odds(classifier, objections) > needed[retry]
    return list(compress(candidates, found))


def _best_clauses(found: list[Candidate], classifier: Entailment) -> list[str]:
    """The nearest clause often shares only the reason's tone, so the classifier has a say."""
    pairs = [
        (clause, f"This is about {c.wording.topic}.")
        for c in found
        if len(c.clauses) > 1
        for clause in c.clauses
    ]
    odds = iter(_log_odds(classifier, pairs))
    best = []
    for c in found:
        about = [next(odds) for _ in c.clauses] if len(c.clauses) > 1 else [0.0]
        best.append(c.clauses[np.argmax(about + _CLAUSE_COSINE_WEIGHT * c.cosines)])
    return best


def _signs(
    found: list[Candidate], quotes: list[str], classifier: Entailment, arbiter: Entailment
) -> list[int]:
    """The clause decides, by the codebook's sides and by its tone; if unsure, its context helps."""
    fragment = _are_fragments(quotes)
    clauses = [(quote, c.wording) for quote, c in zip(quotes, found, strict=True)]
    bar = np.where(fragment, _FRAGMENT_BAR, _SENTENCE_BAR)
    leans = np.zeros((3, len(found)))
    leans[0] = _lean(clauses, _SIDES, classifier)
    leans[1] = _TONE_WEIGHT * _lean(clauses, _TONE, classifier)
    sure = np.where(fragment, _FRAGMENT_SURE, _SENTENCE_SURE)
    unsure = np.flatnonzero(np.abs(leans.sum(axis=0) - bar) < sure)
    contexts = [(_around(quotes[at], found[at].text), found[at].wording) for at in unsure]
    leans[2, unsure] = _CONTEXT_WEIGHT * _lean(contexts, _SIDES, arbiter)
    return np.where((leans.sum(axis=0) > bar) | (leans > 0).all(axis=0), 1, -1).tolist()


def _lean(
    premises: list[tuple[str, Leaf]], statements: tuple[str, str], classifier: Entailment
) -> np.ndarray:
    """How much more each premise entails the first statement than the second."""
    pairs = [
        (premise, statement.format(wording))
        for premise, wording in premises
        for statement in statements
    ]
    odds = _log_odds(classifier, pairs)
    return odds[0::2] - odds[1::2]


def _around(clause: str, text: str) -> str:
    """The clause among its neighbours: all of a short text, and whole words of a long one."""
    start = text.find(clause)
    low, high = start - _CONTEXT_CHARACTERS, start + len(clause) + _CONTEXT_CHARACTERS
    before, after = text[max(0, low) : start], text[start + len(clause) : high]
    before = before.partition(" ")[2] if low > 0 else before
    after = after.rpartition(" ")[0] if high < len(text) else after
    return before + clause + after


def _log_odds(classifier: Entailment, pairs: list[tuple[str, str]]) -> np.ndarray:
    return logit(classifier.score(pairs)[:, 0].astype(float).clip(1e-4, 1 - 1e-4))
