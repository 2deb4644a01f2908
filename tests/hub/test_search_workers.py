"""How the Advisor's processes are shared, and stopped."""

import asyncio
import contextlib
import functools
import multiprocessing
import os
import time

import pytest

from delve_hub.advisor import REQUESTS_PER_WORKER, AdvisorService, SearchWorkers
from delve_server.refusals import OverLimitError, UnavailableError
from tests.support import wait_for


def wait_for_file(path):
    while not path.exists():
        time.sleep(0.01)
    return b""


def run(scenario):
    async def bounded():
        with contextlib.closing(SearchWorkers(1)) as workers:
            return await asyncio.wait_for(scenario(workers), 120)

    return asyncio.run(bounded())


@pytest.mark.slow
def test_a_hint_is_answered_while_a_search_runs_and_then_callers_take_turns(tmp_path):
    async def scenario(workers):
        answered = []

        async def ask(caller, **options):
            await workers.run(wait_for_file, tmp_path / caller, caller=caller, **options)
            answered.append(caller)

        for caller in ("second", "player"):
            (tmp_path / caller).touch()
        searches = [asyncio.create_task(ask(caller)) for caller in ["first"] * 3 + ["second"] * 2]
        await asyncio.create_task(ask("player", is_hint=True))
        (tmp_path / "first").touch()
        await asyncio.gather(*searches)
        return answered

    assert run(scenario) == ["player", "first", "second", "first", "second", "first"]


def test_a_caller_who_fills_their_share_leaves_room_for_others_and_a_cancelled_request_frees_it(tmp_path):
    async def scenario(workers):
        def ask(caller):
            return asyncio.create_task(workers.run(wait_for_file, tmp_path / "go", caller=caller))

        held = [ask("greedy") for _ in range(REQUESTS_PER_WORKER)]
        with pytest.raises(OverLimitError, match="requests of yours"):
            await ask("greedy")
        held.pop().cancel()
        held += [ask("other"), ask("greedy")]
        (tmp_path / "go").touch()
        return await asyncio.gather(*held)

    assert run(scenario) == [b""] * (REQUESTS_PER_WORKER + 1)


def sign_in(folder):
    (folder / str(os.getpid())).touch()


def has_signed_in(folder):
    return bytes([(folder / str(os.getpid())).exists()])


@pytest.mark.slow
def test_every_process_warms_up_before_its_first_job_and_the_spare_one_ahead_of_need(tmp_path):
    async def scenario():
        with contextlib.closing(SearchWorkers(1, functools.partial(sign_in, tmp_path))) as workers:
            await workers.wait_until_warm(120)
            assert len(list(tmp_path.iterdir())) == 1
            search = asyncio.create_task(workers.run(wait_for_file, tmp_path / "go", caller="app"))
            await asyncio.to_thread(wait_for, lambda: len(list(tmp_path.iterdir())) == 2)
            assert await workers.run(has_signed_in, tmp_path, caller="player", is_hint=True) == b"\1"
            (tmp_path / "go").touch()
            await search

    asyncio.run(scenario())


@pytest.mark.slow
def test_a_lost_process_fails_its_own_request_and_not_those_that_wait():
    async def scenario(workers):
        asked = workers.run(os._exit, 1, caller="a"), workers.run(bytes, 1, caller="b")
        return await asyncio.gather(*asked, return_exceptions=True)

    lost, answer = run(scenario)
    assert (type(lost), answer) == (UnavailableError, b"\0")


def test_stopping_the_advisor_ends_its_own_processes_and_none_of_its_callers():
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    bystander = context.Process(target=theirs.recv, daemon=True)
    bystander.start()
    before = set(multiprocessing.active_children())
    advisor = AdvisorService(1)
    (worker,) = set(multiprocessing.active_children()) - before
    advisor.close()
    assert multiprocessing.connection.wait([worker.sentinel], 60)
    ours.send(None)
    bystander.join(60)
    assert bystander.exitcode == 0
