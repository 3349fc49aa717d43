from kedro.pipeline import Node, Pipeline

from reasonpath.pipelines.readout_modeling import nodes


def create_pipeline() -> Pipeline:
    settings = ["params:readout", "params:seed"]
    return Pipeline(
        [
            Node(
                nodes.assemble_cells,
                [
                    "codings",
                    "contexts",
                    "outcomes",
                    "human_answers",
                    "rationales",
                    "human_reasons",
                    "design",
                    *settings,
                ],
                "cells",
                name="assemble_cells",
            ),
            Node(
                nodes.fit_readouts,
                ["codings", "cells", "design", *settings],
                "readouts",
                name="fit_readouts",
            ),
            Node(
                nodes.check_readout,
                ["codings", "cells", "readouts", "design", *settings, "models"],
                ["readout_checks", "readout_usage"],
                name="check_readout",
            ),
            Node(
                nodes.compare_findings,
                ["codings", "human_reasons", "contexts", "design"],
                "group_findings",
                name="compare_findings",
            ),
            Node(
                nodes.log_readouts,
                ["codings", "readouts", "readout_checks", "design", "params:seed", "tracker"],
                None,
                name="log_readouts",
            ),
        ]
    )
