"""The calls that make up OpenAI's Batch API: upload, create, wait, download and delete."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Final, TypeVar

import openai
from openai.types import Batch

from reasonpath.errors import RunStopped
from reasonpath.models.endpoint.faults import Fault
from reasonpath.models.endpoint.transport import Transport

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

PATH: Final = "/v1/chat/completions"
FIRST_POLL, LONGEST_POLL = 1.0, 60.0
_TRANSFER_SECONDS = 1800
_ENDED = ("completed", "failed", "expired", "cancelled")
_NO_BATCH_API = "it has no Batch API. Run without --batch"


class Rejected(RunStopped):
    """The endpoint has said no, so the call has had no effect."""


class BatchApi:
    """For use inside `Transport.run`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def upload(self, lines: list[bytes]) -> str:
        file = ("requests.jsonl", b"".join(lines))
        made = await self._call(
            lambda client: client.files.create(file=file, purpose="batch"),
            _NO_BATCH_API,
            _TRANSFER_SECONDS,
        )
        return made.id

    async def start(self, file: str) -> str:
        """The answer to an earlier try may have been lost, and a second batch would be paid for."""

        async def find_or_create(client: openai.AsyncOpenAI) -> Batch:
            recent = (await client.batches.list(limit=100)).data
            found = next((batch for batch in recent if batch.input_file_id == file), None)
            return found or await client.batches.create(
                input_file_id=file, endpoint=PATH, completion_window="24h"
            )

        return (await self._call(find_or_create, _NO_BATCH_API)).id

    async def wait(self, batch: str) -> Batch:
        unknown = f"it does not know {batch}. Use the key that submitted it, or run without --batch"
        pause, reported = FIRST_POLL, ""
        while True:
            state = await self._call(lambda client: client.batches.retrieve(batch), unknown)
            if state.status in _ENDED:
                return state
            if (report := _report(state)) != reported:
                logger.info("%s", reported := report)
            await asyncio.sleep(pause)
            pause = min(LONGEST_POLL, pause * 1.5)

    async def results(self, batch: Batch) -> dict[str, dict[str, Any]]:
        """Each line of the output and of the errors, by its custom_id."""
        found = {}
        for file in filter(None, [batch.output_file_id, batch.error_file_id]):
            for line in (await self._download(file)).splitlines():
                try:
                    result = json.loads(line)
                    found[result["custom_id"]] = result
                except (ValueError, KeyError, TypeError):
                    logger.warning("%s has a line that cannot be read.", batch.id)
        return found

    async def delete(self, *files: str | None) -> None:
        """The provider would otherwise keep the survey's text."""
        for file in filter(None, files):
            try:
                with self._transport.connection.faults():
                    await self._transport.client.files.delete(file, timeout=self._seconds)
            except Fault as fault:
                logger.warning("Delete %s at the endpoint yourself (%s).", file, fault.message)

    async def _download(self, file: str) -> bytes:
        async def content(client: openai.AsyncOpenAI) -> bytes:
            try:
                return (await client.files.content(file)).content
            except openai.NotFoundError:
                logger.warning("The endpoint no longer has %s: its requests go again.", file)
                return b""

        return await self._call(content, _NO_BATCH_API, _TRANSFER_SECONDS)

    @property
    def _seconds(self) -> float:
        return self._transport.block.timeout

    async def _call(
        self,
        call: Callable[[openai.AsyncOpenAI], Awaitable[Result]],
        if_unknown: str,
        seconds: float | None = None,
    ) -> Result:
        client = self._transport.client.with_options(timeout=seconds or self._seconds)

        async def attempt() -> Result:
            with self._transport.connection.faults():
                try:
                    result = await call(client)
                except openai.NotFoundError:
                    raise Rejected(self._transport.stop(if_unknown)) from None
            if isinstance(result, str):
                raise Fault("transient", "the answer is not the API's JSON")
            return result

        try:
            return await self._transport.persist(attempt)
        except Fault as fault:
            stop = self._transport.stop(f"a call to its Batch API failed ({fault.message})")
            raise (stop if fault.kind == "transient" else Rejected(stop)) from None


def _report(batch: Batch) -> str:
    counts = batch.request_counts
    done = f", {counts.completed + counts.failed:,} of {counts.total:,} done" if counts else ""
    return f"{batch.id}: {batch.status.replace('_', ' ')}{done}"
