"""TLS, tokens, and each caller's limits."""

import asyncio
import contextlib
import shutil
import socket

import grpc
import pytest
from grpc_health.v1 import health_pb2

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_bots.sdk.channels import NO_PROXY, Server
from delve_games import DelveError, InputError
from delve_hub import NetworkSettings, server_log
from delve_hub.interceptor import CallLimits, LimitInterceptor
from delve_runner.processes.tunnel import tunnel
from delve_server import Host
from delve_server.arena import Arena
from delve_server.open_play import OpenPlay
from tests.server.remote import bearer, refused
from tests.support import Background, delve, make_certificate, serving

TOKENS = "first-token-0123456789", "second-token-0123456789"
CREATE = pb.CreateMatchRequest(game="fortune")


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    certificate, key = make_certificate(folder)
    (folder / "tokens").write_text("# Apps\n" + "\n".join(TOKENS))
    with serving(f"--tls-cert={certificate}", f"--tls-key={key}", f"--tokens={folder / 'tokens'}") as (
        target,
        _,
    ):
        yield Server(target, certificate)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "example.org"])
def test_listening_beyond_loopback_needs_tls_and_tokens_or_the_flag(host, tmp_path):
    tls = {"certificate": tmp_path, "key": tmp_path}
    with pytest.raises(InputError, match=r"Add --tls-cert and --tls-key\. On"):
        NetworkSettings().check(host, has_league=True)
    with pytest.raises(InputError, match="Add --league or --tokens"):
        NetworkSettings(**tls).check(host, has_league=False)
    for allowed in (NetworkSettings(**tls, tokens=tmp_path), NetworkSettings(insecure=True)):
        assert allowed.check(host, has_league=False) is None


@pytest.mark.slow
def test_a_certificate_with_another_key_is_explained(tmp_path):
    (tmp_path / "other").mkdir()
    flags = (
        f"--tls-cert={make_certificate(tmp_path)[0]}",
        f"--tls-key={make_certificate(tmp_path / 'other')[1]}",
    )
    assert "not a certificate and its key" in delve("serve", "--port=0", *flags, status=2).stderr


@pytest.mark.slow
def test_a_client_without_tls_or_that_trusts_another_certificate_is_told_what_to_do(private, tmp_path):
    for server in (Server(private.address), Server(private.address, make_certificate(tmp_path)[0])):
        with server.channel() as channel, pytest.raises(DelveError, match="--ca"), server.explaining():
            ArenaStub(channel).ListGames(pb.ListGamesRequest(), timeout=30)


class Remote(Server):
    """A server on loopback that is spoken to as one on another machine would be."""

    uses_tls = True


def call_through_a_tunnel(server):
    """Returns how two calls ended, and what the tunnel reported."""

    async def run():
        async with tunnel(server, (reports := []).append) as target:
            for _ in range(2):
                own = ("grpc.use_local_subchannel_pool", 1)
                async with grpc.aio.insecure_channel(target, [NO_PROXY, own]) as channel:
                    status = await ArenaStub(channel).ListGames(pb.ListGamesRequest(), timeout=30).code()
        return status.name, reports

    return asyncio.run(run())


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_channel_and_the_tunnel_both_trust_the_systems_roots(private, tmp_path, monkeypatch, variable):
    root = shutil.copy(private.authority, tmp_path / "0123abcd.0")
    monkeypatch.setenv(variable, str(root if variable == "SSL_CERT_FILE" else tmp_path))
    with Remote(private.address).channel() as channel:
        assert ArenaStub(channel).ListGames(pb.ListGamesRequest(), timeout=30).games
    assert call_through_a_tunnel(Remote(private.address)) == ("OK", [])


def test_a_system_with_no_roots_gets_the_public_ones(tmp_path, monkeypatch):
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "none"))
    assert len(Remote("127.0.0.1:1").tls_context().get_ca_certs()) > 50


def test_the_tunnel_says_once_why_it_cannot_reach_a_server(private):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {private.address: "not trusted", f"127.0.0.1:{closed.getsockname()[1]}": "Is it running?"}
        for address, cause in causes.items():
            status, (report,) = call_through_a_tunnel(Remote(address))
            assert (status, address in report, cause in report) == ("UNAVAILABLE", True, True)


@pytest.mark.slow
def test_a_bot_that_speaks_no_tls_plays_through_bot_run(private):
    with private.channel() as channel:
        stub, seat = ArenaStub(channel), pb.Player(token="both-seats")
        request = pb.CreateMatchRequest(game="fortune", players=[seat, seat])
        match = stub.CreateMatch(request, metadata=bearer(TOKENS[1])).match
        flags = f"--server={private.address}", f"--ca={private.authority}", f"--token={seat.token}"
        with Background("bot", "run", "random", *flags):
            assert list(stub.Watch(pb.WatchRequest(match_id=match.id), timeout=60))[-1].ended.decisions > 0


@pytest.mark.slow
def test_matches_need_a_token_and_each_token_has_its_share(private):
    with private.channel() as channel:
        stub = ArenaStub(channel)
        made = [stub.CreateMatch(CREATE, metadata=bearer(TOKENS[0])) for _ in range(CallLimits().matches)]
        for token in (None, "a-stranger-0123456789", made[0].tokens[0]):
            with refused("UNAUTHENTICATED", "needs a token"):
                stub.CreateMatch(CREATE, metadata=bearer(token))
        with refused("RESOURCE_EXHAUSTED", "100 matches in play"):
            stub.CreateMatch(CREATE, metadata=bearer(TOKENS[0]))
        stub.CreateMatch(CREATE, metadata=bearer(TOKENS[1]))
        stub.Resign(pb.ResignRequest(match_id=made[0].match.id), metadata=bearer(made[0].tokens[0]))
        stub.CreateMatch(CREATE, metadata=bearer(TOKENS[0]))


def test_a_caller_who_calls_too_often_or_holds_too_many_open_is_refused_and_others_are_not():
    async def run():
        async with limited_channel(calls_a_second=0.001, burst=5, open_calls=2) as channel:
            stub = ArenaStub(channel)

            async def status(token):
                return (await stub.ListGames(pb.ListGamesRequest(), metadata=bearer(token)).code()).name

            hasty = [await status(TOKENS[0]) for _ in range(7)]
            made = await stub.CreateMatch(CREATE, metadata=bearer(TOKENS[1]))
            request, seat = pb.WatchRequest(match_id=made.match.id), made.tokens[0]
            watching = [stub.Watch(request, metadata=bearer(seat)) for _ in range(2)]
            for stream in watching:
                await stream.read()
            return hasty, await status(seat), await status(made.tokens[1])

    assert asyncio.run(run()) == (["OK"] * 5 + ["RESOURCE_EXHAUSTED"] * 2, "RESOURCE_EXHAUSTED", "OK")


LIST_GAMES = "/delve_arena.v1.Arena/ListGames"


@contextlib.asynccontextmanager
async def limited_channel(**limits):
    play = OpenPlay(Arena())
    interceptor = LimitInterceptor(
        play.arena, lambda token: token if token in TOKENS else None, CallLimits(**limits)
    )
    async with (
        Host(play, interceptors=[interceptor]) as host,
        grpc.aio.insecure_channel(host.target, [NO_PROXY]) as channel,
    ):
        yield channel


def forwarded(address, token=None):
    """The metadata of a call that a gateway passes on. Nothing is sent to the address."""
    return (("x-forwarded-for", address), *bearer(token))


async def status_for(channel, metadata):
    return (await channel.unary_unary(LIST_GAMES)(b"", metadata=metadata).code()).name


@pytest.mark.parametrize(
    ("method", "request_bytes"),
    [
        ("/grpc.health.v1.Health/Watch", health_pb2.HealthCheckRequest(service="x").SerializeToString()),
        ("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", None),
        (LIST_GAMES, None),
    ],
    ids=["health", "reflection", "a call that never sends its request"],
)
def test_every_kind_of_open_call_counts_against_its_caller(method, request_bytes):
    async def run():
        async with limited_channel(open_calls=2) as channel, asyncio.timeout(60):
            calls = []
            for number in range(3):
                calls.append(channel.stream_stream(method)(metadata=forwarded("192.0.2.1")))
                if request_bytes and number < 2:  # A write to a refused call would replace its status.
                    await calls[-1].write(request_bytes)
                    await calls[-1].read()
            first_to_end = await next(asyncio.as_completed([call.code() for call in calls]))
            others = [await status_for(channel, forwarded(f"192.0.2.{host}")) for host in (1, 2)]
            for call in calls:
                call.cancel()
            while await status_for(channel, forwarded("192.0.2.1")) != "OK":
                await asyncio.sleep(0.01)
            return first_to_end.name, others

    assert asyncio.run(run()) == ("RESOURCE_EXHAUSTED", ["RESOURCE_EXHAUSTED", "OK"])


def test_an_address_cannot_pass_its_limit_by_holding_many_seats():
    async def run():
        async with limited_channel(open_calls_an_address=2) as channel:
            stub = ArenaStub(channel)
            made = await stub.CreateMatch(CREATE)
            request = pb.WatchRequest(match_id=made.match.id)
            watching = [stub.Watch(request, metadata=forwarded("192.0.2.1", seat)) for seat in made.tokens]
            for stream in watching:
                await stream.read()
            return [
                await status_for(channel, forwarded(f"192.0.2.{host}", made.tokens[0])) for host in (1, 2)
            ]

    assert asyncio.run(run()) == ["RESOURCE_EXHAUSTED", "OK"]


def test_a_callers_refusals_are_logged_once_a_minute(monkeypatch):
    logged = []
    monkeypatch.setattr(server_log, "info", lambda event, **facts: logged.append((event, facts["caller"])))

    async def run():
        async with limited_channel(calls_a_second=0.001, burst=1) as channel:
            return [await status_for(channel, forwarded(f"192.0.2.{host}")) for host in (1, 1, 1, 2, 2)]

    assert asyncio.run(run()).count("RESOURCE_EXHAUSTED") == 3
    assert logged == [("refused", "address 192.0.2.1"), ("refused", "address 192.0.2.2")]
