"""The machine's part in a review: it chooses the next text, and suggests its codes."""

from collections.abc import Container, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reasonpath.models.chat import Embedder
from reasonpath.reasons.choosing import most_instructive
from reasonpath.reasons.extract import extract, lessons_of, teach
from reasonpath.reasons.job import Job
from reasonpath.reasons.learner import study
from reasonpath.reasons.lexical import fold
from reasonpath.reasons.reading import Reading, read
from reasonpath.reasons.teaching import FEWEST_LESSONS
from reasonpath.reasons.trained import TrainedCoder

_LEAST_STEP = 10  # new codes between two trainings; a tenth of all, once that is more


class Tutor:
    """`pool` holds the items that may be taught, in a random order. No call is ever paid for."""

    def __init__(
        self, pool: pd.DataFrame, job: Job, with_models: bool, rng: np.random.Generator
    ) -> None:
        self._pool, self._job, self._rng = pool, job, rng
        self._coder = "embedded" if with_models else "lexical"
        self._embedder: Embedder = job.small_embedder if with_models else _Letters()
        self._order, self._retrain_at = pool.index, FEWEST_LESSONS
        self.trained: TrainedCoder | None = None

    def next_item(self, labels: pd.DataFrame, done: Container[str]) -> int | None:
        if len(labels) >= self._retrain_at and len(self._pool):
            self._learn(labels, done)
        return next((at for at in self._order if self._pool["text"][at] not in done), None)

    def suggest(self, item: pd.DataFrame) -> dict[str, int]:
        job = self._job
        coded = extract(
            item, job.codebook, job.design, self._coder, job.models, job.settings, self.trained
        )
        return {name: int(coded[f"Z:{name}"].iloc[0]) for name in job.codebook.names}

    def _learn(self, labels: pd.DataFrame, done: Container[str]) -> None:
        job, step = self._job, max(_LEAST_STEP, len(labels) // 10)
        lessons, self._retrain_at = lessons_of(labels, job.codebook, job.design), len(labels) + step
        left = np.flatnonzero([text not in done for text in self._pool["text"]])
        if len(lessons.texts) < FEWEST_LESSONS or not len(left):
            return
        self.trained = teach(labels.head(0), labels, self._coder, job, self._rng)
        learner = study(lessons, job.codebook, self._embedder, self._rng).learner()
        best = left[most_instructive(self._reading.take(left), learner, step)]
        self._order = self._pool.index[best].append(self._pool.index)

    @cached_property
    def _reading(self) -> Reading:
        return read(self._pool["text"].tolist(), self._job.codebook, self._embedder)


class _Letters:
    """An embedder with no model: texts are near if they share letter groups."""

    name = "letter groups"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        from sklearn.feature_extraction.text import HashingVectorizer

        grams = HashingVectorizer(
            analyzer="char_wb", ngram_range=(2, 4), n_features=512, preprocessor=fold
        )
        return grams.transform(texts).toarray().astype(np.float32)

    def lacks(self, items: Sequence[str]) -> bool:
        return False
