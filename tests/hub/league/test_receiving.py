"""Uploads on their way at the deadline, and what else a token may do, over real gRPC with no workers."""

import asyncio
import contextlib
import datetime
import time
import types

import grpc
import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1 import organiser_pb2
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_arena.v1.organiser_pb2_grpc import OrganiserStub
from delve_bots.sdk.channels import NO_PROXY, bearer
from delve_hub.league import authors, events, members, receiving, versions
from delve_hub.league.running import RunningLeague
from delve_hub.league.sandbox_status import SandboxStatus
from delve_server.arena import Arena
from delve_server.hosting import Host
from delve_server.open_play import OpenPlay
from delve_server.refusals import NotNowError
from tests.hub.league.builders import admitted, archive, author, with_rules

HOUR = 3600
SMALL = pb.SubmitRequest(file_name="bot.py", data=b"pass")
LARGE = pb.SubmitRequest(file_name="bot.py", data=b"#" * (receiving.LARGE_BYTES + 1))


@pytest.fixture
def league(league):
    return with_rules(league, run_submissions_without_a_sandbox=True, remote_bots=True)


@contextlib.asynccontextmanager
async def served(league):
    running, play = RunningLeague(league, SandboxStatus(league, print)), OpenPlay(Arena())
    async with (
        Host(play, services=running.services(play)) as host,
        grpc.aio.insecure_channel(host.target, [NO_PROXY]) as channel,
    ):
        yield LeagueStub(channel), OrganiserStub(channel)
        await running.stop_remote_bots()


def enrolled(league, name):
    return bearer(authors.issue_token(league, name, new=True).token)


def pass_the_deadline(league):
    past = datetime.datetime.now(datetime.UTC) - datetime.timedelta(seconds=1)
    league.rules = league.rules.model_copy(update={"deadline": past})


def test_slow_uploads_make_nobody_else_late_and_the_finals_wait(league, monkeypatch):
    skipped, taken = [0], asyncio.Queue()

    class Places(asyncio.Semaphore):
        async def acquire(self):
            taken.put_nowait(self.locked())
            return await super().acquire()

    # The uploads begin an hour before the deadline, and then two hours pass.
    clock = types.SimpleNamespace(
        time=lambda: time.time() - HOUR + skipped[0], monotonic=lambda: time.monotonic() + skipped[0]
    )
    monkeypatch.setattr(receiving, "time", clock)
    monkeypatch.setattr(receiving, "MAX_LARGE", 1)
    monkeypatch.setattr(receiving.asyncio, "Semaphore", Places)

    async def run():
        async with served(league) as (stub, _):
            slow = stub.Submit(metadata=enrolled(league, "slow"))
            await slow.write(LARGE)
            assert await taken.get() is False
            queued = stub.Submit([LARGE], metadata=enrolled(league, "queued"))
            assert await taken.get() is True
            await stub.Submit([SMALL], metadata=enrolled(league, "small"))
            pass_the_deadline(league)
            skipped[0] = 2 * HOUR
            assert not league.finals_are_due
            await slow.done_writing()
            assert await slow.code() is grpc.StatusCode.FAILED_PRECONDITION
            assert (await queued).version.time.seconds < league.rules.deadline.timestamp()

    asyncio.run(run())
    assert league.finals_are_due
    assert [one.author_name for one in versions.with_status(league, versions.PENDING)] == ["small", "queued"]


def test_an_upload_that_stalls_is_ended(league, monkeypatch):
    monkeypatch.setattr(receiving, "IDLE_SECONDS", 0.01)

    async def run():
        async with served(league) as (stub, _):
            assert "stalled" in await stub.Submit(metadata=enrolled(league, "ada")).details()

    asyncio.run(run())
    assert league.uploads_in_flight == set()


def test_a_bot_cannot_be_retired_after_its_authors_own_deadline(league):
    for name in ("ada", "bob"):
        admitted(league, name)
    pass_the_deadline(league)
    events.extend(league, "bob", datetime.datetime(2100, 1, 1, tzinfo=datetime.UTC))
    with pytest.raises(NotNowError, match="deadline has passed"):
        versions.retire(league, author(league, "ada"), "bot")
    versions.retire(league, author(league, "bob"), "bot")
    assert [one.author_name for one in versions.in_play(league)] == ["", "ada"]


@pytest.mark.slow
def test_someone_who_moves_stops_playing_their_old_teams_remote_bot(league):
    ada, _ = enrolled(league, "ada"), enrolled(league, "bob")
    events.move(league, "ada", "Red", new=True)
    events.move(league, "bob", "Red")

    async def run():
        async with served(league) as (stub, _):
            connection = stub.Connect(pb.ConnectRequest(bot="bot"), metadata=ada)
            await connection.read()
            events.move(league, "ada", "Blue", new=True)
            assert await connection.code() is grpc.StatusCode.UNAUTHENTICATED

    asyncio.run(run())


def test_the_page_tells_a_person_from_a_team_that_is_named_as_their_id(league):
    for name, team in [("Ada", "7"), ("Bob", "8")]:
        enrolled(league, name)
        events.move(league, name, team, new=True)
    league.db.write("UPDATE members SET roster_id = '7' WHERE name = 'Bob'")
    ada, bob = author(league, "7"), author(league, "8")
    versions.submit(league, bob, "bot", archive())
    metadata = bearer(authors.issue_organiser_token(league))

    async def run():
        async with served(league) as (_, stub):
            issued = await stub.IssueToken(organiser_pb2.IssueTokenRequest(person="7"), metadata=metadata)
            assert (authors.holder_of(league, issued.token).member, issued.rejected_uploads) == (
                bob.member,
                1,
            )
            await stub.Extend(
                organiser_pb2.ExtendRequest(author="7", until={"seconds": 1 << 32}), metadata=metadata
            )
            renaming = organiser_pb2.RenameRequest(name="7", new_name="Robert", is_person=True)
            await stub.Rename(renaming, metadata=metadata)
            await stub.Rename(organiser_pb2.RenameRequest(name="7", new_name="Seven"), metadata=metadata)

    asyncio.run(run())
    authors.check_token(league, ada)
    assert {one.name: one.team for one in members.listed(league)} == {"Ada": "Seven", "Robert": "8"}
    assert [one.name for one in authors.listed(league) if one.extension] == ["Seven"]
