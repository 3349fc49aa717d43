"""Chat completions through OpenAI's Batch API: half the price, and up to a day's wait."""

import json
import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from openai.types import Batch

from reasonpath.models.chat import RawReply, Request, Tokens
from reasonpath.models.endpoint.batch_api import PATH, BatchApi, Rejected
from reasonpath.models.endpoint.calls import Call
from reasonpath.models.endpoint.completions import EndpointChat
from reasonpath.models.endpoint.faults import Fault, http_fault
from reasonpath.models.endpoint.jobs import Job, Jobs
from reasonpath.models.endpoint.transport import Transport, tokens_spent
from reasonpath.models.failing import FAILURES_BEFORE_TRIAL, TRIAL_SIZE, spread
from reasonpath.models.store import BATCH_MARK
from reasonpath.models.stored_chat import Deliver, Run
from reasonpath.models.usage import Account, Hold

logger = logging.getLogger(__name__)

MOST_REQUESTS, MOST_BYTES = 50_000, 190_000_000  # OpenAI's limits for one batch
_QUEUE_FULL = "token_limit_exceeded"


@dataclass
class _Work:
    account: Account
    deliver: Deliver
    waiting: dict[bytes, Call]
    holds: dict[bytes, Hold] = field(default_factory=dict)
    tries: Counter[bytes] = field(default_factory=Counter)


class BatchChat:
    def __init__(self, transport: Transport, run: Run) -> None:
        self._transport, self._ledger = transport, run.ledger
        self._live, self._api = EndpointChat(transport), BatchApi(transport)
        self._jobs = Jobs(run.store)
        self._most = MOST_REQUESTS

    def run(self, requests: Mapping[bytes, Request], account: Account, deliver: Deliver) -> None:
        """A few requests go at once: they show a bad key or parameter, and the true cost."""
        earlier = self._jobs.holding(requests, self._transport.block)
        submitted = {key for job in earlier for key in job.calls}
        new = {key: request for key, request in requests.items() if key not in submitted}
        first = new if len(new) <= TRIAL_SIZE else spread(new, FAILURES_BEFORE_TRIAL)
        if first:
            self._live.run(first, account, deliver)
        rest = {key: self._live.dialect.call(new[key]) for key in new if key not in first}
        if earlier or rest:
            self._transport.run([_Work(account, deliver, rest)], lambda w: self._work(w, earlier))

    async def _work(self, work: _Work, earlier: list[Job]) -> None:
        for job in earlier:
            await self._finish(job, work)
        while work.waiting:
            calls, lines = self._take(work)
            job = Job(calls, await self._api.upload(lines))
            self._jobs.save(job)
            await self._finish(job, work)

    def _take(self, work: _Work) -> tuple[dict[bytes, Call], list[bytes]]:
        """As many of the waiting calls as the caps and the API's limits allow."""
        calls: dict[bytes, Call] = {}
        lines, size = [], 0
        for key, call in list(work.waiting.items())[: self._most]:
            line = {"custom_id": key.hex(), "method": "POST", "url": PATH, "body": call.body()}
            encoded = f"{json.dumps(line)}\n".encode()
            size += len(encoded)
            if calls and (size > MOST_BYTES or self._ledger.calls_left < 1):
                break
            if not (hold := self._ledger.begin(work.account, call.worst.batched())):
                break
            work.holds[key], calls[key] = hold, work.waiting.pop(key)
            lines.append(encoded)
        return calls, lines

    async def _finish(self, job: Job, work: _Work) -> None:
        job.batch = job.batch or await self._start(job)
        self._jobs.save(job)
        logger.warning(
            "Waiting for %s, of %d requests, which can take a day. You can stop this run: the "
            "same command collects the batch.",
            *(job.batch, len(job.calls)),
        )
        batch = await self._api.wait(job.batch)
        replies, fatal = self._settle(job, batch, await self._api.results(batch), work)
        if replies:
            work.deliver(replies)
        self._jobs.remove(job)
        await self._api.delete(job.file, batch.output_file_id, batch.error_file_id)
        if cause := fatal or self._cause_to_stop(batch, len(job.calls)):
            raise self._transport.stop(cause)

    async def _start(self, job: Job) -> str:
        try:
            return await self._api.start(job.file)
        except Rejected:
            self._jobs.remove(job)
            await self._api.delete(job.file)
            raise

    def _settle(
        self, job: Job, batch: Batch, results: Mapping[str, Any], work: _Work
    ) -> tuple[dict[bytes, RawReply], str | None]:
        """The replies, and a cause to stop once they are stored. Other calls wait again."""
        replies, fatal = {}, None
        for key, call in job.calls.items():
            response = (results.get(key.hex()) or {}).get("response")
            self._pay(key, call, response, work)
            try:
                outcome = self._outcome(call, response, batch)
            except Fault as fault:
                fatal = fault.message if fault.kind == "fatal" else fatal
                work.tries[key] += batch.status != "failed"
                passing = fault.kind in ("fatal", "throttled", "transient", "crowded")
                again = passing and work.tries[key] <= self._transport.block.retries
                outcome = call if again else fault.as_reply()
            if isinstance(outcome, Call):
                work.waiting[key] = outcome
            else:
                replies[key] = outcome
        return replies, fatal

    def _pay(self, key: bytes, call: Call, response: Any, work: _Work) -> None:
        served = response and response.get("status_code") == 200
        spent = tokens_spent(response["body"], call.worst).batched() if served else Tokens()
        if hold := work.holds.pop(key, None):
            self._ledger.end(hold, spent)
        else:  # An earlier run submitted it.
            self._ledger.charge(work.account, spent)

    def _outcome(self, call: Call, response: Any, batch: Batch) -> Call | RawReply:
        if not response:
            raise Fault("transient", f"{batch.id} ended ({batch.status}) without this reply")
        dialect, connection = self._live.dialect, self._transport.connection
        text = json.dumps(response.get("body"))
        if (status := response.get("status_code") or 500) != 200:
            fault = http_fault(status, connection.scrubbed(text), {}, connection.key_name)
            return dialect.after_fault(call, fault)
        body = {BATCH_MARK: batch.id, **self._transport.checked(text, "choices")}
        spent = tokens_spent(body, call.worst).batched()
        return dialect.after_reading(call, dialect.read(call, body, spent))

    def _cause_to_stop(self, batch: Batch, size: int) -> str | None:
        if batch.status == "cancelled":
            return f"{batch.id} was cancelled"
        if batch.status != "failed":
            return None
        errors = (batch.errors and batch.errors.data) or []
        if size > 1 and any(error.code == _QUEUE_FULL for error in errors):
            self._most = size // 2
            return None
        return f"{batch.id} failed ({errors[0].message if errors else 'no cause is given'})"
