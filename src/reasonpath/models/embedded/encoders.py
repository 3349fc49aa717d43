"""Embeddings and entailment scores from an encoder on this machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reasonpath.errors import InputError
from reasonpath.models.embedded.loading import CLASSIFIER, EMBEDDER, Hardware, exclusive, load
from reasonpath.models.stored_encoders import Deliver, Input
from reasonpath.models.usage import Account
from reasonpath.parallel import parallel_stream

_INPUTS_A_TASK = 512
_TOKENS_A_BATCH = 1024
_LONGEST = 512
_LABELS = (("entail",), ("neutral", "not", "non"), ("contradict",))


@dataclass(frozen=True)
class EmbeddedEncoder:
    """Holds names only, so that it can travel to a cluster's workers."""

    role: str
    name: str
    hardware: Hardware
    batch_size: int | None = None

    def run(self, inputs: Sequence[Input], account: Account, deliver: Deliver) -> None:
        # Tasks are stored whole and in this order, so a resumed run forms the same batches.
        ordered = sorted(inputs, key=lambda item: (sum(map(len, item)), item))
        tasks = [ordered[i : i + _INPUTS_A_TASK] for i in range(0, len(ordered), _INPUTS_A_TASK)]
        for task, (vectors, tokens) in zip(tasks, parallel_stream(self.encode, tasks), strict=True):
            account.add_local(len(task), sum(tokens))
            deliver(task, vectors, tokens)

    def encode(self, inputs: Sequence[Input]) -> tuple[np.ndarray, list[int]]:
        entailing = self.role == "entailment"
        kind = CLASSIFIER if entailing else EMBEDDER
        # Similarity ratings rest on small differences between cosines: keep 32 bits for them.
        model, tokenizer = load(self.name, kind, self.hardware, half=self.role != "embedder")
        longest = min(_LONGEST, tokenizer.model_max_length) if entailing else model.max_seq_length
        with exclusive:
            columns = map(list, zip(*inputs, strict=True))
            tokens = tokenizer(*columns, truncation=True, max_length=longest)
        lengths = [len(ids) for ids in tokens["input_ids"]]
        batches = list(_batches(lengths, self.batch_size or len(inputs)))
        if entailing:
            parts = [self._entail(model, tokens, rows) for rows in batches]
        else:
            parts = [_embed(model, [inputs[row][0] for row in rows]) for rows in batches]
        return np.concatenate(parts)[np.argsort(np.concatenate(batches))], lengths

    def _entail(self, model: Any, tokens: Any, rows: list[int]) -> np.ndarray:
        import torch

        batch = {
            name: torch.tensor([values[row] for row in rows], device=model.device)
            for name, values in tokens.items()
        }
        with torch.inference_mode():
            shares = model(**batch).logits.float().softmax(-1).cpu().numpy()
        return shares @ _label_columns(self.name, model.config.id2label)


def _embed(model: Any, texts: list[str]) -> np.ndarray:
    with exclusive:
        vectors = model.encode(texts, prompt="", batch_size=len(texts), show_progress_bar=False)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _batches(lengths: Sequence[int], most: int) -> Iterator[list[int]]:
    """Rows of one length go together, so that nothing is padded."""
    by_length: dict[int, list[int]] = {}
    for row, length in enumerate(lengths):
        by_length.setdefault(length, []).append(row)
    for length, rows in sorted(by_length.items()):
        size = max(1, min(most, _TOKENS_A_BATCH // max(1, length)))
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _label_columns(name: str, labels: dict[int, str]) -> np.ndarray:
    """From the model's labels to ours. A zero-shot model's "not entailment" counts as neutral."""
    own = [labels[index].lower() for index in range(len(labels))]
    columns = np.array([[label.startswith(starts) for starts in _LABELS] for label in own])
    if not (columns.any(axis=1).all() and columns[:, 0].any()):
        raise InputError(
            f"{name} has the labels {', '.join(own)}. Name a model whose labels are entailment, "
            "neutral and contradiction, or entailment and not_entailment."
        )
    return columns
