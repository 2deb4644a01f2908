"""Connections that send nothing cannot keep others out. All are made to the test's own server."""

import asyncio
import contextlib
import re
import socket
import ssl
import urllib.parse

import grpc
import psutil
import pytest

from delve_arena.v1.arena_pb2 import ListGamesRequest
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_bots.sdk.channels import NO_PROXY
from delve_clients.web.connections import Listener
from delve_games.open_files import raise_open_files_limit
from tests.clients.web.test_gateway import FRIENDS, call, next_part, status, streamed
from tests.support import make_certificate, serving

FILES = 256
FEW_FILES = ("sh", "-c", f'ulimit -n {FILES} && exec "$@"', "sh")


@contextlib.contextmanager
def page_with_few_files(*flags):
    with serving("--web-port=0", "--thinkers=1", *flags, prefix=FEW_FILES) as (_, running):
        yield re.search(r"https?://\S+", running.said)[0]


@contextlib.contextmanager
def silent_connections(port, count=FILES + 50):
    raise_open_files_limit()
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(socket.create_connection(("127.0.0.1", port), 60)) for _ in range(count)]


@pytest.mark.slow
def test_the_page_and_a_follower_outlast_more_silent_connections_than_it_may_open_files():
    with page_with_few_files() as site:
        _, made = call(site, "Lobby/CreateTable", FRIENDS)
        with streamed(site, "Lobby/FollowTable", {"tableId": made["table"]["id"]}) as following:
            before = next_part(following)[1]["table"]
            with silent_connections(urllib.parse.urlsplit(site).port) as silent:
                assert (status(site), silent[0].recv(1)) == (200, b"")
                (code,) = (seat["code"] for seat in made["table"]["chairs"] if seat.get("code"))
                assert call(site, "Lobby/JoinTable", {"code": code})[0] == 200
                assert next_part(following)[1]["table"] != before


@pytest.mark.slow
def test_connections_that_never_begin_tls_make_room_too(tmp_path):
    certificate, key = make_certificate(tmp_path)
    with (
        page_with_few_files(f"--tls-cert={certificate}", f"--tls-key={key}") as site,
        silent_connections(urllib.parse.urlsplit(site).port) as silent,
    ):
        assert status(site, tls=ssl.create_default_context(cafile=certificate)) == 200
        silent[0].setblocking(False)
        assert silent[0].recv(1) == b""


@pytest.mark.slow
def test_connections_to_the_grpc_port_leave_the_server_files_to_work_with():
    with (
        serving("--no-web", "--thinkers=1", prefix=FEW_FILES) as (target, running),
        grpc.insecure_channel(target, [NO_PROXY]) as channel,
    ):
        assert ArenaStub(channel).ListGames(ListGamesRequest()).games
        with silent_connections(int(target.rpartition(":")[2])) as silent:
            assert silent[-1].recv(1) == b""
            assert psutil.Process(running.process.pid).num_fds() < FILES - 50
            assert ArenaStub(channel).ListGames(ListGamesRequest()).games


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="Only Linux shows another process's limit.")
def test_a_server_raises_a_low_limit_on_open_files():
    with serving("--no-web", prefix=("sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh")) as (_, running):
        assert psutil.Process(running.process.pid).rlimit(psutil.RLIMIT_NOFILE)[0] == raise_open_files_limit()


@contextlib.asynccontextmanager
async def listening(**limits):
    async def hold(reader, writer):
        await reader.read()
        writer.close()

    listener = Listener(socket.create_server(("127.0.0.1", 0)).detach(), **limits)
    async with await asyncio.start_server(hold, sock=listener), asyncio.timeout(60):
        yield listener.getsockname()


def test_a_connection_that_never_finishes_its_request_is_dropped():
    async def run():
        async with listening(limit=10, idle_seconds=0.1) as address:
            reader, writer = await asyncio.open_connection(*address)
            with contextlib.closing(writer):
                writer.write(b"GET / HT")
                return await reader.read()

    assert asyncio.run(run()) == b""
