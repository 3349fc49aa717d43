"""No extractor or simulator can learn an outcome."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support.audits import ROOT, audit, endpoint_flags, responses, scripted, write_study
from support.endpoint import Endpoint

from reasonpath.pipeline_registry import register_pipelines
from reasonpath.simulate.arms import ARMS


def requests_of(study, out, *flags, config=None):
    with Endpoint(scripted) as server:
        assert (
            audit(study, *endpoint_flags(server, "verified"), *flags, out=out, config=config) == 0
        )
    return server.calls


def test_nothing_that_extracts_or_generates_is_downstream_of_the_outcomes():
    pipeline = register_pipelines()["__default__"]
    downstream = {node.name for node in pipeline.from_inputs("outcomes").nodes}
    calling = {node.name for node in pipeline.nodes if "models" in node.inputs}
    assert {"extract_reasons", "generate_answers", "rate_answers", "code_answers"} <= calling
    # The prompted readout is a readout: it predicts the rating, and makes no reason or answer.
    assert calling & downstream == {"check_readout"}
    # `study` holds the path of the raw table.
    assert {node.name for node in pipeline.nodes if "study" in node.inputs} == {
        "read_codebooks",
        "split_roles",
        "read_supplied",
    }
    generate = pipeline.only_nodes("generate_answers")
    assert not generate.inputs() & {"rationales", "human_reasons"}


def test_every_plan_is_checked_before_any_model_runs():
    order = [node.name for node in register_pipelines()["__default__"].nodes]
    last_check = max(map(order.index, ["read_supplied", "plan_codings", "plan_simulation"]))
    assert last_check < min(map(order.index, ["extract_reasons", "generate_answers"]))


@pytest.mark.slow
def test_permuting_the_outcomes_leaves_every_request_byte_identical(workspace):
    study = shutil.copytree(ROOT / "data/01_raw/studies/sunscreen", workspace / "study")
    flags = ["--arms", ",".join(ARMS), "--respondents", 3, "--samples", 1]
    config = {"simulation": {"staged": True, "hard_sample": 4, "voice_samples": 1}}
    before = requests_of(study, "before", *flags, config=config)

    kept = pd.read_parquet("before/data/03_primary/outcomes.parquet")
    raw = pd.read_csv(study / "responses.csv", dtype=str, keep_default_na=False)
    rows = raw.index[raw["id"].isin(kept["respondent"])]
    donors = np.random.default_rng(0).permutation(rows.to_numpy().reshape(-1, 3)).ravel()
    answers = raw.filter(regex="intent|believ|different|rank|pick").columns
    raw.loc[rows, answers] = raw.loc[donors, answers].to_numpy()
    raw.to_csv(study / "responses.csv", index=False)
    after = requests_of(study, "after", *flags, config=config)

    permuted = pd.read_parquet("after/data/03_primary/outcomes.parquet")
    for column in ["outcome", "pick", "rank", *kept.filter(like="M:")]:
        assert not kept[column].equals(permuted[column])
    assert len(before) > 300
    assert sorted(call.raw for call in before) == sorted(call.raw for call in after)


@pytest.mark.slow
def test_a_cells_rationale_never_reaches_its_own_simulator(workspace):
    def simulator_requests(out, table):
        flags = ["--arms", "context_ssr,half_q,voice_pool,direct_reasons", "--samples", 1]
        with Endpoint(scripted) as server:
            study = write_study(workspace / "study", table)
            assert audit(study, *endpoint_flags(server), *flags, out=out) == 0
        on_a = [call for call in server.chat_calls if "A light cream" in call.system]
        return sorted(call.raw for call in on_a), [call.prompt for call in server.chat_calls]

    table = responses(8)
    before, _ = simulator_requests("before", table)
    table.loc[table["concept"] == "A", "why"] = "Something else entirely."
    after, prompts = simulator_requests("after", table)
    assert len(before) == 8 * 9
    assert before == after
    assert any("Something else entirely." in prompt for prompt in prompts)
