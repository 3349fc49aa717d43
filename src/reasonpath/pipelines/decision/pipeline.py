from kedro.pipeline import Node, Pipeline

from reasonpath.pipelines.decision import nodes


def create_pipeline() -> Pipeline:
    given = ["codings", "cells", "coded_answers", "worth", "design", "params:seed"]
    found = ["codings", "cells", "decisions", "design", "params:seed", "tracker"]
    return Pipeline(
        [
            Node(nodes.audit_decision, given, "decisions", name="audit_decision"),
            Node(nodes.log_decision, found, None, name="log_decision"),
        ]
    )
