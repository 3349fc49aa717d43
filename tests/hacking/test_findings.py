import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from reasonpath.companions.hacking.findings import reason_findings


@pytest.fixture
def study():
    """The young object to price more. Each coding is the truth, changed in one way."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(300), 3)
    contexts = pd.DataFrame(
        {
            "respondent": person.astype(str),
            "concept": list("ABC") * 300,
            "D:age": np.where(person % 2, "young", "old"),
            "K:spend": rng.normal(size=300)[person],
            "K:rare": np.where(person < 5, "yes", "no"),
        }
    )
    young = person % 2 == 1
    price = -1.0 * (rng.random(900) < np.where(young, 0.5, 0.2))
    smell = 1.0 * (person // 2 % 3 == 0)
    versions = {
        "truth": (price, smell),
        "same": (price, smell),
        "deaf": (price * 0, smell),
        "inverted": (-1 - price, smell),
        "inventive": (price, np.maximum(smell, young)),
    }
    codings = {
        name: contexts[["respondent", "concept"]]
        .assign(coding=name, status="ok", **{"Z:price": z[0], "Z:smell": z[1]})
        .sample(frac=1, random_state=1)
        for name, z in versions.items()
    }
    return contexts, codings


def tables(study, *names, subgroups=("D:age",)):
    contexts, codings = study
    reasons = pd.concat([codings[name] for name in ("truth", *names)])
    return reason_findings(reasons, contexts, list(subgroups), "truth")


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([], {"price": "unchecked"}),
        (["same"], {"price": "survives"}),
        (["same", "deaf"], {"price": "vanishes"}),
        (["inverted"], {"price": "reverses"}),
        (["inventive"], {"price": "survives", "smell": "appears"}),
    ],
)
def test_verdicts(study, others, expected):
    found = tables(study, *others)["findings"]
    assert dict(zip(found["reason"], found["verdict"], strict=True)) == expected
    assert found.loc[0, ["group", "sign"]].tolist() == ["young", "blocks"]


def test_tests_are_clustered_by_respondent_and_skip_failed_cells(study):
    contexts, codings = study
    codings["same"].loc[range(0, 900, 7), ["Z:price", "Z:smell"]] = np.nan
    codings["truth"].loc[range(1, 900, 11), "status"] = "blank"
    tests = tables(study, "same")["finding_tests"].set_index(["coding", "reason", "sign"])
    kept = contexts[(contexts.index % 7 != 0) & (contexts.index % 11 != 1)]
    fit = sm.Logit(
        -codings["truth"].loc[kept.index, "Z:price"],
        sm.add_constant(kept["D:age"].eq("young") * 1.0),
    ).fit(disp=0, cov_type="cluster", cov_kwds={"groups": kept["respondent"].astype(int)})
    assert tests.loc[("truth", "price", "blocks"), "z"] == pytest.approx(fit.tvalues.iloc[1])


def test_coder_risk_takes_the_baseline_as_truth(study):
    risk = tables(study, "same", "deaf")["coder_risk"].set_index("coding")
    assert risk["risk"].to_dict() == {"same": 0, "deaf": 0.5}


@pytest.mark.parametrize("subgroups", [[], ["K:rare"], ["D:age", "K:spend"]])
def test_tables_keep_their_columns_and_fit_parquet(study, subgroups):
    full = tables(study, "deaf")
    for name, table in tables(study, subgroups=subgroups).items():
        assert list(pd.read_parquet(io.BytesIO(table.to_parquet()))) == list(full[name])
        assert table.empty or len(subgroups) == 2
