"""Knowing a person's words again, whatever their case, spacing and punctuation."""

import re
from collections.abc import Iterable, Iterator

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
# In bytes, so that a few Chinese characters weigh as much as several English words.
_PASSAGE = 32
_ANSWER = 24
_ANSWER_WITH_A_RARE_WORD = 12
_RARE_WORD = 6


class Words:
    """What the person wrote and nobody else did. "Too expensive" is no trace of anyone."""

    def __init__(self, theirs: Iterable[str], others: Iterable[str]) -> None:
        common = "\n".join(map(plain, set(others)))
        answers = {answer for answer in map(plain, theirs) if answer not in common}
        self._passages = {run for one in answers for run in _runs(one) if run not in common}
        self._answers = {answer for answer in answers if _stands_out(answer, common)}

    def __bool__(self) -> bool:
        return bool(self._passages or self._answers)

    def surely_in(self, text: str) -> bool:
        """Whether it holds a passage too long to be there by chance."""
        return _holds(text, self._passages)

    def found_in(self, text: str) -> bool:
        return _holds(text, self._passages | self._answers)


def plain(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _size(words: str) -> int:
    return len(words.strip().encode())


def _runs(answer: str) -> Iterator[str]:
    """From each word on, the shortest run of words that makes a passage."""
    words = answer.split()
    for start in range(len(words)):
        runs = (" ".join(words[start:end]) for end in range(start + 1, len(words) + 1))
        if run := next((run for run in runs if _size(run) >= _PASSAGE), None):
            yield f" {run} "


def _stands_out(answer: str, common: str) -> bool:
    rare = any(len(word) >= _RARE_WORD and f" {word} " not in common for word in answer.split())
    return _size(answer) >= (_ANSWER_WITH_A_RARE_WORD if rare else _ANSWER)


def _holds(text: str, phrases: set[str]) -> bool:
    folded = text.casefold()
    present = {word for word in {w for one in phrases for w in one.split()} if word in folded}
    likely = [phrase for phrase in phrases if present.issuperset(phrase.split())]
    if not likely:
        return False
    # A database runs its fields together, so the first and last words may have no edge.
    whole = plain(text)
    return any(phrase.strip() in whole for phrase in likely)
