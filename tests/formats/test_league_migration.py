"""A league that was stored in version 1 opens whole, and so does the sample of version 2."""

import contextlib
import json
import shutil
import sqlite3
import zlib
from pathlib import Path

import filelock
import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_games import DelveError, InputError
from delve_games.playback import verify
from delve_hub.league import (
    League,
    audit,
    authors,
    baselines,
    events,
    identical,
    marks,
    members,
    organising,
    removal,
    results,
    versions,
)
from delve_hub.league.backup import back_up
from delve_hub.league.enrolment import enrol
from delve_hub.league.export import export_rows
from delve_hub.league.roster import RosterRow
from delve_hub.league.standings import standings
from delve_hub.league.status import status_of
from delve_runner.packaging.uploads import read_upload
from tests.hub.league.builders import final_matches

SAMPLES = Path(__file__).with_name("samples")
TOKEN = json.loads((SAMPLES / "facts.json").read_text(encoding="utf-8"))["league"]["token"]
"""Ada's, in both samples."""


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(SAMPLES / "league-1", tmp_path / "old")


def run_sql(folder, script):
    with contextlib.closing(sqlite3.connect(folder / "league.db")) as db:
        db.executescript(script)


def read(folder, sql):
    """Returns the answer to a query about each table, by the table's name."""
    with contextlib.closing(sqlite3.connect(folder / "league.db")) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {table: db.execute(sql.format(table)).fetchall() for table in tables}


def test_every_row_is_kept(old):
    run_sql(old, "UPDATE authors SET email = 'ada@x.org'")
    before = read(old, "SELECT * FROM {}")
    league = League(old)
    after = read(old, "SELECT * FROM {}")
    for table in before.keys() - {"authors", "versions", "season"}:
        if table != "sqlite_sequence":  # Columns are only ever added at the end.
            assert [new[: len(row)] for new, row in zip(after[table], before[table], strict=True)] == before[
                table
            ]
    assert set(after["sqlite_sequence"]) >= set(before["sqlite_sequence"])
    assert after["season"][0][:3] == (*before["season"][0][:2], 1)
    assert [row[:8] + row[9:11] for row in after["versions"]] == [
        row[:8] + row[9:] for row in before["versions"]
    ]
    assert (authors.holder_of(league, TOKEN).name, list(export_rows(league))[1][1]) == ("ada", "ada@x.org")
    version = versions.of_bot(league, "ada", "bot")[0]
    assert version.digest == read_upload(upload := versions.upload_of(league, version))[0].digest
    assert league.db.value("SELECT upload_crc FROM versions WHERE id = ?", version.id) == zlib.crc32(upload)
    back_up(league, old.with_name("copy"))


def test_its_authors_can_be_put_in_teams_and_removed(old):
    league = League(old)
    assert [version.label for version in baselines.in_play(league)] == ["greedy"]
    assert versions.entry_of(league, baselines.in_play(league)[0]).built_in == "greedy"
    enrol(
        league, [RosterRow("ada", "ada@x.org", "1", "Red"), RosterRow("Bo", "", "2", "Red"), RosterRow("Cy")]
    )
    assert authors.holder_of(league, TOKEN).name == "Red"
    version = versions.of_bot(league, "Red", "bot")[0]
    events.submit_for(league, "Cy", "copy", versions.upload_of(league, version))
    assert identical.describe(league) == ["Identical uploads, the earliest first: Red/bot v1 and Cy/copy v1."]
    for name in ("Red", "Cy"):
        removal.remove(league, name)
    assert b"legal_actions" not in league.db.path.read_bytes()
    verify(results.replay_of(league, 1))


def test_it_has_the_schema_of_a_new_league(old, tmp_path):
    League(old), League.create(tmp_path / "new", games=["fortune"])
    for sql in ("PRAGMA table_info({})", "PRAGMA index_list({})", "PRAGMA foreign_key_list({})"):
        assert read(old, sql) == read(tmp_path / "new", sql)


def test_its_finals_are_the_first_and_outlive_a_reopening(old):
    run_sql(
        old, "UPDATE season SET stage = 3; UPDATE ratings SET in_finals = 1; UPDATE tallies SET in_finals = 1"
    )
    league = League(old)
    final = standings(league, league.ladders[0]).standings
    assert all(line.rating.HasField("elo") for line in final)
    organising.reopen(league)
    assert standings(league, league.ladders[0], 1).standings == final


def test_finals_that_are_under_way_go_on_to_their_least_number_of_matches(old):
    run_sql(
        old,
        "UPDATE season SET stage = 2, budget = 60, spent = 20, passes = 1; UPDATE tallies SET in_finals = 1;"
        "UPDATE records SET in_finals = 1; INSERT INTO heats VALUES (NULL, 1, '[[1, 2]]', 5)",
    )
    league = League(old)
    before = standings(league, league.ladders[0]).progress
    assert (before.matches_played > 0, before.matches_planned - before.matches_played) == (True, 10)
    assert "The finals have played" in status_of(league).finals_progress
    assert not league.takes_uploads
    assert final_matches(league) == {"ada": league.rules.finals_matches, "": league.rules.finals_matches}
    header, row = export_rows(league)
    assert (row[header.index("final")], row[header.index("fortune-2 place")]) == ("yes", 1)


def test_an_address_that_became_a_public_name_is_mended_by_the_roster(old):
    run_sql(old, "UPDATE authors SET name = 'a@x.org', name_key = 'a@x.org', email = 'a@x.org'")
    enrol(league := League(old), [RosterRow("Ada Alder", "a@x.org")])
    assert authors.holder_of(league, TOKEN).name == "Ada Alder"


def test_a_revoked_tokens_waiting_upload_is_rejected(old):
    run_sql(old, "UPDATE authors SET token_hash = NULL; UPDATE versions SET status = 1 WHERE author NOTNULL")
    assert versions.of_bot(League(old), "ada", "bot")[0].status == versions.REJECTED


@pytest.mark.slow
def test_it_is_left_alone_under_a_running_server_or_if_the_migration_fails(old):
    run_sql(old, "CREATE TABLE new_authors (id)")  # The migration fails half-way, when it creates this.
    before = read(old, "SELECT * FROM {}")
    with filelock.FileLock(old / "lock"), pytest.raises(InputError, match="Stop it first"):
        League(old)
    with pytest.raises(DelveError, match="new_authors already exists"):
        League(old)
    assert read(old, "SELECT * FROM {}") == before
    run_sql(old, "DROP TABLE new_authors")
    assert League(old).db.value("PRAGMA user_version") == 2


def test_the_sample_of_version_2_keeps_its_people_and_its_earlier_finals(tmp_path):
    league = League(shutil.copytree(SAMPLES / "league-2", tmp_path / "league"))
    assert authors.holder_of(league, TOKEN).name == "ada"
    assert [(one.name, one.email, one.person_id, one.team) for one in members.listed(league)] == [
        ("ada", "", "person-1", ""),
        ("Wei Wang", "ww1@uni.example", "102", "Team A"),
        ("Wei Wang", "ww2@uni.example", "103", "Team A"),
    ]
    assert authors.named(league, "Team A").extension.year == 2900
    assert versions.entry_of(league, baselines.in_play(league)[1]).options == {"sims": "50"}
    assert [(entry.action, entry.subject) for entry in audit.entries(league, 1)] == [("remove", "(removed)")]
    marked = versions.of_bot(league, "ada", "bot")[0], baselines.in_play(league)[0]
    assert len(list(marks.matches_of(league, league.ladders[0], *marked))) == 2
    kept = standings(league, league.ladders[0], 1)
    assert (league.season, kept.season) == (pb.SEASON_OPEN, pb.SEASON_CLOSED)
    assert [(line.version.bot, line.rating.score) for line in kept.standings] == [
        ("greedy", 0.75),
        ("bot", 0.25),
    ]
    verify(results.replay_of(league, 1))
    back_up(league, tmp_path / "copy")
