"""A removal leaves no byte of a name, an address or code in any of the league's files."""

import contextlib
import sqlite3

import pytest

from delve_games import InputError
from delve_games.cache_folder import cache_folder
from delve_hub.league import audit, authors, events, logs, members, removal, results, versions
from delve_hub.league.backup import back_up
from delve_hub.league.database import Database
from delve_hub.league.enrolment import enrol
from delve_hub.league.roster import RosterRow as Row
from delve_hub.league.versions import GREEDY
from delve_runner.packaging.snapshot import Snapshot
from tests.hub.league.builders import (
    admitted,
    archive,
    author,
    played,
    ratings_by_author,
    record,
    with_rules,
    zip_of,
)
from tests.hub.lobby.client import RANDOM, league_bot, lobby_here, quick
from tests.support import delve, needs_sandbox, wait_for

ZELDA = Row("Zelda Quux", "zq@uni.example", "s770011", "Xylophones")
YURI = Row("Yuri Quirk", "yq@uni.example", "s770012", "Xylophones")
OF_ZELDA = ("Zelda", "zq@", "s770011")
OF_THE_TEAM = (
    "Xylophones",
    "Marimbas",
    "xbot",
    "secret-source",
    "secret-build",
    "secret-log",
    "secret-report",
)


def traces(league, *words):
    """Returns those of the words that are in the bytes of any of the league's files, in any case."""
    stored = b"".join(path.read_bytes() for path in league.folder.rglob("*") if path.is_file()).lower()
    return [word for word in words if word.lower().encode() in stored]


@pytest.fixture
def version(league):
    """The bot of a team that has been renamed, and that has left something in every table."""
    enrol(league, [ZELDA, YURI])
    files = {"bot.toml": 'name = "xbot"\nrun = "./xbot"\nbuild = "true"', "main.c": "secret-source" * 2000}
    for _ in range(3):
        added = versions.submit(league, author(league, "Xylophones"), "", zip_of(files))
        versions.admit(league, added, "secret-report", Snapshot("", zip_of({"xbot": "secret-build" * 2000})))
        logs.add_logs(league, {added.id: "secret-log" * 2000})
    versions.prune(with_rules(league, keep_uploads_mb=0))  # This leaves code in free pages.
    sql = "INSERT INTO mark_matches (ladder, version, baseline, number, problem) VALUES (1, ?, 1, 0, ?)"
    league.db.write(sql, added.id, "secret-report")
    events.rename(league, "Xylophones", "Marimbas")
    (league.folder / "report.html").write_text("Marimbas")
    events.rename(league, "s770011", "Zelda Quux-Baz")
    return added


def test_a_team_is_erased_and_its_matches_stay_without_a_name(league, version, tmp_path):
    bob = admitted(league, "bob")
    both_ways = [*played(bob, version.id, times=9), *played(version.id, bob, times=3)]
    before = record(league, *both_ways, *played(version.id, GREEDY), *played(GREEDY, version.id))
    secrets = [*OF_ZELDA, "Yuri", "yq@", "s770012", *OF_THE_TEAM, version.digest]
    assert traces(league, *secrets) == secrets
    with contextlib.closing(Database(league.db.path)) as server:  # While it is open, the log is not deleted.
        server.rows("SELECT * FROM members")
        assert "Traces" not in removal.remove(league, "marimbas")
        logs.add_logs(league, {version.id: "secret-log"})  # From a job that was still running.
        assert traces(league, *secrets) == []
    after = ratings_by_author(league)
    assert (after.keys(), after["bob"].elo) == ({"bob", "greedy"}, pytest.approx(before["bob"].elo))
    (match,) = results.list_matches(league, of=[bob], ladder=None, before=99, most=1)
    assert [seat.name for seat in match.seats] == ["(removed)/bot v3", "bob/bot v1"]
    assert [entry[2:] for entry in audit.entries(league, 1)] == [("remove", "(removed)", "")]
    assert enrol(league, [ZELDA]).people[0].member.team == "Xylophones"
    back_up(league, tmp_path / "copy")


def test_a_person_is_erased_and_their_team_stays_until_its_last_member_goes(league, version):
    assert "Marimbas stays" in removal.describe(league, "zq@uni.example")
    removal.remove(league, "zq@uni.example")
    assert traces(league, *OF_ZELDA, "Yuri", "secret-source") == ["Yuri", "secret-source"]
    assert "Marimbas" in ratings_by_author(league)
    removal.remove(league, "Yuri Quirk")
    assert traces(league, "Yuri", *OF_THE_TEAM) == []
    with pytest.raises(InputError, match="no author or person"):
        removal.remove(league, audit.REMOVED)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["joins", "founds", "is joined", "is joined and leaves", "names"])
def test_no_name_is_left_of_a_person_who_once_entered_alone(league, way):
    enrol(league, [ZELDA._replace(team=""), YURI._replace(team="Red")])
    version = admitted(league, "Zelda Quux")
    said = "Zelda Quux/bot v1 exited with status 4 before it joined the server."
    versions.reject(league, versions.submit(league, author(league, "Zelda Quux"), "bot", archive()), said)
    logs.add_logs(league, {version: said})
    sql = "INSERT INTO mark_matches (ladder, version, baseline, number, problem) VALUES (1, ?, 1, 0, ?)"
    league.db.write(sql, version, said)
    if way.startswith("is joined"):
        events.move(league, "Yuri Quirk", "Zelda Quux")
    else:
        team = {"joins": "Red", "founds": "Blue", "names": "ZELDA QUUX & co"}[way]
        enrol(league, [ZELDA._replace(team=team)])
        enrol(league, [YURI._replace(team=team)])
    if way.endswith("leaves"):
        events.move(league, "s770011", "")
    removal.remove(league, "person:Zelda Quux")
    assert traces(league, *OF_ZELDA) == []
    assert [member.name for member in members.listed(league)] == ["Yuri Quirk"]


def test_no_name_is_left_of_a_team_with_someone_who_moved_out_of_it(league, version):
    events.move(league, "Yuri Quirk", "Red", new=True)
    removal.remove(league, "Marimbas")
    assert traces(league, *OF_THE_TEAM) == []
    assert [each.name for each in authors.listed(league)] == ["Red"]


def test_a_removal_that_a_reader_holds_up_is_finished_later(league, version):
    league.db = Database(league.db.path, wait_seconds=0.05)
    with contextlib.closing(sqlite3.connect(league.db.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM members").fetchall()
        assert "Traces are still on the disk" in removal.remove(league, "Marimbas")
        reader.execute("COMMIT")
        assert removal.finish(league) is None
        assert traces(league, *OF_ZELDA, *OF_THE_TEAM) == []


def test_the_copies_that_a_killed_server_left_are_deleted(league, version):
    (left := cache_folder() / "bots" / "left-by-a-killed-server").mkdir(parents=True)
    (left / "users").touch()
    removal.remove(league, "Marimbas")
    assert not left.exists()


@pytest.mark.slow
@pytest.mark.parametrize("is_served", [True, False])
def test_the_tables_at_which_its_bot_sat_are_erased_too(league, is_served):
    needs_sandbox()
    admitted(league := with_rules(league, move_time="60s", start_time="200s"), "Xylophones")
    with lobby_here(league.folder, quick(), league=league) as visitor:
        visitor.host(league_bot("Xylophones"), game="fortune")
        visitor.host(RANDOM, game="fortune")
        if is_served:
            delve("league", "remove", league.folder, "Xylophones")
            wait_for(lambda: not traces(league, "Xylophones"))
    if not is_served:
        delve("league", "remove", league.folder, "Xylophones")
    assert traces(league, "Xylophones", '"name": "random"') == ['"name": "random"']
