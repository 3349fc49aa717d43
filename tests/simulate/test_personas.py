import numpy as np
import pandas as pd
import pytest

from reasonpath.errors import InputError
from reasonpath.simulate.personas import match_personas
from reasonpath.study.design import Design

POOL = pd.DataFrame(
    [
        ("young, city", "Female", 24, "Mumbai"),
        ("older, city", "Female", 35, "Mumbai"),
        ("young, town", "Female", 23, "Satara"),
        ("older, town", "Female", 38, "Satara"),
        ("a man", "Male", 24, "Mumbai"),
        ("too old", "Female", 60, "Mumbai"),
    ],
    columns=["persona", "sex", "age", "district"],
)


def design_with(path, text=("persona",)):
    return Design(
        name="test",
        scale=(1, 5),
        question="?",
        concepts={"A": {"text": "a"}},
        personas={
            "file": str(path),
            "text": list(text),
            "keep": {"sex": ["female"], "age": {"min": 22, "max": 40}},
        },
        strata=[
            {
                "column": "D:tier",
                "pool_column": "district",
                "pool_groups": {"1": ["mumbai"]},
                "pool_otherwise": "3",
            },
            {"column": "D:age", "pool_column": "age", "bands": [30]},
        ],
    )


def young_city_people(count):
    return pd.DataFrame({"D:tier": 1.0, "D:age": 25.0}, index=[f"r{i}" for i in range(count)])


@pytest.fixture(params=["pool.parquet", "pool.csv"])
def pool(request, tmp_path):
    path = tmp_path / request.param
    POOL.to_parquet(path) if path.suffix == ".parquet" else POOL.to_csv(path, index=False)
    return path


def test_falls_back_one_descriptor_at_a_time_without_replacement(pool):
    matched = match_personas(young_city_people(4), design_with(pool), np.random.default_rng(0))
    assert list(matched["persona"]) == ["young, city", "older, city", "young, town", "older, town"]
    assert list(matched["match"]) == ["exact", "same tier", "same age", "any"]


def test_too_small_a_pool_is_refused(pool):
    with pytest.raises(InputError, match=r"4 personas .* for 5 respondents"):
        match_personas(young_city_people(5), design_with(pool), np.random.default_rng(0))


def test_a_missing_column_is_named(pool):
    with pytest.raises(InputError, match="no column 'story'"):
        match_personas(young_city_people(1), design_with(pool, ["story"]), np.random.default_rng(0))


def test_a_pool_from_a_spreadsheet_may_have_capitals_and_decimal_commas(tmp_path):
    path = tmp_path / "pool.csv"
    saved = POOL.assign(age=POOL["age"] + 0.5).rename(columns=str.upper)
    saved.to_csv(path, index=False, sep=";", decimal=",")
    matched = match_personas(young_city_people(2), design_with(path), np.random.default_rng(0))
    assert list(matched["persona"]) == ["young, city", "older, city"]


def test_a_persona_whose_age_is_no_number_is_not_dropped_in_silence(tmp_path, caplog):
    path = tmp_path / "pool.csv"
    POOL.assign(age=["mid 20s", *POOL["age"][1:]]).to_csv(path, index=False)
    match_personas(young_city_people(1), design_with(path), np.random.default_rng(0))
    assert "column 'age': 1 answer(s) are no numbers, and were read as blank (row 2)" in caplog.text
