"""The models that the embedded coder runs, by language and by the terms of their use."""

import re
from typing import Literal, NamedTuple

from reasonpath.models.settings import DEFAULT_MULTILINGUAL_EMBEDDER

ModelSet = Literal["standard", "commercial"]


class CoderModels(NamedTuple):
    embedder: str
    classifier: str
    arbiter: str | None
    learner: str  # the small embedder that a trained coder reads with


ENGLISH = CoderModels(
    "sentence-transformers/all-mpnet-base-v2",
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "sentence-transformers/all-MiniLM-L6-v2",
)
MULTILINGUAL = CoderModels(
    DEFAULT_MULTILINGUAL_EMBEDDER,
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    None,
    DEFAULT_MULTILINGUAL_EMBEDDER,
)
# Their author trained these without data that has non-commercial terms.
_COMMERCIAL = {
    ENGLISH: "MoritzLaurer/deberta-v3-base-zeroshot-v2.0-c",
    MULTILINGUAL: "MoritzLaurer/bge-m3-zeroshot-v2.0-c",
}


def models_for(
    language: str, classifier: str | None = None, model_set: ModelSet = "standard"
) -> CoderModels:
    """The run's own embedder is not used: the thresholds on cosines hold for these alone."""
    names = ENGLISH if re.split("[-_]", language.lower())[0] == "en" else MULTILINGUAL
    chosen = classifier or (_COMMERCIAL[names] if model_set == "commercial" else None)
    return names._replace(classifier=chosen, arbiter=None) if chosen else names
