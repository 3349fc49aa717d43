"""What release 0.1.0 stored and named still works. record.py made the files."""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from support.audits import runs, summary
from support.endpoint import Endpoint, error

import reasonpath
from reasonpath.cli import main
from reasonpath.pipelines.runner import open_project, run_pipelines
from reasonpath.tracking import open_client
from release import record

RELEASE = Path(__file__).parent / "0.1.0"
RECORDED = json.loads((RELEASE / "names.json").read_text())
AUDITS = [name for name, command in RECORDED["commands"].items() if command.startswith("audit")]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The released project folder, far from where it was made."""
    with tarfile.open(RELEASE / "project.tar.xz") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def lost(old, new, place=""):
    """The names in `old` that `new` lacks."""
    if isinstance(old, dict):
        kept = [lost(old[key], new[key], f"{place}{key}.") for key in old if key in new]
        return [*(f"{place}{key}" for key in old if key not in new), *sum(kept, [])]  # noqa: RUF017
    return [f"{place}{name}" for name in old if name not in new]


def keys_of(value):
    return {k: keys_of(v) for k, v in value.items()} if isinstance(value, dict) else {}


def test_every_released_name_flag_and_parameter_remains():
    today = record.names()
    assert lost({key: RECORDED[key] for key in today}, today) == []
    for name, arguments in RECORDED["arguments"].items():
        assert today["arguments"][name][: len(arguments)] == arguments


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDED["commands"])
def test_a_rerun_on_the_old_replies_makes_no_call_and_keeps_every_output(project, name):
    old = shutil.copytree(f"out/{name}", "old")
    with Endpoint(lambda call: error(400, "This reply was stored.")) as server:
        command = RECORDED["commands"][name].format(url=server.url).split()
        assert main([*command, "--out", f"out/{name}"]) == 0
    assert not server.calls
    before, after = summary(old), summary(f"out/{name}")
    usage = after["usage"] if name in AUDITS else [after["usage"]]
    assert sum(row["calls"] for row in usage) == 0
    assert lost(keys_of(before), keys_of(after)) == []
    assert lost(before["files"], after["files"]) == []
    assert lost(headers(old, before), headers(f"out/{name}", before)) == []
    if name in AUDITS:
        for key in ("mae", "ci"):
            assert after["reason_lift"][key] == pytest.approx(before["reason_lift"][key])
        assert scores(after) == pytest.approx(scores(before))


def headers(folder, listed):
    tables = [name for name in listed["files"] if name.endswith(".csv")]
    return {name: list(pd.read_csv(Path(folder, name), nrows=0)) for name in tables}


def scores(result):
    entries = result["readouts"] | result["controls"] | result["simulators"]
    wanted = ("mae", "rmse", "iou", "cells", "answers")
    return {(name, key): one.get(key) for name, one in entries.items() for key in wanted}


@pytest.mark.parametrize("name", AUDITS)
def test_an_old_output_folder_opens(project, name):
    audit = reasonpath.load_audit(f"out/{name}")
    assert audit.scorecard.shape[0] == len(summary(f"out/{name}")["simulators"]) > 0
    assert all(simulator in repr(audit) for simulator in audit.scorecard.index)
    assert all(len(audit.table(table).columns) for table in audit.tables)

    catalog = open_project({"out": f"out/{name}"}).catalog()
    stored = [one for one in RECORDED["datasets"] if hasattr(catalog.get(one), "path")]
    assert len(stored) == len(list(Path("out", name, "data").rglob("*.*")))
    assert all(catalog.load(one) is not None for one in stored)


@pytest.mark.slow
def test_the_later_pipelines_run_on_old_layers(project):
    before = summary("out/panels")
    parameters = {"study": "studies/panels", "out": "out/panels", **record.QUICK}
    run_pipelines(["reporting"], parameters)
    assert scores(summary("out/panels")) == pytest.approx(scores(before))
    run_pipelines(["readout_modeling", "simulator_substitution", "reporting"], parameters)
    assert scores(summary("out/panels")) == pytest.approx(scores(before))


def test_old_mlflow_runs_open_with_their_artifacts_where_the_folder_now_is(project):
    client, _ = open_client(project)
    parents = runs("audit")
    assert len(parents) == len(RECORDED["commands"])
    assert {run.data.params["verdict.objections"] for run in runs("simulator")} >= {"fail"}
    for run in parents:
        folder = Path(run.data.tags["reasonpath.out"])
        assert folder.parent == project / "out"
        report = Path(client.download_artifacts(run.info.run_id, "report.html"))
        assert report.read_bytes() == (folder / "report.html").read_bytes()


def test_the_generator_of_the_example_keeps_its_documented_names():
    from reasonpath.study.sunscreen import EFFECTS, generate

    assert {f"Z:{reason}" for reason in EFFECTS} <= set(generate().truth)
