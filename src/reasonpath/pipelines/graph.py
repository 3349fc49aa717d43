"""The one graph: its pipelines as groups, and the slices that commands take of it."""

from collections.abc import Collection
from importlib import import_module
from typing import Any

from kedro.pipeline import Node, Pipeline

from reasonpath.pipelines import AUDIT, OTHERS


class _GroupedNode(Node):
    """kedro-viz folds a namespace, and Kedro would put it before the name that `--nodes` takes."""

    @property
    def name(self) -> str:
        return self.short_name


def all_pipelines() -> dict[str, Pipeline]:
    pipelines = {name: _group(name) for name in (*AUDIT, *OTHERS)}
    return {"__default__": Pipeline([pipelines[name] for name in AUDIT]), **pipelines}


def _group(name: str) -> Pipeline:
    wired = import_module(f"reasonpath.pipelines.{name}.pipeline").create_pipeline()
    return Pipeline([_in_group(node, name) for node in wired.nodes])


def _in_group(node: Node, group: str) -> Node:
    wiring: dict[str, Any] = {"inputs": node._inputs, "outputs": node._outputs}
    return _GroupedNode(node.func, **wiring, name=node.name, tags=node.tags, namespace=group)


def with_sources(pipeline: Pipeline, nodes: Collection[Node], given: Collection[str]) -> Pipeline:
    """`nodes`, and those that make their inputs, going no further back than the `given` data."""
    chosen: list[Node] = []
    wanted: set[str] = set()
    for node in reversed(pipeline.nodes):
        if node in nodes or not wanted.isdisjoint(node.outputs):
            chosen.append(node)
            wanted |= set(node.inputs) - set(given)
    return Pipeline(chosen)
