"""How many calls an endpoint is given at once, and how long each may take."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

_ROUNDS_TO_WIDEN = 8


@dataclass(eq=False)
class Flight:
    company: int = 1  # the most calls in flight at once, this one included


class Window:
    """Narrows when a server is overloaded, and widens again while it answers."""

    def __init__(self, most: int, timeout: float) -> None:
        self._most, self._timeout = most, timeout
        self._width = self._safe = float(most)
        self._flights: set[Flight] = set()
        self._answers: list[float] = []  # when each came

    @property
    def is_open(self) -> bool:
        return len(self._flights) + 1 <= self._width

    def start_with_one(self) -> None:
        self._width = 1

    def answered(self) -> None:
        self._answers.append(time.monotonic())
        step = 1 if self._width + 1 <= self._safe else 1 / (_ROUNDS_TO_WIDEN * self._width)
        self._width = min(self._most, self._width + step)

    def overloaded(self, flight: Flight) -> None:
        self._safe = max(1, flight.company // 2)
        self._width = min(self._width, self._safe)

    def timed_out(self, flight: Flight) -> None:
        """One slow call means little. A whole time-out with no answer at all means overload."""
        if not self._answers or time.monotonic() - self._answers[-1] >= self._timeout:
            self.overloaded(flight)
            self.start_with_one()

    @asynccontextmanager
    async def flying(self, flight: Flight) -> AsyncIterator[None]:
        """Raises TimeoutError. Time spent in a server's queue, behind our own calls, is free."""
        self._flights.add(flight)
        for other in self._flights:
            other.company = max(other.company, len(self._flights))
        loop, before = asyncio.get_running_loop(), len(self._answers)

        timer: asyncio.TimerHandle

        def review() -> None:
            nonlocal timer
            ahead = self._answers[before : before + flight.company - 1]
            left = ahead[-1] + self._timeout - time.monotonic() if ahead else 0
            if left > 0:
                timer = loop.call_later(left, review)
            else:
                clock.reschedule(loop.time())

        timer = loop.call_later(self._timeout, review)
        try:
            # The client's own time-out restarts with each byte that trickles in.
            async with asyncio.timeout(None) as clock:
                yield
        finally:
            timer.cancel()
            self._flights.remove(flight)
