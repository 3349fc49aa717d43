"""Thinking is given room, and is never taken for the answer."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.endpoint import Endpoint, Response, completion, error

from reasonpath.errors import RunStopped
from reasonpath.models.chat import RawReply, Request
from reasonpath.models.hub import Models
from reasonpath.models.store import ReplyStore
from reasonpath.models.thinking import without_thinking

FORMS = [
    "<think>{}</think>\n\n{}",
    "{}\n</think>\n\n{}",
    "<THINKING>{}</THINKING>{}",
    "<thought>{}</thought>{}",
    "[THINK]{}[/THINK]{}",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "{0}</think>{0}</think>{1}",
    "{1}<think>{0}</think>",
    "{1}<think>{0}",
]
WORDS = st.text("abc <>/{}\n", max_size=20)


@given(st.sampled_from(FORMS), WORDS, WORDS)
def test_only_the_answer_is_left(form, thinking, answer):
    assert without_thinking(form.format(f"Hm {thinking}.", f"Yes {answer}.")) == f"Yes {answer}."


@pytest.mark.parametrize("text", ["I think it is <b>fine</b>.", '{"quote": "a </think> b"}'])
def test_an_answer_without_thinking_is_left_alone(text):
    assert without_thinking(text) == text


def gemini(call, needed):
    """It counts its thinking only in the total."""
    limit = call.body["max_tokens"]
    done = limit > needed
    choice = {"finish_reason": "stop" if done else "length", "message": {"role": "assistant"}}
    choice["message"] |= {"content": "Yes."} if done else {}
    written = 2 * done
    total = 10 + min(limit, needed) + written
    usage = {"prompt_tokens": 10, "completion_tokens": written, "total_tokens": total}
    return Response({"choices": [choice], "usage": usage})


def opened_in_the_prompt(call, needed):
    limit, needed = call.body["max_tokens"], 20 if call.user == "Say OK." else needed
    if limit > needed:
        return completion("Let me see.\n</think>\n\nYes.", tokens=(10, needed + 2))
    return completion("Let me see. They may like", "length", (10, limit))


def gpt_5(call, needed):
    if "max_tokens" in call.body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    if call.body["max_completion_tokens"] > needed:
        return completion("Yes.", tokens=(10, needed + 2), reasoning=needed)
    return error(
        400, "Could not finish the message because max_tokens or model output limit was reached."
    )


def in_parts(call, needed):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]
    if call.body["max_tokens"] > needed:
        return completion([*parts, {"type": "text", "text": "Yes."}])
    return completion(parts, "length")


THINKERS = [gemini, opened_in_the_prompt, gpt_5, in_parts]


@pytest.mark.parametrize(("needed", "steps"), [(900, 1), (20_000, 3)])
@pytest.mark.parametrize("thinker", THINKERS)
def test_the_room_grows_once_for_the_whole_run(ask, thinker, needed, steps):
    with Endpoint(lambda call: thinker(call, needed)) as server:
        replies, usage = ask(server.settings(concurrency=1), 5)
    assert [(reply.status, reply.text) for reply in replies] == [("ok", "Yes.")] * 5
    assert 5 + steps <= usage.calls <= 5 + steps + 1


@pytest.mark.parametrize("thinker", THINKERS)
def test_a_model_that_never_stops_thinking_stops_the_run(ask, thinker):
    with (
        Endpoint(lambda call: thinker(call, 10**6)) as server,
        pytest.raises(RunStopped, match=r"token limit.*reasoning_tokens"),
    ):
        ask(server.settings(concurrency=1), 90)
    assert len(server.calls) <= 20


def test_a_talkative_model_gets_no_room(ask):
    def talkative(call):
        return completion("On and", "length", (10, 256)) if call.user in ("q0", "q1") else "OK"

    with Endpoint(talkative) as server:
        replies, _ = ask(server.settings(concurrency=1), 3)
    assert [reply.status for reply in replies] == ["cut_off", "cut_off", "ok"]
    assert [call.user for call in server.calls] == ["q0", "Say OK.", "q1", "q2"]
    assert server.calls[-1].body["max_tokens"] == 256


def test_room_that_exceeds_the_context_gives_way(ask):
    def small(call):
        limit = call.body.get("max_tokens", 1000)
        if limit > 1000:
            return error(400, "This model's maximum context length is 1024 tokens.")
        return completion("<think>Hm", "length") if limit < 500 else "<think>Hm</think>Yes."

    with Endpoint(small) as server:
        assert ask(server.settings())[0][0].text == "Yes."


def tokens(*steps):
    tops = [[{"token": t, "logprob": math.log(p)} for t, p in step.items()] for step in steps]
    return [{**top[0], "top_logprobs": top} for top in tops]


@pytest.mark.parametrize("opening", [[], [{"<think>": 0.9, "A": 0.1}]])
@pytest.mark.parametrize("apart", [False, True])
def test_probabilities_are_those_of_the_answer_s_first_token(ask, opening, apart):
    thinking = [*opening, {"Okay": 0.9, "A": 0.1}, {" B": 0.6, " A": 0.4}, {"</think>": 1}]
    written = tokens(*thinking, {"\n": 1}, {"B": 0.75, "A": 0.25})

    def model(call):
        some = written[: call.body["max_tokens"]]
        text, done = "".join(token["token"] for token in some), some == written
        finish, logprobs = "stop" if done else "length", {"content": some}
        if apart:
            return completion("B" * done, finish, logprobs=logprobs, reasoning_content=text)
        return completion(text, finish, logprobs=logprobs)

    with Endpoint(model) as server:
        replies, _ = ask(server.settings(), 3, choices=("A", "B"))
        (starved,), _ = ask(server.settings(reasoning_tokens=0), seed=1, choices=("A", "B"))
    assert [reply.probabilities for reply in replies] == [pytest.approx({"A": 0.25, "B": 0.75})] * 3
    assert (starved.status, starved.probabilities) == ("cut_off", None)


def test_thinking_that_an_earlier_version_stored_is_left_out_without_a_call(store):
    request = Request("", "Hello")
    with Endpoint() as server, Models(server.settings(), store, 0) as models:
        chat = models.chat("simulator")
        earlier = ReplyStore(store)
        earlier.add_replies(
            "m", [(chat._key(request, {}), request, RawReply("ok", "Hm</think>No"))]
        )
        earlier.close()
        assert chat.complete([request])[0].text == "No"
    assert not server.calls
