"""Embeddings from an endpoint."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reasonpath.models.chat import Tokens
from reasonpath.models.endpoint.faults import Fault
from reasonpath.models.endpoint.transport import Transport
from reasonpath.models.stored_encoders import ENDPOINT_BATCH, Deliver, Input
from reasonpath.models.usage import Account, text_tokens


class EndpointEmbedder:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def run(self, inputs: Sequence[Input], account: Account, deliver: Deliver) -> None:
        async def work(batch: Sequence[Input]) -> None:
            try:
                deliver(batch, *await self._embed([item[0] for item in batch], account))
            except Fault as fault:
                # No vector can stand for a failure, so one failed batch stops the run.
                raise self._transport.stop(f"embedding failed ({fault.message})") from None

        batches = [inputs[i : i + ENDPOINT_BATCH] for i in range(0, len(inputs), ENDPOINT_BATCH)]
        self._transport.run(batches, work, lambda: self._embed(["OK"], account))

    async def _embed(self, texts: list[str], account: Account) -> tuple[np.ndarray, list[int]]:
        # The API refuses an empty string.
        block = self._transport.block
        body = {"model": block.model, "input": [text or " " for text in texts], **block.extra_body}
        worst = Tokens(sum(text_tokens(text)[1] + 2 for text in texts))

        async def attempt() -> tuple[np.ndarray, list[int]]:
            response, spent = await self._transport.post(
                "/embeddings", body, "data", worst, account
            )
            share, extra = divmod(spent.input, len(texts))
            tokens = [share + (row < extra) for row in range(len(texts))]
            return _unit_vectors(response["data"], len(texts)), tokens

        return await self._transport.persist(attempt)


def _unit_vectors(data: list[Any], count: int) -> np.ndarray:
    try:
        by_index = {row.get("index", place): row["embedding"] for place, row in enumerate(data)}
        vectors = np.array([by_index[index] for index in range(count)], dtype=np.float32)
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Fault("transient", "the answer does not hold one vector for each text") from None
    if not (np.isfinite(norms).all() and norms.all()):
        raise Fault("transient", "the answer holds a vector that is zero or not finite")
    return vectors / norms
