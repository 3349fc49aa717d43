"""MLflow runs: a parent for each command, and a child for each thing worth comparing."""

from reasonpath.tracking.store import open_client
from reasonpath.tracking.tracker import Tracker

__all__ = ["Tracker", "open_client"]
