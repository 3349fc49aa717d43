"""Embeddings and entailment scores from a transformers encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from reasonpath.errors import InputError
from reasonpath.models.embedded.loading import Hardware, exclusive, load, model_file
from reasonpath.models.stored_encoders import Deliver, Input
from reasonpath.models.usage import Account
from reasonpath.parallel import parallel_stream

_INPUTS_A_TASK = 512
_TOKENS_A_BATCH = 1024
_LONGEST = 512
_LABELS = (("entail",), ("neutral", "not", "non"), ("contradict",))
_POOLING = {"mean": "mean_tokens", "cls": "cls_token", "lasttoken": "lasttoken"}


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
        embedding = self.role != "entailment"
        auto_class = "AutoModel" if embedding else "AutoModelForSequenceClassification"
        # Similarity ratings rest on small differences between cosines: keep 32 bits for them.
        model, tokenizer = load(self.name, auto_class, self.hardware, half=self.role != "embedder")
        longest = _sentence_setup(self.name)[1] if embedding else _LONGEST
        with exclusive:
            tokens = tokenizer(
                *map(list, zip(*inputs, strict=True)),
                truncation=True,
                max_length=min(longest, tokenizer.model_max_length),
            )
        lengths = [len(ids) for ids in tokens["input_ids"]]
        batches = list(_batches(lengths, self.batch_size or len(inputs)))
        vectors = np.concatenate([self._forward(model, tokens, rows) for rows in batches])
        return vectors[np.argsort(np.concatenate(batches))], lengths

    def _forward(self, model: Any, tokens: Any, rows: list[int]) -> np.ndarray:
        import torch

        batch = {
            name: torch.tensor([values[row] for row in rows], device=model.device)
            for name, values in tokens.items()
        }
        with torch.inference_mode():
            output = model(**batch)
        if self.role == "entailment":
            shares = output.logits.float().softmax(-1).cpu().numpy()
            return shares @ _label_columns(self.name, model.config.id2label)
        states = output.last_hidden_state.float()
        pooling = _sentence_setup(self.name)[0]
        pooled = states.mean(1) if pooling == "mean" else states[:, 0 if pooling == "cls" else -1]
        return torch.nn.functional.normalize(pooled, dim=-1).cpu().numpy()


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


@cache
def _sentence_setup(name: str) -> tuple[str, int]:
    """The pooling and the longest input that the model's authors published; else mean, 512."""
    modules = {m["type"].split(".")[-1]: m["path"] for m in model_file(name, "modules.json") or []}
    longest = (model_file(name, "sentence_bert_config.json") or {}).get("max_seq_length")
    modes = ["mean"]
    if "Pooling" in modules:
        modes = _pooling_modes(model_file(name, f"{modules['Pooling']}/config.json") or {})
    if len(modes) != 1 or modules.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise InputError(
            f"The embedder {name} needs more than mean, CLS or last-token pooling. Choose "
            "another, or serve it behind an endpoint (models.embedder.base_url)."
        )
    return modes[0], longest or _LONGEST


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    return [
        mode
        for mode, flag in _POOLING.items()
        if config.get(f"pooling_mode_{flag}") or config.get("pooling_mode") in (mode, [mode])
    ]
