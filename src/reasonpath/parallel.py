"""Independent pieces of work: in this process, or on a Dask cluster."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from importlib.metadata import version
from typing import Any, TypeVar

from reasonpath.errors import InputError, RunStopped
from reasonpath.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10.0
WORKER_WAIT_SECONDS = 60.0
_RESUME = "Finished work is stored: run the same command again to resume."
_LOOK_SECONDS = 5.0
_client: ContextVar[Any] = ContextVar("dask_client", default=None)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], label: str = "", apart: bool = False
) -> list[Result]:
    """`function` of each item, in order. It must not write files: it may run on another machine.

    `apart` keeps the work out of this process even without a cluster.
    """
    work = list(items)
    stream = _in_another_process if apart and not _client.get() else parallel_stream
    results = []
    with progress(len(work), label) as bar:
        for result in stream(function, work):
            results.append(result)
            bar.update()
    return results


def parallel_stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `parallel_map`, but each result is handed over as soon as those before it are."""
    client = _client.get()
    return _on_cluster(client, function, list(items)) if client else map(function, items)


def _in_another_process(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    # Unlike the standard library's pool, it does not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    with ProcessPoolExecutor(1) as pool:
        for item in items:
            yield pool.submit(function, item).result()


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the work of `parallel_map` to the Dask scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    with _connect(address) as client:
        _check_workers(client, address)
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install "reasonpath[dask]"') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with "
            "`dask scheduler`, or name none to run on this machine."
        ) from None


def _check_workers(client: Any, address: str) -> None:
    def installed() -> str:  # Nested, so that it travels by value to a worker that lacks us.
        try:
            import_module("reasonpath.parallel")
            return version("reasonpath")
        except ImportError:
            return "not installed"

    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The Dask scheduler at {address} has no workers. Start one: dask worker {address}"
        ) from None
    wanted = version("reasonpath")
    problems = [
        f"On the Dask worker {worker}, reasonpath is {found}. Install reasonpath {wanted} there."
        for worker, found in client.run(installed, on_error="ignore").items()
        if found != wanted
    ]
    if problems:
        raise InputError(*problems)


def _on_cluster(
    client: Any, function: Callable[[Item], Result], items: list[Item]
) -> Iterator[Result]:
    import cloudpickle
    from distributed import KilledWorker

    def run(payload: bytes) -> Any:  # Opaque, so that the scheduler needs only Dask.
        task, item = pickle.loads(payload)
        return task(item)

    futures: list[Any] = []
    try:
        _check_scheduler(client)
        payloads = [cloudpickle.dumps((function, item)) for item in items]
        futures = client.map(run, payloads, pure=False)[::-1]
        while futures:  # Dask frees a result once its future is dropped.
            yield _result(client, futures.pop())
    except ImportError as error:
        raise InputError(f"A Dask worker lacks a package ({error}). Install it.") from None
    except KilledWorker:
        raise RunStopped(
            f"One task killed several Dask workers, perhaps for lack of memory. {_RESUME}"
        ) from None
    except CancelledError:
        raise RunStopped(f"The Dask scheduler or its last worker is gone. {_RESUME}") from None
    finally:
        for future in futures:
            future.release()


def _result(client: Any, future: Any) -> Any:
    """Dask itself would wait for ever for a worker to return."""
    last_seen = time.monotonic()
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=min(_LOOK_SECONDS, WORKER_WAIT_SECONDS / 2))
            break
        if _check_scheduler(client):
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKER_WAIT_SECONDS:
            raise CancelledError
    return future.result()


def _check_scheduler(client: Any) -> int:
    """Its number of workers."""
    try:
        return len(client.nthreads())
    except (OSError, RuntimeError, AttributeError):
        raise RunStopped(f"The Dask scheduler is gone. {_RESUME}") from None
