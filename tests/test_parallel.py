"""A real Dask scheduler on loopback, with workers in processes of their own."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from distributed import LocalCluster

from reasonpath import parallel
from reasonpath.errors import InputError, RunStopped
from reasonpath.models.hub import Models
from reasonpath.models.settings import ModelSettings
from reasonpath.parallel import cluster, parallel_map

WORKER = """
import asyncio, sys
from distributed import Worker
{setup}
async def main():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, memory_limit=0, dashboard=False,
                      dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()
asyncio.run(main())
"""


@contextmanager
def scheduler_with(workers, setup=""):
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local) as scheduler:
        command = [sys.executable, "-c", WORKER.format(setup=setup), scheduler.scheduler_address]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(workers)]
        try:
            if workers:
                scheduler.wait_for_workers(workers, timeout=120)
            yield scheduler
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_without_a_cluster_the_work_stays_here_and_in_order():
    with cluster(None):
        results = parallel_map(lambda n: (n, os.getpid()), iter([3, 1, 2]), "work")
    assert results == [(3, os.getpid()), (1, os.getpid()), (2, os.getpid())]


@pytest.mark.slow
def test_results_are_those_of_a_local_run_though_a_worker_is_killed(tmp_path):
    driver, marker = os.getpid(), tmp_path / "killed"

    def fit(seed):
        if seed == 10 and os.getpid() != driver and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.02)
        return np.random.default_rng(seed).normal(size=1000), os.getpid()

    with scheduler_with(2) as scheduler, cluster(scheduler.scheduler_address):
        arrays, processes = zip(*parallel_map(fit, range(20), "fits"), strict=True)
    np.testing.assert_array_equal(arrays, [array for array, _ in parallel_map(fit, range(20))])
    assert marker.exists() and set(processes) - {driver}


class NeedsAnotherPackage:
    def __reduce__(self):
        return __import__, ("a_package_that_workers_lack",)


@pytest.fixture(scope="module")
def one_worker():
    with scheduler_with(1) as scheduler:
        yield scheduler.scheduler_address


@pytest.mark.slow
def test_a_task_s_error_reaches_the_driver(one_worker):
    def refuse(item):
        raise InputError("first", "second")

    with cluster(one_worker):
        with pytest.raises(InputError, match="2 problems"):
            parallel_map(refuse, range(5))
        with pytest.raises(InputError, match="a_package_that_workers_lack"):
            parallel_map(str, [NeedsAnotherPackage()])
        assert parallel_map(str, []) == []


@pytest.mark.slow
def test_one_thread_s_cluster_takes_no_other_thread_s_work(one_worker):
    def processes():
        return parallel_map(lambda _: os.getpid(), [0])

    with cluster(one_worker), ThreadPoolExecutor(1) as other:
        assert other.submit(processes).result() == [os.getpid()] != processes()


@pytest.mark.slow
def test_embeddings_from_a_worker_are_identical(one_worker, tmp_path):
    texts = [f"{'very ' * (n % 5)}bitter, cup {n}" for n in range(30)]

    def embed(name):
        with Models(ModelSettings(threads=1), tmp_path / name, 0) as models:
            return models.embedder("en").embed(texts)

    def models_held(_):
        from reasonpath.models.embedded.loading import _loaded

        return len(_loaded)

    with cluster(one_worker):
        remote = embed("remote")
        assert parallel_map(models_held, [0]) == [1]
    np.testing.assert_array_equal(remote, embed("local"))


@pytest.mark.slow
def test_a_worker_without_the_package_is_named():
    with (
        scheduler_with(1, "sys.modules['reasonpath'] = None") as scheduler,
        pytest.raises(InputError, match=r"127\.0\.0\.1.*reasonpath is not installed"),
        cluster(scheduler.scheduler_address),
    ):
        pass


@pytest.mark.slow
def test_no_scheduler_and_no_workers_are_errors(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(parallel, "WORKER_WAIT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"), cluster(address):
            pass
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 30)
    with (
        scheduler_with(0) as scheduler,
        pytest.raises(InputError, match="has no workers"),
        cluster(scheduler.scheduler_address),
    ):
        pass


@pytest.mark.slow
def test_losing_the_last_worker_stops_the_run(monkeypatch):
    with scheduler_with(1) as scheduler, cluster(scheduler.scheduler_address):
        monkeypatch.setattr(parallel, "WORKER_WAIT_SECONDS", 0.3)
        with pytest.raises(RunStopped, match="is gone"):
            parallel_map(os._exit, [1] * 10)


@pytest.mark.slow
def test_losing_the_scheduler_stops_the_run():
    with scheduler_with(1) as scheduler, cluster(scheduler.scheduler_address):
        threading.Timer(0.5, scheduler.close).start()
        for _ in range(2):
            with pytest.raises(RunStopped, match="is gone"):
                parallel_map(time.sleep, [0.2] * 500)
