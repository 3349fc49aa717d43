import contextlib
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.studies import refusal

from reasonpath.errors import InputError
from reasonpath.strict import Strict
from reasonpath.yamlio import load_model


class Item(Strict):
    text: str
    price: float = 0


class Example(Strict):
    format: Literal[1]
    words: list[str] = []
    items: dict[str, Item] = {}
    either: Item | list[str] = []
    flag: bool = False


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("yaml") / "example.yml"

    def load(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return load_model(path, Example)

    return load


def test_words_stay_as_typed(load):
    words = ["no", "on", "Yes", "true", "007", "010", "1.10", "1e3", "12:30", "2024-05-14", "None"]
    assert load(f"format: 1\nwords: [{', '.join(words)}, 7, 0.5]").words == [*words, "7", "0.5"]


def test_keys_stay_as_typed_and_fields_convert(load):
    result = load("format: 1\nflag: yes\nitems:\n  no: {text: a, price: 1.50}\n  01: {text: b}")
    assert result.flag is True
    assert {key: item.price for key, item in result.items.items()} == {"no": 1.5, "01": 0}


def test_every_problem_is_listed_with_its_line(load):
    text = "format: 1\nwrods: [a]\nflag: perhaps\nitems:\n  A: {text: a, prise: 1}\nflag: maybe\n"
    message = refusal(load, text)
    assert "4 problems" in message
    assert "line 2: unknown key 'wrods'. Did you mean 'words'?" in message
    assert "line 5: unknown key 'items.A.prise'. Did you mean 'price'?" in message
    assert "line 6: 'flag' is already set on line 3" in message
    assert "should be true or false" in message


def test_a_union_gives_only_its_deepest_complaint(load):
    message = refusal(load, "format: 1\neither: {text: a, prize: 2}")
    assert message.endswith("unknown key 'either.prize'. Did you mean 'price'?")
    assert "problems" not in message


def test_aliases_and_merges_work(load):
    items = load("format: 1\nitems:\n  A: &a {text: a, price: 2}\n  B: {<<: *a, text: b}").items
    assert items["B"] == Item(text="b", price=2)


def test_an_anchor_can_be_set_again_and_a_tag_keeps_text(load):
    assert load("format: 1\nwords: [&a x, *a, &a y, *a, !!str null]").words == [*"xxyy", "null"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_editors(load, encoding):
    assert load("format: 1\r\nwords: [é]\r\n", encoding).words == ["é"]


def test_text_pasted_from_a_page(load):
    assert load('format:\xa0"1"\nwords: [e\u0301]').words == ["é"]


ALIASES = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format: 2\nnew_key: 1", "format 2 is newer"),
        ("words: []", "`format: 1`"),
        ("", "holds no keys"),
        ("format: 1\n---\nformat: 1", "several documents"),
        ("format: 1\nitems:\n\tA: b", "line 3: not valid YAML"),
        ("```yaml\nformat: 1\n```", "line 1: ``` is no part"),
        ("format: 1\n```", "line 2: ``` is no part"),
        ("format: 1\nitems: {A: {text: light, fresh}}", "text after a comma"),
        ("words: !custom [a]", "tags are not read"),
        ("words: &loop [*loop]", "no earlier anchor"),
        pytest.param("words: " + "[" * 50_000, "limit of 20 levels", id="deep"),
        pytest.param(ALIASES, "aliases included", id="aliases"),
        pytest.param("#" * 2_000_001, "limit of 2,000,000 bytes", id="large"),
    ],
)
def test_refusals_name_the_cause(load, text, cause):
    assert cause in refusal(load, text)


def test_a_missing_file_is_named(tmp_path):
    assert "absent.yml" in refusal(load_model, tmp_path / "absent.yml", Example)


@given(st.lists(st.sampled_from([*"[]{}:,-&*!?\"'\n #", "items", "words", "<<", "a", "1", ": "])))
def test_any_text_is_read_or_refused(load, pieces):
    with contextlib.suppress(InputError):
        assert load("format: 1\n" + "".join(pieces)).format == 1
