"""Chat with a transformers model in this process, many requests at a time."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from jinja2 import TemplateError

from reasonpath.errors import InputError
from reasonpath.models.chat import RawReply, Request, Tokens
from reasonpath.models.embedded import writers
from reasonpath.models.embedded.loading import Hardware, load
from reasonpath.models.embedded.rows import SHARED_FAMILIES, SeparateRows, SharedRows
from reasonpath.models.stored_chat import Deliver
from reasonpath.models.thinking import closing_mark
from reasonpath.models.usage import Account, Ledger

_MOST_ROWS = 72
_MEMORY_BYTES = 1_200_000_000  # for a batch's keys and values


@dataclass
class _Job:
    key: bytes
    prompt: list[int]
    writer: writers.Writer
    longest: int  # the prompt and the most that can be written
    written: int = 0


class EmbeddedChat:
    def __init__(
        self, name: str, ledger: Ledger, hardware: Hardware, batch_size: int | None
    ) -> None:
        self._model, self._tokenizer = load(name, "AutoModelForCausalLM", hardware, half=True)
        if not self._tokenizer.chat_template:
            raise InputError(f"{name} has no chat template. Choose an instruction-tuned model.")
        self._ledger = ledger
        self._config = self._model.config.get_text_config()
        shared = self._model.config.model_type in SHARED_FAMILIES
        self._most_rows = (batch_size or _MOST_ROWS) if shared else 1
        ends = np.ravel(self._model.generation_config.eos_token_id).tolist()
        self._ends = {*ends, self._tokenizer.eos_token_id}
        self._forms: dict[str, Any] = {}

    def run(self, requests: Mapping[bytes, Request], account: Account, deliver: Deliver) -> None:
        # Sorting brings shared prefixes together. Batches are stored whole and in this order, so
        # a resumed run forms the same ones, and its arithmetic rounds the same way.
        jobs = sorted(
            (self._job(*item) for item in requests.items()), key=lambda j: (j.prompt, j.key)
        )
        for batch in self._batches(jobs):
            if len(batch) <= self._ledger.calls_left:
                deliver(self._complete(batch, account))
                continue
            if not self._ledger.calls and self._ledger.calls_left:  # or no run would get further
                deliver(self._complete(batch[: int(self._ledger.calls_left)], account))
            raise self._ledger.call_cap()

    def _job(self, key: bytes, request: Request) -> _Job:
        rng = np.random.default_rng(list(key))
        schema = json.dumps(request.schema)
        if schema not in self._forms:
            self._forms[schema] = writers.form_fields(request.schema, self._tokenizer)
        system, room = request.system, request.max_tokens
        if request.choices:
            writer, room = writers.choice(request, self._tokenizer), 1
        elif fields := self._forms[schema]:
            writer = writers.form(request, fields, rng)
            room = sum(max(map(len, field)) for field in fields)
        else:
            writer = writers.prose(request, self._tokenizer, self._ends, rng)
            system += f"\n\nReply with JSON of this schema: {schema}" if request.schema else ""
        prompt = self._prompt(system.strip(), request.user)
        return _Job(key, prompt, writer, len(prompt) + room)

    def _prompt(self, system: str, user: str) -> list[int]:
        turns = [{"role": "system", "content": system}] if system else []
        try:
            text = self._tokenizer.apply_chat_template(
                [*turns, {"role": "user", "content": user}],
                add_generation_prompt=True,
                enable_thinking=False,
                tokenize=False,
            )
        except TemplateError:
            if not system:
                raise
            return self._prompt("", f"{system}\n\n{user}")  # Some templates have no system turn.
        if mark := closing_mark(text):  # Some always open the thinking.
            text += f"\n{mark}\n\n"
        return self._tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def _batches(self, jobs: list[_Job]) -> Iterator[list[_Job]]:
        batch: list[_Job] = []
        for job in jobs:
            if batch and not self._fits([*batch, job]):
                yield batch
                batch = []
            batch.append(job)
        yield batch

    def _fits(self, batch: list[_Job]) -> bool:
        if len(batch) > self._most_rows:
            return False
        config = self._config
        width = (
            getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        )
        numbers = 2 * config.num_hidden_layers * config.num_key_value_heads * width
        positions = len(batch) * max(job.longest for job in batch)
        return positions * numbers * self._model.dtype.itemsize <= _MEMORY_BYTES

    def _complete(self, batch: list[_Job], account: Account) -> dict[bytes, RawReply]:
        context = getattr(self._config, "max_position_embeddings", None) or float("inf")
        too_long = RawReply("error", body=f"the request exceeds the model's {context} tokens")
        fitting = [job for job in batch if job.longest <= context]
        replies = dict.fromkeys((job.key for job in batch), too_long) | self._write(fitting)
        for reply in replies.values():
            self._ledger.count(account, reply.tokens)
        return replies

    @torch.inference_mode()
    def _write(self, jobs: list[_Job]) -> dict[bytes, RawReply]:
        rows: SharedRows | SeparateRows = SeparateRows(self._model)
        if len(jobs) > 1:
            rows = SharedRows(self._model, len(jobs), max(job.longest for job in jobs))
        replies = {}
        logits: dict[int, Any] = dict.fromkeys(range(len(jobs)))
        while logits:
            tokens = {}
            for row, scores in logits.items():
                job = jobs[row]
                try:
                    new = job.writer.send(scores)
                except StopIteration as finished:
                    used = Tokens(len(job.prompt), job.written + 1)
                    replies[job.key] = replace(finished.value, tokens=used)
                else:
                    tokens[row] = job.prompt + new if scores is None else new
                    job.written += len(new)
            logits = rows.feed(tokens) if tokens else {}
        return replies
