import gc
import os
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

import reasonpath

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
os.environ["KEDRO_LOGGING_CONFIG"] = str(Path(reasonpath.__file__).parent / "pipelines/logging.yml")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
    os.environ.pop(name, None)

# Commands start sooner from cached bytecode, and the usual threshold walks every import too often.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
gc.set_threshold(100_000)

# A shell's background job ignores Ctrl-C, and so would the tests that send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_xdist_auto_num_workers(config):
    """Workers take seconds to start, so a run of chosen tests has none."""
    return 0 if config.getoption("file_or_dir", None) or config.option.keyword else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "public_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    # A long file that starts last leaves the other workers idle, so the slow ones go first.
    tests = Counter(item.path for item in items)
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: (-slow[item.path] / tests[item.path], -tests[item.path]))


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. CI must have it; elsewhere its tests skip."""
    folder = os.environ.get("REASONPATH_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    if os.environ.get("REASONPATH_REQUIRE_DATA"):
        pytest.fail("REASONPATH_DATA does not name the folder of public data sets")
    pytest.skip("set REASONPATH_DATA to the folder of public data sets (docs/development.md)")


@pytest.fixture(scope="session")
def empty_mlflow_store(tmp_path_factory):
    """MLflow's schema takes seconds to build, so each test starts from a copy."""
    from mlflow import MlflowClient

    database = tmp_path_factory.mktemp("mlflow") / "mlflow.db"
    MlflowClient(f"sqlite:///{database}").search_experiments()
    return database


@pytest.fixture
def workspace(tmp_path, monkeypatch, empty_mlflow_store):
    """An empty current folder with an MLflow store of its own."""
    (tmp_path / "mlruns").mkdir()
    shutil.copy(empty_mlflow_store, tmp_path / "mlruns")
    monkeypatch.chdir(tmp_path)
    return tmp_path
