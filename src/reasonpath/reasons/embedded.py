"""The zero-shot coder: an embedder proposes reasons, and a classifier decides.

Close calls go to an arbiter, a classifier too slow to read everything. The weights and thresholds
were chosen on CEBaB's training split. Scores are log odds.
"""

from collections.abc import Container, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from reasonpath.models.chat import Embedder, Entailment
from reasonpath.reasons.codebook import Codebook, Leaf, reason_of
from reasonpath.reasons.codes import Codes, Mention
from reasonpath.reasons.lexical import fold, keyword_pattern
from reasonpath.reasons.similarity import Nearness, measure_nearness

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
_QUOTABLE = 2.0  # how far a sign must be from doubt for its words to be shown as evidence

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


class Judges(NamedTuple):
    embedder: Embedder
    classifier: Entailment
    arbiter: Entailment | None


class Quoted(NamedTuple):
    """A reason that a text gives, and the clause that gives it."""

    node: str
    wording: Leaf
    text: str
    clause: str


def code_by_entailment(
    texts: Sequence[str],
    codebook: Codebook,
    judges: Judges,
    wanted: Sequence[Container[str]] | None = None,
) -> list[Codes]:
    """`wanted` names, for each text, the only reasons to look for."""
    near = measure_nearness(texts, list(codebook.nodes.values()), judges.embedder)
    proposed = _propose(texts, codebook.nodes, near)
    if wanted is not None:
        proposed = [c for c in proposed if reason_of(c.node) in wanted[c.row]]
    found = [candidate for candidate in proposed if candidate.keyword]
    found += _mentioned([c for c in proposed if not c.keyword], judges.classifier, judges.arbiter)
    clauses = _best_clauses(found, judges.classifier)
    quoted = [Quoted(c.node, c.wording, c.text, q) for c, q in zip(found, clauses, strict=True)]
    mentions: list[list[Mention]] = [[] for _ in texts]
    for candidate, mention in zip(found, with_signs(quoted, judges), strict=True):
        mentions[candidate.row].append(mention)
    return [Codes(tuple(own)) for own in mentions]


def _propose(texts: Sequence[str], nodes: dict[str, Leaf], near: Nearness) -> list[Candidate]:
    named = list(nodes.items())
    keyword = keyword_hits(near.clauses, list(nodes.values()))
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


def keyword_hits(clauses: list[str], nodes: list[Leaf]) -> np.ndarray:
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


def with_signs(found: list[Quoted], judges: Judges) -> list[Mention]:
    """The clause decides, by the codebook's sides and by its tone; if unsure, its context helps."""
    fragment = _are_fragments([one.clause for one in found])
    clauses = [(one.clause, one.wording) for one in found]
    bar = np.where(fragment, _FRAGMENT_BAR, _SENTENCE_BAR)
    leans = np.zeros((3, len(found)))
    leans[0] = _lean(clauses, _SIDES, judges.classifier)
    leans[1] = _TONE_WEIGHT * _lean(clauses, _TONE, judges.classifier)
    enough = np.where(fragment, _FRAGMENT_SURE, _SENTENCE_SURE)
    unsure = np.flatnonzero(np.abs(leans.sum(axis=0) - bar) < enough)
    contexts = [(_around(found[at].clause, found[at].text), found[at].wording) for at in unsure]
    arbiter = judges.arbiter or judges.classifier
    leans[2, unsure] = _CONTEXT_WEIGHT * _lean(contexts, _SIDES, arbiter)
    total = leans.sum(axis=0)
    signs = np.where((total > bar) | (leans > 0).all(axis=0), 1, -1)
    sure = np.where(signs > 0, total > bar + _QUOTABLE, total < -_QUOTABLE)
    return [
        Mention(one.node, sign, one.clause, known)
        for one, sign, known in zip(found, signs.tolist(), sure.tolist(), strict=True)
    ]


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
