"""Runs that are killed, interrupted or made at the same time, as real processes."""

import signal
import threading

import pytest
from support.audits import (
    QUICK,
    audit,
    endpoint_flags,
    finish,
    runs,
    scripted,
    start,
    summary,
    write_study,
    write_yaml,
)
from support.endpoint import Endpoint

pytestmark = pytest.mark.slow

IN_FLIGHT = 4
CONFIG = {"models": {"simulator": {"concurrency": IN_FLIGHT}}}


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_the_same_command_resumes_with_the_same_results(workspace, stop, status):
    study = write_study(workspace / "study", coded=True)
    halfway, stopped = threading.Event(), threading.Event()

    def pauses(call):
        if len(server.calls) > 60:
            halfway.set()
            stopped.wait(60)
        return scripted(call)

    with Endpoint(pauses) as server:
        flags = [*endpoint_flags(server), "--arms", "direct_reasons"]
        config = write_yaml(workspace / "slow.yml", QUICK | CONFIG)
        process = start("reasonpath", "audit", study, "--out", "out", "--config", config, *flags)
        assert halfway.wait(300)
        process.send_signal(stop)
        code, output = finish(process)
        stopped.set()
        assert code == status
        assert "Traceback" not in output
        assert audit(study, *flags, config=CONFIG) == 0
        assert 144 <= len(server.calls) <= 144 + IN_FLIGHT
        assert audit(study, *flags, out="unbroken") == 0
    assert summary()["simulators"] == summary("unbroken")["simulators"]
    assert [run.info.status for run in runs("audit")] == ["KILLED", "FINISHED", "FINISHED"]
    assert "RUNNING" not in {run.info.status for run in runs()}


def test_audits_run_at_once_in_a_folder_with_no_mlflow_store_yet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = write_study(tmp_path / "study", coded=True)
    command = ["audit", study, "--arms", "none", "--out"]
    processes = [start("reasonpath", *command, out) for out in ("one", "two", "two")]
    results = [finish(process) for process in processes]
    assert [code for code, _ in results] == [0, 0, 0], results
    assert summary("one") == summary("two")
    assert [run.info.status for run in runs("audit")] == ["FINISHED"] * 3
