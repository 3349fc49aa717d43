from kedro.pipeline import Node, Pipeline

from reasonpath.pipelines.reporting import nodes

_RESULTS = {
    "design": "design",
    "codings": "codings",
    "codebooks": "codebooks",
    "seed": "params:seed",
    "settings": "params:report",
    "checks": "readout_checks",
    "plan": "simulation_plan",
    "answers": "coded_answers",
    "all_answers": "rated_answers",
} | {
    name: name
    for name in (
        "rationales",
        "human_answers",
        "coded_other_ends",
        "intake",
        "human_reasons",
        "coder_quality",
        "coder_measures",
        "text_themes",
        "cells",
        "readouts",
        "group_findings",
        "substitution",
        "verdicts",
        "question_verdicts",
        "robustness",
        "seal",
        "worth",
        "decisions",
        "usage",
    )
}


def create_pipeline() -> Pipeline:
    snapshots = ["extraction_usage", "readout_usage", "simulation_usage"]
    return Pipeline(
        [
            Node(nodes.total_usage, snapshots, "usage", name="total_usage"),
            Node(nodes.gather_results, _RESULTS, "results", name="gather_results"),
            Node(
                nodes.write_report,
                ["results", "report_dir", "params:report"],
                "summary",
                name="write_report",
            ),
            Node(
                nodes.log_report,
                ["results", "summary", "report_dir", "tracker"],
                "closing_words",
                name="log_report",
            ),
        ]
    )
