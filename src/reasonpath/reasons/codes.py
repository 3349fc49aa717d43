"""What a coder found in one text, and how that becomes one sign per reason."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from reasonpath.columns import BLANK, OK, with_role
from reasonpath.reasons.codebook import Codebook, reason_of


class Passage(NamedTuple):
    """A distinct text to code. The concept is empty for coders that do not read it."""

    text: str
    concept: str = ""
    respondents: tuple[str, ...] = ()
    side: int = 0  # 1 under "likes", -1 under "dislikes"


class Mention(NamedTuple):
    node: str
    sign: int
    words: str
    sure: bool = True  # of the sign


@dataclass(frozen=True)
class Codes:
    mentions: tuple[Mention, ...] = ()
    status: str = OK
    warnings: tuple[str, ...] = ()
    verified_for: tuple[str, ...] = ()

    @property
    def signs(self) -> dict[str, int]:
        """The active reasons. Mentions are counted, and a tie goes to the objection."""
        totals: dict[str, int] = {}
        for mention in self.mentions:
            reason = reason_of(mention.node)
            totals[reason] = totals.get(reason, 0) + mention.sign
        return {reason: 1 if total > 0 else -1 for reason, total in totals.items()}

    @property
    def evidence(self) -> dict[str, str | None]:
        """For each active reason, the words on the side that won; None if its sign is a guess."""
        return {reason: self._words(reason, sign) for reason, sign in self.signs.items()}

    def _words(self, reason: str, sign: int) -> str | None:
        own = [m for m in self.mentions if reason_of(m.node) == reason and m.sign == sign]
        sure = [mention.words for mention in own if mention.sure]
        return " … ".join(dict.fromkeys(filter(None, sure))) if sure else None


def sign_matrix(codings: Sequence[Codes], codebook: Codebook) -> np.ndarray:
    """A row per coding and a column per reason; NaN where the coding failed."""
    position = {name: index for index, name in enumerate(codebook.names)}
    states = np.zeros((len(codings), len(position)))
    for row, coding in zip(states, codings, strict=True):
        if coding.status not in (OK, BLANK):
            row[:] = np.nan
        for reason, sign in coding.signs.items():
            row[position[reason]] = sign
    return states


def to_table(codings: Sequence[Codes], codebook: Codebook) -> pd.DataFrame:
    """One row per coding: status, evidence, warnings, verified_for and Z:*."""
    notes = {
        "status": [coding.status for coding in codings],
        "evidence": [json.dumps(coding.evidence, ensure_ascii=False) for coding in codings],
        "warnings": ["; ".join(coding.warnings) for coding in codings],
        "verified_for": [", ".join(coding.verified_for) for coding in codings],
    }
    signs = pd.DataFrame(sign_matrix(codings, codebook), columns=with_role("Z", codebook.names))
    return pd.DataFrame(notes, dtype="str").join(signs)
