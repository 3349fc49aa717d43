"""Settings that libraries read only from environment variables, lent without keeping them."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_one_at_a_time = threading.RLock()


@contextmanager
def lent(variables: Mapping[str, str], defaults: Mapping[str, str] | None = None) -> Iterator[None]:
    """Set them for the block. Threads take turns, since they share the environment."""
    with _one_at_a_time:
        unset = {name: value for name, value in (defaults or {}).items() if name not in os.environ}
        variables = unset | dict(variables)
        before = {name: os.environ[name] for name in variables if name in os.environ}
        os.environ.update(variables)
        try:
            yield
        finally:
            for name in variables:
                os.environ.pop(name, None)
            os.environ.update(before)
