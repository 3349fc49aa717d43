from kedro.pipeline import Node, Pipeline

from reasonpath.companions.simbench.scoring import score
from reasonpath.pipelines.simbench import nodes


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(nodes.read, "params:simbench", "simbench_questions", name="read_questions"),
            Node(
                nodes.answer,
                ["simbench_questions", "params:simbench", "models", "params:seed"],
                ["simbench_answers", "simbench_about"],
                name="answer_questions",
            ),
            Node(
                score,
                ["simbench_questions", "simbench_answers", "params:seed"],
                "simbench_scores",
                name="score_answers",
            ),
            Node(
                nodes.report,
                ["simbench_scores", "simbench_about", "models", "report_dir", "tracker"],
                "simbench_closing_words",
                name="report_simbench",
            ),
        ]
    )
