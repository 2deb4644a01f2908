"""The token bucket behind every limit on how often something may be done."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_hub.rate_limiter import RateLimiter
from delve_server.refusals import OverLimitError
from tests.hub.lobby.client import ManualClock


def test_a_bucket_refills_evenly_up_to_its_capacity_and_this_machine_has_no_limit():
    limiter = RateLimiter(3, 60, "cakes", clock := ManualClock())
    for seconds, allowed, wait in [(0, 3, 20), (19.5, 0, 1), (2, 1, 19), (9999, 3, 20)]:
        clock.advance(seconds)
        for _ in range(allowed):
            limiter.take("one")
        with pytest.raises(OverLimitError, match=rf"limit of 3 cakes in 1 min\. Wait {wait} s"):
            limiter.take("one")
        limiter.take(None)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(capacity=st.integers(1, 1000), seconds=st.floats(0.1, 3600), now=st.floats(0, 1e8))
def test_a_burst_gets_exactly_the_capacity_and_does_not_affect_other_keys(capacity, seconds, now):
    limiter = RateLimiter(capacity, seconds, "calls", lambda: now)
    for _ in range(capacity):
        limiter.take("one")
    limiter.take("another")
    with pytest.raises(OverLimitError):
        limiter.take("one")


def test_only_buckets_that_are_not_yet_full_again_are_remembered():
    limiter = RateLimiter(1, 10, "calls", clock := ManualClock())
    for key in range(100):
        clock.advance(1)
        limiter.take(str(key))
    assert list(limiter._buckets) == [str(key) for key in range(89, 100)]
