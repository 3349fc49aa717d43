import _thread
import threading

import pytest

from reasonpath.errors import InputError, RunStopped
from reasonpath.models.chat import Request
from reasonpath.models.forget import forget_respondent
from reasonpath.models.hub import Models
from reasonpath.models.settings import ModelSettings

REQUESTS = [Request("", f"q{i}", about=(f"r{i}",)) for i in range(10)]


def echo(request):
    return request.user


@pytest.fixture
def answer(store):
    def run(call=echo, name="mine", identity="1", workers=1, **caps):
        with Models(ModelSettings(**caps), store, 0) as models:
            replies = models.function(name, identity, call, workers).complete(REQUESTS)
            return replies, models.calls

    return run


def test_answers_are_stored_under_the_name_and_identity(answer):
    replies, _ = answer(workers=3)
    assert [reply.text for reply in replies] == [request.user for request in REQUESTS]
    assert [answer()[1], answer(identity="2")[1], answer(name="other")[1]] == [0, 10, 10]


def test_workers_run_together(answer):
    together = threading.Barrier(5)
    replies, _ = answer(lambda request: str(together.wait(60)), workers=5)
    assert {reply.text for reply in replies} == set("01234")


def test_none_is_a_failure_that_the_next_run_asks_again(answer):
    replies, _ = answer(lambda request: None if request.user == "q3" else "Yes")
    assert [i for i, reply in enumerate(replies) if reply.status != "ok"] == [3]
    assert answer()[1] == 1


def test_an_exception_passes_through_and_finished_answers_are_kept(answer):
    with pytest.raises(ZeroDivisionError):
        answer(lambda request: str(1 / (int(request.user[1]) - 4)))
    assert answer()[1] == 6


def test_ctrl_c_does_not_wait_for_a_stuck_call(answer):
    release = threading.Event()

    def stuck(request):
        if request.user == "q4":
            _thread.interrupt_main()
            release.wait(60)
        return "Yes"

    with pytest.raises(KeyboardInterrupt):
        answer(stuck, workers=2)
    release.set()
    assert 1 <= answer()[1] <= 7


def test_the_call_cap_holds_and_the_run_resumes(answer):
    with pytest.raises(RunStopped, match="max_calls"):
        answer(workers=4, max_calls=7)
    assert answer(max_calls=3)[1] == 3


def test_a_dry_run_counts_calls_and_makes_none(store):
    with Models(ModelSettings(), store, 0, dry_run=True) as models:
        models.function("mine", "1", pytest.fail, 1).complete(REQUESTS)
        assert models.estimate()[["calls", "cost_high"]].values.tolist() == [[10, 0]]


def test_withdrawal_reaches_a_function_s_answers(answer, store):
    answer()
    forget_respondent(store, "r2", [])
    assert answer()[1] == 1


def test_an_answer_that_is_not_text_is_explained(answer):
    with pytest.raises(InputError, match="mine returned a dict"):
        answer(lambda request: {})
