"""Kedro's project settings, for the `kedro` command."""

import os

from reasonpath.pipelines.configuration import LOADER_ARGUMENTS, ConfigLoader
from reasonpath.pipelines.session import AuditSession

# Users bring private survey data.
os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")

SESSION_CLASS = AuditSession
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = LOADER_ARGUMENTS
