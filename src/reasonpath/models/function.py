"""A Python callable as a chat back end."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from reasonpath.errors import InputError
from reasonpath.models.chat import RawReply, Request, Tokens, encodable
from reasonpath.models.settings import RoleSettings
from reasonpath.models.stored_chat import Deliver
from reasonpath.models.usage import Account, Ledger

WAKE_SECONDS = 0.2  # On Windows, Ctrl-C cannot interrupt a wait that has no time-out.


class FunctionSettings(RoleSettings):
    """What the callable spends is its own affair: it counts as calls, with no tokens."""

    @property
    def embedded(self) -> bool:
        return False

    @property
    def backend(self) -> str:
        return "function"


class FunctionChat:
    def __init__(self, call: Callable[[Request], str | None], workers: int, ledger: Ledger) -> None:
        self._call, self._workers, self._ledger = call, workers, ledger

    def run(self, requests: Mapping[bytes, Request], account: Account, deliver: Deliver) -> None:
        if self._workers == 1:
            self._in_turn(requests, account, deliver)
            return
        waiting = list(requests)[::-1]
        running: dict[Future[RawReply], bytes] = {}
        errors: list[BaseException] = []

        def collect() -> None:
            for future in [future for future in running if future.done()]:
                if error := future.exception():
                    errors.append(error)
                else:
                    deliver({running[future]: future.result()})
                del running[future]

        def may_start() -> bool:
            return bool(waiting) and not errors and self._ledger.calls_left >= 1

        pool = ThreadPoolExecutor(self._workers)
        try:
            while running or may_start():
                while len(running) < self._workers and may_start():
                    self._ledger.count(account, Tokens())
                    key = waiting.pop()
                    running[pool.submit(self._reply, requests[key], account)] = key
                wait(running, WAKE_SECONDS, FIRST_COMPLETED)
                collect()
        except KeyboardInterrupt:
            collect()
            raise
        finally:
            pool.shutdown(wait=False)
        if errors or waiting:
            raise errors[0] if errors else self._ledger.call_cap()

    def _in_turn(
        self, requests: Mapping[bytes, Request], account: Account, deliver: Deliver
    ) -> None:
        """In the caller's thread, to which its function may be tied."""
        for key, request in requests.items():
            if self._ledger.calls_left < 1:
                raise self._ledger.call_cap()
            self._ledger.count(account, Tokens())
            deliver({key: self._reply(request, account)})

    def _reply(self, request: Request, account: Account) -> RawReply:
        answer: object = self._call(request)
        if answer is None:
            return RawReply("error", body="the function returned None")
        if not isinstance(answer, str):
            raise InputError(
                f"The function {account.block.model} returned a {type(answer).__name__}. "
                "Return text, or None for a failed answer."
            )
        return RawReply("ok" if answer.strip() else "empty", encodable(answer))
