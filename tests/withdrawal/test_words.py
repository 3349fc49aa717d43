import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasonpath.withdrawal import search
from reasonpath.withdrawal.words import Words

OTHERS = ["The price is far too high for what you get in the bottle.", "価格が高すぎると思います"]


@pytest.mark.parametrize(
    ("theirs", "text", "found"),
    [
        (OTHERS[0], OTHERS[0], False),
        ("far too high", "It is far too high.", False),
        (
            "My aunt in Tromsø says it stains, every single time",
            "AUNT IN TROMSØ SAYS: it stains every",
            True,
        ),
        (f"{OTHERS[0]} My ferret agrees with me.", OTHERS[0], False),
        ("祖母の庭の金木犀を思い出す香りです", "「庭の金木犀を思い出す香り」", True),
    ],
)
def test_only_what_nobody_else_wrote_is_a_trace(theirs, text, found):
    assert Words([theirs], OTHERS).found_in(text) == found


@given(st.integers(0, 300))
def test_a_passage_is_found_across_the_pieces_of_a_large_file(tmp_path_factory, offset):
    passage = "the hedgehog under my porch would like this one"
    path = tmp_path_factory.getbasetemp() / "large.bin"
    path.write_bytes(b"\0" * offset + passage.encode() + b"\xff" * 200)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_PIECE_BYTES", 20)
        assert any(map(Words([passage], OTHERS).surely_in, search.texts_in(path)))
