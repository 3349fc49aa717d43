"""Keys under pinned revisions. Stand-ins take the place of the embedded back ends."""

import numpy as np
import pytest

from reasonpath.models import revisions
from reasonpath.models.chat import RawReply, Request
from reasonpath.models.forget import forget_respondent
from reasonpath.models.hub import Models
from reasonpath.models.settings import ModelSettings


class KeyAsText:
    def run(self, requests, account, deliver):
        account.calls += len(requests)
        deliver({key: RawReply("ok", key.hex()) for key in requests})


class Ones:
    def run(self, inputs, account, deliver):
        account.calls += len(inputs)
        deliver(inputs, np.ones((len(inputs), 3)), [1] * len(inputs))


@pytest.fixture
def run(store, monkeypatch):
    """Chat, embed and score with a model at this revision. None is how the first release ran."""
    monkeypatch.setattr(Models, "_new_chat_backend", lambda *_: KeyAsText())
    monkeypatch.setattr(Models, "_encoder_backend", lambda *_: Ones())

    def at(revision, text="a"):
        monkeypatch.setitem(revisions.PINNED, "m", revision)
        with Models(ModelSettings(simulator={"model": "m"}), store, 0) as models:
            embedder, entailment = models.embedder("en", "m"), models.entailment("m")
            lacking = [embedder.lacks([text]), entailment.lacks([(text, "b")])]
            (reply,) = models.chat("simulator").complete([Request("", text, about=("r1",))])
            embedder.embed([text])
            entailment.score([(text, "b")])
            calls = models.usage().calls.tolist()
        assert lacking == [bool(n) for n in calls[1:]]
        return calls, reply.text

    return at


def test_a_new_revision_computes_afresh_from_the_same_seed(run):
    (first, drawn), (again, _), (moved, redrawn) = run("one"), run("one"), run("two")
    assert (first, again, moved) == ([1, 1, 1], [0, 0, 0], [1, 1, 1])
    assert drawn == redrawn


def test_results_from_before_the_pin_are_found(run):
    run(None)
    assert run("one")[0] == [0, 0, 0]
    assert run("one", "new")[0] == [1, 1, 1]


@pytest.mark.parametrize("stored_at", [None, "one"])
def test_withdrawal_finds_a_reply_under_either_key(run, store, stored_at):
    run(stored_at)
    run("one")
    assert forget_respondent(store, "r1", []) == 1


def test_a_user_pins_a_model_in_its_name():
    name = f"some/model@{'a1' * 20}"
    assert (revisions.repository_of(name), revisions.revision_of(name)) == ("some/model", "a1" * 20)
    assert revisions.revision_of("my@folder") is None


def test_every_default_model_is_pinned():
    settings = ModelSettings()
    blocks = [settings.role("simulator"), *map(settings.embedder_for, ["en", "pt"])]
    assert all(block.revision for block in blocks)
