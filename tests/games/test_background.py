"""Work in a thread of its own."""

import threading

from delve_games.background import in_thread


def test_work_that_is_cancelled_still_ends_with_its_result():
    may_end = threading.Event()
    future = in_thread(may_end.wait)
    future.cancel()
    may_end.set()
    assert future.result(60) is True
