"""One season on a real server, with Ray, TLS and sandboxed bots. The tests follow on from each other."""

import contextlib
import json
import re
import signal
import socket
import urllib.request

import pytest

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import Server
from delve_games import Replay
from delve_games.playback import verify
from delve_hub.league import League, authors
from tests.hub.league.builders import archive, with_rules
from tests.server.remote import bearer, refused
from tests.support import Background, delve, make_bot, make_certificate, needs_sandbox, serving, wait_for

pytestmark = pytest.mark.slow
ACTIVE, REJECTED = pb.Version.STATUS_ACTIVE, pb.Version.STATUS_REJECTED


class Season:
    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        self.league = with_rules(
            League.create(folder / "league", games=["fortune"]), move_time="3s", remote_bots=True, upload_mb=1
        )
        self.tokens = {name: authors.issue_token(self.league, name).token for name in ("ada", "bob", "cy")}
        self.certificate, self._key = make_certificate(folder)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.channel = Server(f"127.0.0.1:{self.port}", self.certificate).channel()
        self.stub, self.stack = LeagueStub(self.channel), contextlib.ExitStack()

    def start(self):
        flags = f"--league={self.league.folder}", f"--port={self.port}", "--workers=1", "--metrics-port=0"
        with self.log.open("a") as log:
            tls = f"--tls-cert={self.certificate}", f"--tls-key={self._key}"
            _, self.running = self.stack.enter_context(serving(*flags, *tls, stdout=log))

    def flags(self, author=None):
        token = [f"--token={self.tokens[author]}"] if author else []
        return f"--server=127.0.0.1:{self.port}", f"--ca={self.certificate}", *token

    def call(self, rpc, caller=None, **fields):
        request, metadata = getattr(pb, f"{rpc}Request")(**fields), bearer(self.tokens.get(caller, caller))
        return getattr(self.stub, rpc)(request, metadata=metadata, timeout=60, wait_for_ready=True)

    def submit(self, author, data):
        return self.stub.Submit(
            iter([pb.SubmitRequest(bot="bot", data=data)]), metadata=bearer(self.tokens[author])
        )

    def line(self, author):
        lines = self.call("GetStandings").standings
        return next((line for line in lines if line.version.author == author), pb.Standing())

    def events(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    needs_sandbox()
    made = Season(tmp_path_factory.mktemp("season"))
    with made.channel, made.stack:
        made.start()
        yield made


def test_a_new_bot_is_rated_in_two_commands(season):
    delve("bot", "new", season.folder / "bot")
    career = json.loads(delve("bot", "submit", season.folder / "bot", "--json", *season.flags("ada")).stdout)
    assert career["version"]["status"] == "STATUS_ACTIVE"
    assert (career["ratings"][0]["matches"] > 0, career["ratings"][0]["faults"]) == (True, 0)
    wait_for(lambda: season.line("ada").rating.matches)
    assert re.search(r"ada/bot v1 +\d{3,4} ", delve("league", "standings", *season.flags()).stdout)


def test_a_broken_upload_says_why_to_its_author_alone_and_the_last_plays_on(season):
    broken = make_bot(season.folder / "broken", name="bot", run="echo my secret plan; exit 4")
    said = delve("bot", "submit", broken, *season.flags("ada"), status=1).stdout
    assert "exited with status 4 before it joined" in said
    assert "my secret plan" in delve("bot", "log", "bot", *season.flags("ada")).stdout
    seen = season.call("GetBot", "bob", author="ada", bot="bot")
    assert [career.version.status for career in seen.careers] == [REJECTED, ACTIVE]
    assert "secret" not in str(seen)
    assert season.line("ada").version.number == 1


def test_what_is_refused(season):
    for rpc in ("GetLog", "Retire"):
        with refused("NOT_FOUND", "bob has no bot"):
            season.call(rpc, "bob", bot="bot")
        with refused("UNAUTHENTICATED"):
            season.call(rpc, "dlv_forged", bot="bot")
    with refused("RESOURCE_EXHAUSTED", "limit of 1 MB"):
        season.submit("bob", bytes(2 << 20))
    with refused("INVALID_ARGUMENT", "not a whole zip"):
        season.submit("bob", b"hello")
    with refused("NOT_FOUND", "Did you mean 'fortune-2'"):
        season.call("GetStandings", ladder="fortune2")
    assert (
        "A server is running" in delve("serve", "--port=0", "--league", season.league.folder, status=2).stderr
    )


def test_matches_and_replays_are_public_and_each_has_its_own_seed(season):
    newest = season.call("ListLeagueMatches", author="ada", bot="bot", page_size=3).matches
    older = season.call("ListLeagueMatches", before=newest[-1].id, page_size=3).matches
    assert [match.id for match in [*newest, *older]] == list(range(newest[0].id, newest[0].id - 6, -1))
    replays = [
        Replay.loads(season.call("GetLeagueReplay", match_id=match.id).replay_json) for match in newest
    ]
    for replay, match in zip(replays, newest, strict=True):
        verify(replay)
        assert replay.ranks == tuple(seat.rank for seat in match.seats)
    assert len({replay.seed for replay in replays}) == 3


def test_a_bots_losses_can_be_listed_alone(season):
    wait_for(lambda: season.call("ListLeagueMatches", author="ada", bot="bot", only_losses=True).matches)
    page = json.loads(delve("league", "matches", "ada/bot", "--losses", "--json", *season.flags()).stdout)
    seats = [seat for match in page["matches"] for seat in match["seats"]]
    assert {seat["rank"] for seat in seats if seat["name"].startswith("ada/")} == {2}
    assert "Name the bot" in delve("league", "matches", "--losses", *season.flags(), status=2).stderr


def test_kill_9_loses_nothing_and_a_remote_bot_comes_back(season):
    with Background("bot", "run", make_bot(season.folder / "far"), *season.flags("cy")) as remote:
        before = wait_for(lambda: season.line("cy").rating.matches)
        assert season.line("cy").version.remote
        in_play = wait_for(
            lambda: ArenaStub(season.channel).ListMatches(arena_pb2.ListMatchesRequest()).matches
        )
        assert "cy/far v1" in [seat.name for seat in in_play[0].seats]
        delve("league", "backup", season.league.folder, season.folder / "copy")
        last = season.call("ListLeagueMatches").matches[0]
        season.submit("bob", archive())
        season.running.process.kill()
        wait_for(lambda: not season.running.family())
        season.start()
        assert season.call("ListLeagueMatches", before=last.id + 1).matches[0] == last
        assert wait_for(lambda: season.line("bob").rating.matches)
        assert wait_for(
            lambda: season.call("ListLeagueMatches", author="cy", bot="far").matches[0].id > last.id + 8
        )
        assert (season.line("cy").version.number, season.line("cy").rating.matches >= before) == (1, True)
        assert "ada/bot v1" in delve("league", "standings", season.folder / "copy").stdout
        authors.revoke(season.league, "cy")
        assert remote.process.wait(timeout=60) == 1
        assert "has withdrawn it" in remote.process.stderr.read()


def test_the_season_closes_and_the_server_stops_cleanly(season):
    delve("league", "close", season.league.folder, "--budget=1s", "--matches=20")
    with refused("FAILED_PRECONDITION", "deadline"):
        season.submit("ada", archive())
    wait_for(lambda: season.call("GetStandings").season == pb.SEASON_CLOSED)
    final = season.call("GetStandings").standings
    assert sorted(line.version.author for line in final) == ["", "ada", "bob"]
    assert len({line.rating.matches for line in final}) == 1
    address = re.search(r"Metrics are at (\S+)", season.running.said)[1]
    metrics = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read().decode()
    assert float(re.search(r'delve_league_matches_total{ladder="fortune-2"} (\S+)', metrics)[1]) > 0
    assert 'delve_calls_total{method="Submit",status="FAILED_PRECONDITION"} 1' in metrics
    season.running.process.send_signal(signal.SIGTERM)
    assert season.running.process.wait(timeout=60) == 0
    assert "Traceback" not in season.running.process.stderr.read()
    wait_for(lambda: not season.running.family())
    events = season.events()
    assert {"submitted", "admitted", "rejected", "heat", "connected", "season"} < {e["event"] for e in events}
    assert ([e for e in events if e["level"] != "info"], events[-1]["event"]) == ([], "stopped")
    assert not any(token in season.log.read_text() for token in season.tokens.values())
