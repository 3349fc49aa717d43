"""Embeddings and entailment scores, each distinct input computed once and stored."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from reasonpath.errors import InputError
from reasonpath.models.chat import Tokens
from reasonpath.models.settings import RoleSettings
from reasonpath.models.store import Encoding, key_of
from reasonpath.models.stored_chat import Run
from reasonpath.models.usage import Account, text_tokens
from reasonpath.progress import progress

Input = tuple[str, ...]  # a text, or a premise and a hypothesis
Deliver = Callable[[Sequence[Input], np.ndarray, Sequence[int]], None]

ENDPOINT_BATCH = 64


class EncoderBackend(Protocol):
    def run(self, inputs: Sequence[Input], account: Account, deliver: Deliver) -> None:
        """Hand each batch of inputs to `deliver`, with its vectors and token counts."""


class StoredEncoder:
    """An `Embedder` or an `Entailment`, as its role says."""

    def __init__(
        self, run: Run, role: str, block: RoleSettings, backend: Callable[[], EncoderBackend]
    ) -> None:
        self.name = str(block.model)
        self._run, self._role, self._block, self._backend = run, role, block, backend

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._encode([(str(text),) for text in texts], "embeddings")

    def score(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        inputs = [(str(premise), str(hypothesis)) for premise, hypothesis in pairs]
        return self._encode(inputs, "entailment")

    def lacks(self, items: Sequence[str | tuple[str, str]]) -> bool:
        keys = self._keys([(item,) if isinstance(item, str) else item for item in items])
        return len(self._run.store.encodings(list(keys.values()))) < len(keys)

    def _keys(self, inputs: Sequence[Input]) -> dict[Input, bytes]:
        source = (self._role, self._block.backend, self.name, *self._block.identity)
        plain = {item: key_of(*source, *item) for item in dict.fromkeys(inputs)}
        places = self._run.store.places("encodings", list(plain.values()), self._block.revision)
        return {item: places[key] for item, key in plain.items()}

    def _encode(self, inputs: Sequence[Input], label: str) -> np.ndarray:
        if not inputs:
            return np.zeros((0, self._width()), dtype=np.float32)
        account = self._run.ledger.account(self._role, label, self._block)
        keys = self._keys(inputs)
        found = self._run.store.encodings(list(keys.values()))
        account.reused += len(found)
        missing = {item: key for item, key in keys.items() if key not in found}
        if missing:
            found |= (self._plan if self._run.dry else self._compute)(missing, account, label)
        account.replies += len(found)
        account.total += Tokens(sum(tokens for _, tokens in found.values()))
        if len({len(vector) for vector, _ in found.values()}) > 1:
            raise InputError(
                f"{self._run.store.path} holds vectors of another length under the name "
                f"{self.name}. Give the new model a new name, or choose another output folder."
            )
        return np.stack([found[keys[item]][0] for item in inputs])

    def _compute(
        self, keys: Mapping[Input, bytes], account: Account, label: str
    ) -> dict[bytes, Encoding]:
        computed: dict[bytes, Encoding] = {}
        with progress(len(keys), label) as bar:

            def deliver(batch: Sequence[Input], vectors: np.ndarray, tokens: Sequence[int]) -> None:
                rows = {
                    keys[item]: (item, (vector, int(count)))
                    for item, vector, count in zip(batch, vectors, tokens, strict=True)
                }
                self._run.store.add_encodings(self.name, rows)
                computed.update({key: encoding for key, (_, encoding) in rows.items()})
                bar.update(len(batch))

            self._backend().run(list(keys), account, deliver)
        return computed

    def _plan(
        self, keys: Mapping[Input, bytes], account: Account, label: str
    ) -> dict[bytes, Encoding]:
        """Tally the calls, and stand in with a vector that reads as neutral."""
        new = [item[0] for item, key in keys.items() if key not in self._run.asked]
        self._run.asked.update(keys.values())
        if not self._block.embedded:
            for start in range(0, len(new), ENDPOINT_BATCH):
                low, high = text_tokens(" ".join(new[start : start + ENDPOINT_BATCH]))
                account.plan(Tokens(low), Tokens(high))
        neutral = np.eye(1, self._width(), k=1, dtype=np.float32)[0]
        return dict.fromkeys(keys.values(), (neutral, 0))

    def _width(self) -> int:
        known = self._role != "entailment" and self._run.store.path.exists()
        return (self._run.store.width(self.name) if known else None) or 3
