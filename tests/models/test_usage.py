import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.endpoint import Endpoint, completion, error

from reasonpath.errors import RunStopped
from reasonpath.models.chat import Request
from reasonpath.models.endpoint.limits import RateLimiter
from reasonpath.models.hub import Models

PRICES = {"input_price": 2, "output_price": 10}


def test_usage_tells_this_run_from_all_the_replies_used(ask):
    with Endpoint(lambda call: completion("Yes", tokens=(100, 30), reasoning=10)) as server:
        ask(server.settings(**PRICES), 3)
        _, usage = ask(server.settings(**PRICES), 5)
        _, unpriced = ask(server.settings(), 6)
    assert (usage.calls, usage.reused, usage.replies) == (2, 3, 5)
    assert (usage.input_tokens, usage.output_tokens, usage.reasoning_tokens) == (200, 60, 20)
    assert (usage.cost, usage.total_cost) == pytest.approx((2 * 500e-6, 5 * 500e-6))
    assert unpriced.isna()["cost"]


def test_the_call_cap_is_exact_and_the_same_settings_resume(ask):
    with Endpoint(lambda call: call.user, delay=0.01) as server:
        for sent in (10, 20):
            with pytest.raises(RunStopped, match="max_calls"):
                ask(server.settings(max_calls=10), 30)
            assert len(server.calls) == sent
        replies, _ = ask(server.settings(max_calls=10), 30)
    assert [reply.text for reply in replies] == [f"q{i}" for i in range(30)]
    assert len(server.calls) == 30


def test_retries_count_towards_the_call_cap(ask):
    with Endpoint(lambda call: error(500)) as server, pytest.raises(RunStopped, match="max_calls"):
        ask(server.settings(max_calls=3), 2)
    assert len(server.calls) == 3


def test_the_cost_cap_allows_for_calls_in_flight(ask):
    each = (10 * 2 + 20 * 10) / 1e6
    with Endpoint(lambda call: completion("Yes", tokens=(10, 20)), delay=0.01) as server:
        with pytest.raises(RunStopped, match="max_cost"):
            ask(server.settings(max_cost=10.5 * each, **PRICES), 50, max_tokens=20)
        assert len(server.calls) == 10
        _, usage = ask(server.settings(max_cost=1, **PRICES), 50, max_tokens=20)
    assert (usage.calls, usage.reused) == (40, 10)


@pytest.mark.parametrize("spread", [0, 0.4])
def test_the_cost_cap_holds_when_calls_cost_far_more_than_their_limit(ask, spread):
    costs = []

    def thinker(call):
        costs.append(1 + spread * (len(costs) % 3))
        return completion("Yes", tokens=(0, int(costs[-1] * 100_000)))

    with Endpoint(thinker, delay=0.05) as server, pytest.raises(RunStopped, match="max_cost"):
        ask(server.settings(max_cost=5, **PRICES), 50)
    assert 2 < sum(costs) <= 5


def test_a_capped_run_opens_up_once_it_knows_the_cost(ask):
    with Endpoint(delay=0.05) as server:
        ask(server.settings(max_cost=5, concurrency=4, **PRICES), 20)
    assert server.calls[1].time - server.calls[0].time >= 0.05 and server.most_in_flight > 2


def test_a_dry_run_calls_nothing_and_brackets_the_cost(ask, store):
    requests = [Request("Be brief.", f"q{i}") for i in range(10)]
    with Endpoint(lambda call: completion("Yes", tokens=(12, 600), reasoning=500)) as server:
        settings = server.settings(**PRICES)
        ask(settings, 4)
        with Models(settings, store, 0, dry_run=True) as models:
            replies = models.chat("simulator").complete(requests, label="arm")
            assert models.embedder("en").embed(["a", "b"]).shape[0] == 2
            chat, embeddings = models.estimate().itertuples()
        assert len(server.calls) == 4
        _, usage = ask(settings, 10)
    assert [reply.status for reply in replies] == ["ok"] * 4 + ["error"] * 6
    assert (chat.label, chat.calls, chat.reused, embeddings.calls) == ("arm", 6, 4, 1)
    assert chat.cost_low < usage.cost < chat.cost_high


def test_a_first_dry_run_writes_nothing(store):
    with Endpoint() as server, Models(server.settings(), store, 0, dry_run=True) as models:
        models.chat("simulator").complete([Request("", "Hello", about=("r1",))])
        assert models.entailment("any").score([("a", "b")]).tolist() == [[0, 1, 0]]
    assert not list(store.parent.iterdir())


def test_concurrency_and_requests_a_minute_are_kept(ask):
    with Endpoint(delay=0.05) as server:
        ask(server.settings(concurrency=3), 12)
        assert 1 < server.most_in_flight <= 3
        before = server.calls[-1].time
        ask(server.settings(requests_per_minute=600), 5, seed=1)
    assert server.calls[-1].time - before >= 0.4


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=200), st.integers(1, 300))
def test_no_minute_exceeds_either_limit(sizes, per_minute):
    limiter, now, sent = RateLimiter(per_minute, 1000), 0.0, []
    for size in sizes:
        now += limiter.delay(now, size)
        limiter.sent(now, size)
        sent.append((now, size))
    for start, _ in sent:
        minute = [size for moment, size in sent if start <= moment <= start + 60]
        assert len(minute) <= per_minute and sum(minute) <= 1000


def test_a_request_larger_than_the_token_limit_goes_alone():
    limiter = RateLimiter(None, 100)
    assert limiter.delay(0, 500) == 0
    limiter.sent(0, 500)
    assert 60 <= limiter.delay(0, 1) < 61
