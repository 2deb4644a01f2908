"""The gateway, over plain HTTP."""

import asyncio
import contextlib
import http.client
import json
import socket
import ssl
import struct
import urllib.parse

import grpc
import pytest

from delve_clients.web import hosting
from delve_hub import NetworkSettings
from delve_hub.lobby.store import Store
from tests.clients.web.visitor import web_server
from tests.support import delve, make_certificate, serving, wait_for

JSON, STREAM = {"content-type": "application/json"}, {"content-type": "application/connect+json"}
FRIENDS = {"guests": [{"friend": True}]}


@contextlib.contextmanager
def sent(site, path="", body=None, headers=JSON, tls=None):
    parts = urllib.parse.urlsplit(site)
    options = {"context": tls} if tls else {}
    kind = http.client.HTTPSConnection if tls else http.client.HTTPConnection
    with contextlib.closing(kind(parts.netloc, timeout=120, **options)) as connection:
        connection.request("GET" if body is None else "POST", f"/{path}", body, headers)
        yield connection.getresponse()


def status(*request, **options):
    with sent(*request, **options) as response:
        return response.status


def call(site, name, fields, **options):
    body = fields if isinstance(fields, bytes) else json.dumps(fields)
    with sent(site, f"delve_arena.v1.{name}", body, **options) as response:
        return response.status, json.load(response)


def streamed(site, name, fields):
    text = json.dumps(fields).encode()
    return sent(site, f"delve_arena.v1.{name}", struct.pack(">BI", 0, len(text)) + text, STREAM)


def next_part(response):
    flags, length = struct.unpack(">BI", response.read(5))
    return flags, json.loads(response.read(length))


def test_calls_and_streams_are_json_with_each_games_own_messages(site):
    _, made = call(site, "Lobby/CreateTable", {"game": "uncharted", "setup": "together"})
    with streamed(site, "Lobby/FollowTable", {"tableId": made["table"]["id"]}) as response:
        (_, first), (_, second) = next_part(response), next_part(response)
    assert first["table"]["rated"] is False
    assert second["moment"]["view"]["@type"].endswith("UnchartedView")


def test_refusals_keep_their_codes_and_words(site):
    code, error = call(site, "Lobby/CreateTable", {"game": "fortun"})
    assert (code, error["code"], "fortune" in error["message"]) == (404, "not_found", True)
    with streamed(site, "Lobby/FollowTable", {"tableId": "nowhere"}) as response:
        flags, ending = next_part(response)
    assert (flags, ending["error"]["code"]) == (2, "not_found")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[1]",
        b"7",
        b"null",
        b"\xff",
        b'{"gam":1}',
        b'{"name":"\\ud800"}',
        b'{"\\ud800":1}',
        b"[" * 99_999,
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_request_is_explained(site, body):
    code, error = call(site, "Lobby/CreateTable", body)
    assert (code, error["code"]) == (400, "invalid_argument")
    assert "not a CreateTableRequest" in error["message"]


def test_a_stream_needs_its_envelope_and_a_token_must_be_text(site):
    with sent(site, "delve_arena.v1.Lobby/FollowTable", b"{}", STREAM) as response:
        assert next_part(response)[1]["error"]["code"] == "invalid_argument"
    assert call(site, "Lobby/GetLobby", {}, headers=JSON | {"authorization": "Bearer é"})[0] == 401


def test_a_large_request_is_refused(site):
    code, error = call(site, "Lobby/CreateTable", {"componentsToml": "#" * 2**21})
    assert (code, error["message"]) == (429, "That is over the limit of 2 MB.")


@pytest.mark.parametrize("name", ["Arena/Play", "Arena/CreateMatch", "League/Connect", "Advisor/Advise"])
def test_only_the_pages_own_calls_are_passed_on(site, name):
    assert status(site, f"delve_arena.v1.{name}", b"{}") == 405


def test_a_server_with_no_league_is_healthy(site):
    assert status(site, "healthz") == 200


def test_only_the_pages_own_files_are_served(site):
    assert [status(site, path) for path in ("main.js", "../gateway.py", "%2e%2e/gateway.py")] == [
        200,
        404,
        404,
    ]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"host": "rebound.example", "origin": "http://rebound.example"}, 403),
        ({"host": "localhost.rebound.example"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"content-type": "application/x-www-form-urlencoded"}, 415),
        ({"host": "localhost:9", "origin": "http://localhost:9"}, 200),
        ({"host": "[::1]:9"}, 200),
    ],
)
def test_other_sites_cannot_call(site, headers, expected):
    assert status(site, "delve_arena.v1.Lobby/GetLobby", b"{}", JSON | headers) == expected


def test_the_policy_allows_nothing_inline_nothing_from_outside_and_no_frame(site):
    with sent(site) as response:
        policy = dict(rule.split(" ", 1) for rule in response.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy.pop("img-src") == "'self' data:"  # A game's own picture is shown as an image.
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}


@pytest.mark.slow
def test_a_taken_port_is_passed_over_unless_it_was_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with hosting._listen("127.0.0.1", None, None, port) as other:
            assert other.getsockname()[1] != port
        assert "another --web-port" in delve("serve", "--port=0", f"--web-port={port}", status=1).stderr


@pytest.mark.slow
def test_the_page_can_be_turned_off():
    with serving("--no-web") as (_, running):
        assert "http" not in running.said


def test_the_server_is_told_the_browsers_real_address_and_healthz_tells_when_it_has_gone(tmp_path):
    heard = {}

    async def note(request, context):
        heard.update(context.invocation_metadata())
        return b""

    async def run():
        handlers = {"GetLobby": grpc.unary_unary_rpc_method_handler(note)}
        server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler("delve_arena.v1.Lobby", handlers)]
        )
        target = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        await server.start()
        async with hosting.web_front_end("127.0.0.1", 0, NetworkSettings())(target, store) as site:
            headers = JSON | {"x-forwarded-for": "192.0.2.1", "authorization": "Bearer mine"}
            await asyncio.to_thread(call, site, "Lobby/GetLobby", {}, headers=headers)
            await server.stop(None)
            assert await asyncio.to_thread(status, site, "healthz") == 503

    with contextlib.closing(Store(tmp_path)) as store:
        asyncio.run(run())
    assert (heard["x-forwarded-for"], heard["authorization"]) == ("127.0.0.1", "Bearer mine")


def gateways(running):
    return [process for process in running.descendants() if "delve_clients.web" in process.cmdline()]


@pytest.mark.slow
def test_a_lost_gateway_is_replaced_and_a_stop_ends_its_streams_cleanly():
    with web_server() as (site, running):
        assert gateways(running) == []
        _, made = call(site, "Lobby/CreateTable", FRIENDS)
        (gateway,) = gateways(running)
        gateway.kill()
        wait_for(lambda: not gateway.is_running())
        with streamed(site, "Lobby/FollowTable", {"tableId": made["table"]["id"]}) as response:
            assert "table" in next_part(response)[1]
            running.process.terminate()
            assert next_part(response)[1]["error"]["code"] == "unavailable"
        assert running.process.wait(timeout=60) == 0
        assert running.process.stderr.read() == ""
        wait_for(lambda: not running.family())


@pytest.mark.slow
def test_the_page_follows_the_servers_tls_and_tokens(tmp_path, visit):
    certificate, key = make_certificate(tmp_path)
    (tmp_path / "tokens").write_text(token := "a-token-0123456789")
    with web_server(f"--tls-cert={certificate}", f"--tls-key={key}", f"--tokens={tmp_path / 'tokens'}") as (
        site,
        _,
    ):
        assert (
            call(site, "Lobby/CreateTable", FRIENDS, tls=ssl.create_default_context(cafile=certificate))[0]
            == 401
        )
        visitor = visit(site, ignore_https_errors=True)
        visitor.create_table("fortune", against="A friend")
        for attempt, words in (("a-wrong-one", "can give you one"), (token, "does not know that token")):
            dialog = visitor.page.get_by_role("dialog").filter(has_text=words)
            dialog.get_by_label("Token").fill(attempt)
            visitor.click(dialog.get_by_role("button", name="Go on"))
        visitor.page.get_by_text("Waiting for one more player").wait_for()
