from kedro.pipeline import Node, Pipeline

from reasonpath.audit.questions import judge_questions
from reasonpath.audit.reruns import rerun_verdicts
from reasonpath.audit.seal import check_seal
from reasonpath.pipelines.reason_extraction.pipeline import after_simulation
from reasonpath.pipelines.simulator_substitution import answers, scores


def create_pipeline() -> Pipeline:
    simulation = ["models", "params:simulation"]
    verdict = ["design", "params:verdict", "params:seed"]
    return Pipeline(
        [
            Node(
                answers.plan_simulation,
                [
                    "contexts",
                    "rationales",
                    "answered",
                    "extra_twins",
                    "panel_answers",
                    "callables",
                    "design",
                    *simulation,
                    "params:extraction",
                    "params:seed",
                ],
                ["simulation_plan", "other_answers"],
                name="plan_simulation",
                tags="blind",
            ),
            Node(
                answers.generate_answers,
                ["simulation_plan", "other_answers", "design", "codebooks", *simulation],
                "generated_answers",
                name="generate_answers",
                tags="blind",
            ),
            Node(
                answers.call_simulators,
                [
                    "callables",
                    "contexts",
                    "answered",
                    "extra_twins",
                    "design",
                    "codebooks",
                    *simulation,
                    "params:seed",
                    "simulation_plan",
                    "codings",
                ],
                "called_answers",
                name="call_simulators",
                tags="blind",
            ),
            Node(
                answers.rate_answers,
                ["generated_answers", "panel_answers", "called_answers", "design", *simulation],
                ["rated_answers", "anchor_ratings"],
                name="rate_answers",
                tags="blind",
            ),
            Node(
                answers.code_answers,
                ["codings", "rated_answers", "design", "models", "params:extraction", "teaching"],
                ["coded_answers", "promoted_reasons", "simulation_usage"],
                name="code_answers",
                tags="blind",
            ),
            Node(
                answers.code_other_ends,
                [
                    "codings",
                    "codebooks",
                    "rationales",
                    "rated_answers",
                    "design",
                    "models",
                    "params:extraction",
                    "teaching",
                ],
                "coded_other_ends",
                name="code_other_ends",
                tags="blind",
            ),
            *after_simulation(),
            Node(
                scores.substitute_reasons,
                [
                    "codings",
                    "cells",
                    "readouts",
                    "coded_answers",
                    "design",
                    "params:readout",
                    "params:seed",
                ],
                "substitution",
                name="substitute_reasons",
            ),
            Node(
                scores.judge_simulators,
                ["codings", "cells", "coded_answers", "promoted_reasons", "coder_errors", *verdict],
                "verdicts",
                name="judge_simulators",
            ),
            Node(
                judge_questions,
                [
                    "human_answers",
                    "contexts",
                    "rated_answers",
                    "coded_other_ends",
                    "codebooks",
                    *verdict,
                ],
                "question_verdicts",
                name="judge_questions",
            ),
            Node(
                rerun_verdicts,
                [
                    "codings",
                    "cells",
                    "coded_answers",
                    "anchor_ratings",
                    "verdicts",
                    "coder_errors",
                    *verdict,
                ],
                "robustness",
                name="rerun_verdicts",
            ),
            Node(
                check_seal, ["params:study", "design", "params:verdict"], "seal", name="check_seal"
            ),
            Node(
                scores.log_simulators,
                [
                    "codings",
                    "simulation_plan",
                    "substitution",
                    "verdicts",
                    "design",
                    "params:seed",
                    "tracker",
                ],
                None,
                name="log_simulators",
            ),
        ]
    )
