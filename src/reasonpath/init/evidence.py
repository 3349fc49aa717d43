"""Whether the rest of an export shows which end of a bare scale is the best."""

import math

import pandas as pd

_PRAISE = (
    r"\b(?:love[sd]?|lovely|like[sd]?|great|good|nice|excellent|delicious|pleasant|best|perfect"
    r"|enjoy\w*|amazing|tasty|appealing|useful|yes|favou?rite)\b"
)
_BLAME = (
    r"\b(?:hate[sd]?|dislike[sd]?|bad|awful|terrible|worst|poor|too|not|no|never|expensive|boring"
    r"|unpleasant|gross|disgusting|useless)\b|n['’]t\b"
)
_BEYOND_CHANCE = 3  # standard errors


def tone(texts: pd.Series) -> pd.Series:
    """-1 for a text with a common English word of blame, or else 1 with one of praise, or 0."""
    texts = texts.str.lower()
    return texts.str.contains(_PRAISE).astype(float).mask(texts.str.contains(_BLAME), -1.0)


def runs_with(numbers: pd.Series, approval: pd.Series) -> int:
    """1 if higher numbers go with approval, -1 if lower ones do, 0 if chance could explain it."""
    pairs = pd.DataFrame({"number": numbers, "approval": approval}).dropna()
    if len(pairs) < 10 or pairs.nunique().min() < 2:
        return 0
    score = pairs["number"].corr(pairs["approval"]) * math.sqrt(len(pairs) - 1)
    return int(score > _BEYOND_CHANCE) - int(score < -_BEYOND_CHANCE)
