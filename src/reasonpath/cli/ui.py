"""`ui`: MLflow's pages for the runs of this folder."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from reasonpath.cli.options import positive
from reasonpath.errors import InputError


def register(commands: Any) -> None:
    ui = commands.add_parser("ui", help="compare this folder's runs in MLflow's pages")
    ui.add_argument("--port", type=positive, default=5000, metavar="N", help="default: 5000")
    ui.set_defaults(handler=_ui)


def _ui(args: argparse.Namespace) -> int:
    from reasonpath.tracking import store, views

    uri = store.tracking_uri(Path.cwd())
    if (database := store.database_of(uri)) is None:
        raise InputError("MLFLOW_TRACKING_URI names a server, which has pages of its own.")
    if not database.exists():
        raise InputError(f"There is no {database}. Run this in the folder where you ran the audit.")
    client, experiment = store.open_store(uri)
    with store.using_mlflow():
        views.save_views(client, experiment)
    for title, link in views.addresses(f"http://127.0.0.1:{args.port}", experiment).items():
        print(f"{title}:\n  {link}", flush=True)
    address = ["--host", "127.0.0.1", "--port", str(args.port)]
    server = ["ui", "--backend-store-uri", uri, *address, "--workers", "1"]
    light = store.NO_TELEMETRY | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return subprocess.call([sys.executable, "-m", "mlflow", *server], env=os.environ | light)
