"""A machine with no sandbox."""

import asyncio

import grpc
import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import NO_PROXY
from delve_hub.league import League, authors, versions
from delve_hub.league.maintenance import Maintenance
from delve_hub.league.running import run_league
from delve_hub.league.sandbox_status import RETRY_SECONDS, SandboxStatus
from delve_server import Host
from delve_server.arena import Arena
from delve_server.open_play import OpenPlay
from tests.hub.league.builders import archive, with_rules
from tests.server.remote import bearer
from tests.support import needs_sandbox, wait_for


@pytest.fixture
def broken(league):
    """A sandbox that cannot start, since a folder that it must show is missing."""
    path = league.folder / "league.toml"
    path.write_text(path.read_text().partition("[sandbox]")[0] + '[sandbox]\ntools = ["missing"]\n')
    return league


def submit(running):
    """Returns the statuses of a Submit and of a Connect."""
    metadata = bearer(authors.issue_token(running.league, "ada").token)

    def upload_status(target):
        """Blocks, since the asyncio client can say INTERNAL if it is refused while it writes."""
        with grpc.insecure_channel(target, [NO_PROXY]) as channel:
            parts = iter([pb.SubmitRequest(bot="bot", data=archive())])
            return LeagueStub(channel).Submit.future(parts, metadata=metadata).code().name

    async def call():
        play = OpenPlay(Arena())
        async with (
            Host(play, services=running.services(play)) as host,
            grpc.aio.insecure_channel(host.target, [NO_PROXY]) as channel,
        ):
            stub = LeagueStub(channel)
            upload = await asyncio.to_thread(upload_status, host.target)
            remote = stub.Connect(pb.ConnectRequest(bot="far"), metadata=metadata)
            return upload, (await remote.code()).name

    return asyncio.run(call())


@pytest.mark.slow
def test_submissions_are_refused_and_remote_bots_are_off_unless_the_organiser_says_otherwise(
    broken, shared_ray
):
    said = []
    with run_league(broken.folder, 1, said.append) as running:
        assert submit(running) == ("FAILED_PRECONDITION", "PERMISSION_DENIED")
    assert "There is no sandbox here" in said[0]
    with_rules(broken, run_submissions_without_a_sandbox=True, move_time="60s")
    with run_league(broken.folder, 1, said.append) as running:
        assert submit(running)[0] == "OK"
        wait_for(lambda: versions.of_bot(broken, "ada", "bot")[0].status == versions.ACTIVE)
    assert "WITHOUT a sandbox" in said[-1]


@pytest.mark.slow
def test_a_sandbox_that_is_mended_is_noticed_without_a_restart(broken):
    needs_sandbox()
    league, now = League(broken.folder), 0.0
    maintenance = Maintenance(league, status := SandboxStatus(league, print), lambda: now)
    (broken.folder / "missing").mkdir()
    maintenance.run_due_tasks()
    assert status.problem
    now += RETRY_SECONDS
    maintenance.run_due_tasks()
    assert status.problem is None
