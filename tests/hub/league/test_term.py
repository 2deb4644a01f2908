"""One test takes a class of 30 through a term. Each step below is a part of that term, in order."""

import csv
import functools
import json
import re
import shutil
import signal
import types

import pytest

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_games import Replay
from delve_games.playback import verify
from delve_hub.league import League, baselines
from tests.clients.web.entering import upload
from tests.clients.web.visitor import chromium
from tests.hub.league.builders import archive
from tests.hub.league.term import PEOPLE, TEAMS, Term, rows_of
from tests.server.remote import refused
from tests.support import PROGRAMS, Background, delve, make_bot, needs_sandbox

ACTIVE, REJECTED = pb.Version.STATUS_ACTIVE, pb.Version.STATUS_REJECTED
MOVER, LEAVER, RED, GREY = "s20276b", "s20271e", "s20271a", "s20275a"


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_class_of_30_goes_through_a_term(tmp_path):
    needs_sandbox()
    with Term(tmp_path) as term:
        invite_the_class(term)
        term.start()
        enter_by_browser_and_by_command(term)
        check_what_is_private_and_what_is_refused(term)
        check_the_public_matches(term)
        rename_move_void_and_upload_on_behalf(term)
        kill_the_server_while_a_remote_bot_plays(term)
        remove_a_person_and_a_team(term)
        play_the_finals(term)
        marks = mark_and_then_mark_a_late_upload(term)
        back_up_and_restore(term, marks)
        mark_again_on_new_seeds(term, marks)
        start_the_next_season(term)


def invite_the_class(term):
    with (roster := term.folder / "class.csv").open("w", newline="") as file:
        (writer := csv.DictWriter(file, PEOPLE[0])).writeheader()
        writer.writerows(PEOPLE)
    term.organise(
        "token", "--roster", roster, "--invitations", invitations := term.folder / "invitations.csv"
    )
    for row in rows_of(invitations.read_text("utf-8-sig")):
        term.tokens[row["id"]] = row["token"]
        term.tokens.setdefault(row["team"], row["token"])
    assert len(set(term.tokens.values())) == len(PEOPLE) == 30


def enter_by_browser_and_by_command(term):
    assert term.fetch(f"{term.site}healthz").strip() == "ok"
    shutil.copy(PROGRAMS / "moody.py", source := term.folder / "bot.py")
    (zipped := term.folder / "bot.zip").write_bytes(archive("first", name="bot"))
    delve("bot", "new", term.folder / "bot")
    with chromium() as browser:
        trusting = functools.partial(browser.new_context, ignore_https_errors=True)
        send = functools.partial(upload, types.SimpleNamespace(new_context=trusting), term.site)
        send(term.tokens["s20272a"], source)
        send(term.tokens["s20272b"], zipped)  # A teammate's upload is the team's next.
    career = json.loads(delve("bot", "submit", term.folder / "bot", "--json", *term.flags("Red")).stdout)
    assert career["version"]["status"] == "STATUS_ACTIVE"
    assert (career["ratings"][0]["matches"] > 0, career["ratings"][0]["faults"]) == (True, 0)
    term.await_rating("Blue", 2)
    term.await_rating("Red")
    assert re.search(r"Red/bot v1 .* \d{3,4} ", delve("league", "standings", *term.flags()).stdout)


def check_what_is_private_and_what_is_refused(term):
    broken = make_bot(term.folder / "broken", name="bot", run="echo my secret plan; exit 4")
    said = delve("bot", "submit", broken, *term.flags("Red"), status=1).stdout
    assert "exited with status 4 before it joined" in said
    assert "my secret plan" in delve("bot", "log", "bot", *term.flags("s20271b")).stdout
    seen = term.call("GetBot", "Blue", author="Red", bot="bot")
    assert [career.version.status for career in seen.careers] == [REJECTED, ACTIVE]
    public = f"{seen}{term.call('GetStandings')}{term.call('GetLeague')}{term.call('ListLeagueMatches')}"
    assert not re.search("secret plan|s2027|example.org|Student", public)
    assert term.line("Red").version.number == 1
    for rpc in ("GetLog", "Retire"):
        with refused("NOT_FOUND", "White has no bot"):
            term.call(rpc, "White", bot="bot")
        with refused("UNAUTHENTICATED"):
            term.call(rpc, "dlv_forged", bot="bot")
    with refused("RESOURCE_EXHAUSTED", "limit of 1 MB"):
        term.submit("White", bytes(2 << 20))
    with refused("INVALID_ARGUMENT", "not a whole zip"):
        term.submit("White", b"hello")
    with refused("NOT_FOUND", "Did you mean 'fortune-2'"):
        term.call("GetStandings", ladder="fortune2")
    assert "A server is running" in delve("serve", "--port=0", "--league", term.home, status=2).stderr


def check_the_public_matches(term):
    newest = term.call("ListLeagueMatches", author="Red", bot="bot", page_size=3).matches
    assert all("Red/bot v1" in [seat.name for seat in match.seats] for match in newest)
    page = term.call("ListLeagueMatches", page_size=3).matches
    older = term.call("ListLeagueMatches", before=page[-1].id, page_size=3).matches
    assert [match.id for match in [*page, *older]] == list(range(page[0].id, page[0].id - 6, -1))
    replays = [Replay.loads(term.call("GetLeagueReplay", match_id=match.id).replay_json) for match in newest]
    for replay, match in zip(replays, newest, strict=True):
        verify(replay)
        assert replay.ranks == tuple(seat.rank for seat in match.seats)
    assert len({replay.seed for replay in replays}) == 3
    term.wait_for(lambda: term.call("ListLeagueMatches", author="Red", bot="bot", only_losses=True).matches)
    losses = json.loads(delve("league", "matches", "Red/bot", "--losses", "--json", *term.flags()).stdout)
    seats = [seat for match in losses["matches"] for seat in match["seats"]]
    assert {seat["rank"] for seat in seats if seat["name"].startswith("Red/")} == {2}
    assert "Name the bot" in delve("league", "matches", "--losses", *term.flags(), status=2).stderr


def rename_move_void_and_upload_on_behalf(term):
    term.organise("submit", "Green", term.folder / "bot.py")
    term.organise("baseline", "easy", "random")
    term.organise("void", "Blue/bot", "--version=2")
    term.organise("rename", "Blue", "Navy")
    term.organise("move", MOVER, "Red")
    assert [term.call("GetLeague", caller).author for caller in ("Blue", MOVER)] == ["Navy", "Red"]
    term.await_rating("Navy", 1)
    term.await_rating("Green")
    status = term.status()
    assert [each["author"] for each in status["without_bot"]] == ["Gold", "Grey", "White"]
    assert (status["is_served"], status["authors"], status["nodes"][0]["workers"]) == (True, len(TEAMS), 1)
    assert any("Navy/bot v1" in line and "Green/bot v1" in line for line in status["warnings"])


def kill_the_server_while_a_remote_bot_plays(term):
    with Background("bot", "run", make_bot(term.folder / "far"), *term.flags("White")) as remote:
        before = term.wait_for(lambda: term.line("White").rating.matches)
        assert term.line("White").version.remote
        in_play = term.wait_for(
            lambda: ArenaStub(term.channel).ListMatches(arena_pb2.ListMatchesRequest()).matches
        )
        assert "White/far v1" in [seat.name for seat in in_play[0].seats]
        last = term.call("ListLeagueMatches").matches[0]
        term.submit("Gold", archive(run="python bot.py # Gold's own"))
        term.server.process.kill()
        term.wait_for(lambda: not term.server.family())
        term.start()
        assert term.call("ListLeagueMatches", before=last.id + 1).matches[0] == last
        term.await_rating("Gold")
        restarted = term.call("ListLeagueMatches").matches[0].id
        term.wait_for(
            lambda: term.call("ListLeagueMatches", author="White", bot="far").matches[0].id > restarted
        )
        assert (term.line("White").version.number, term.line("White").rating.matches >= before) == (1, True)
        term.organise("revoke", "White")
        assert remote.process.wait(timeout=120) == 1
        assert "has withdrawn it" in remote.process.stderr.read()


def remove_a_person_and_a_team(term):
    match = term.call("ListLeagueMatches", author="Gold", bot="bot").matches[0]
    term.organise("remove", LEAVER, "--yes")
    term.organise("remove", "Gold", "--yes")
    for caller in (LEAVER, "Gold"):
        with refused("UNAUTHENTICATED"):
            term.call("GetLeague", caller)
    kept = term.call("ListLeagueMatches", before=match.id + 1).matches[0]
    assert (kept.id, [seat.rank for seat in kept.seats]) == (match.id, [seat.rank for seat in match.seats])
    assert "Gold" not in str(kept)


def play_the_finals(term):
    term.organise("extend", "Grey", "--until=2999-01-01")
    assert "at least 8 matches" in term.organise("close", "--matches=8", "--budget=1s").stderr
    with refused("FAILED_PRECONDITION", "deadline"):
        term.submit("Red", archive())
    term.wait_for(lambda: term.call("GetStandings").season == pb.SEASON_CLOSED)
    final = term.call("GetStandings").standings
    assert sorted(line.version.author for line in final if line.place) == ["Green", "Navy", "Red"]
    assert sorted(line.version.bot for line in final if not line.place) == ["easy", "greedy"]
    assert all(line.rating.matches >= 8 and not line.rating.faults for line in final)
    rows = {
        row["author"]: row for row in rows_of(term.organise("export", "--files", term.folder / "code").stdout)
    }
    assert [rows[team]["final"] for team in ("Red", "Grey")] == ["yes", "no"]
    assert "Navy/bot v1" in rows["Green"]["identical to"]
    assert len(list(term.folder.glob("code/*/bot.py"))) == 3


def mark_and_then_mark_a_late_upload(term):
    before, standings = term.marks(), term.call("GetStandings").standings
    assert set(before) == {each["ID"] for each in PEOPLE if each["Team"] != "Gold"} - {LEAVER}
    assert (before[RED]["easy 20% verdict"], before[RED]["easy matches"]) == ("pass", "20")
    assert before[MOVER]["greedy score"] == before[RED]["greedy score"]
    assert (before[GREY]["verdict"], before[GREY]["final"]) == ("no bot", "no")
    term.submit("Grey", archive("first"))
    term.wait_for(lambda: term.call("GetBot", "Grey", bot="bot").careers[0].ratings)
    after = term.marks("--sheets", sheets := term.folder / "sheets")
    assert after[GREY]["greedy matches"] == "20"
    assert {after[key]["team"] for key in before if after[key] != before[key]} == {"Grey"}
    assert term.call("GetStandings").standings == standings
    assert any(after[RED]["digest"] in sheet.read_text() for sheet in sheets.rglob("*.html"))
    return after


def back_up_and_restore(term, marks):
    standings = term.call("GetStandings")
    term.organise("backup", copy := term.folder / "copy")
    assert term.status()["last_backup_folder"] == str(copy)
    assert not any(re.search(b"Gold|s20274|" + LEAVER.encode(), db.read_bytes()) for db in copy.glob("*.db"))
    metrics = term.fetch(re.search(r"Metrics are at (\S+)", term.server.said)[1])
    assert float(re.search(r'delve_league_matches_total{ladder="fortune-2"} (\S+)', metrics)[1]) > 0
    assert 'delve_calls_total{method="Submit",status="FAILED_PRECONDITION"} 1' in metrics
    stop_cleanly(term)
    shutil.rmtree(term.home)
    shutil.copytree(copy, term.home)
    term.start()
    assert term.call("GetStandings") == standings
    assert term.call("GetLeague", MOVER).author == "Red"
    assert term.marks() == marks
    stop_cleanly(term)
    events = term.events()
    assert {"submitted", "admitted", "rejected", "heat", "connected", "season"} < {e["event"] for e in events}
    assert term.warnings() == []
    assert not any(token in term.log.read_text() for token in term.tokens.values())


def stop_cleanly(term):
    term.server.process.send_signal(signal.SIGTERM)
    assert term.server.process.wait(timeout=120) == 0
    assert "Traceback" not in term.server.process.stderr.read()
    term.wait_for(lambda: not term.server.family())
    assert term.events()[-1]["event"] == "stopped"


def mark_again_on_new_seeds(term, first):
    """The seeds cannot be fixed, so the scores may differ by about four standard errors of their gap."""
    term.organise("baseline", "easy", "--retire")
    second = term.marks("--again", "--yes", baselines=["greedy"])
    marked = [(first[key], second[key]) for key in first if first[key]["bot"]]
    assert any(one["greedy score"] != other["greedy score"] for one, other in marked)
    for both in marked:
        scores, lows, highs = (
            [float(row[f"greedy {end}"]) for row in both] for end in ("score", "low", "high")
        )
        assert abs(scores[0] - scores[1]) <= 0.75 * (sum(highs) - sum(lows))


def start_the_next_season(term):
    actions = {entry["action"] for entry in json.loads(term.organise("audit", "--json").stdout)["entries"]}
    assert {"baseline", "submit", "void", "rename", "move", "remove", "extend", "close", "marks"} <= actions
    delve("league", "init", term.folder / "next", "--from", term.folder / "copy")
    following = League(term.folder / "next")
    assert sorted(version.bot for version in baselines.in_play(following)) == ["easy", "greedy"]
    assert (following.season, following.rules.move_time) == (pb.SEASON_OPEN, 30)
    assert following.db.value("SELECT count(*) FROM members") == 0
