"""A run's database: version 1 is migrated, and version 2 is read and written as its sample has it."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from delve_games import InputError
from delve_games.cache_folder import cache_folder
from delve_games.playback import verify
from delve_runner.matches.fixtures import PlayedMatch, SeatResult
from delve_runner.packaging.snapshot import Snapshot
from delve_tournament import compare, read_replays, read_run, run_tournament
from delve_tournament.runs.store import Store
from tests.support import read_rows

SAMPLES = Path(__file__).with_name("samples")
ELO = {"greedy:samples=8": 1963.55, "mybot": 1804.66, "random-2": 1417.16, "random": 1278.18}


def copy(name, folder):
    return shutil.copytree(SAMPLES / name, folder / name)


def query(folder, sql):
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db:
        return db.execute(sql).fetchall()


def stored_plan(folder):
    return json.loads(query(folder, "SELECT plan FROM run")[0][0])


def test_version_1_is_read_as_it_is_and_becomes_version_2_when_resumed(tmp_path):
    folder = copy("run-1", tmp_path)
    before, plan = read_run(folder).to_json(), stored_plan(folder)
    assert query(folder, "PRAGMA user_version") == [(1,)]
    assert run_tournament(out=folder, resume=True, workers=1).to_json() == before
    assert query(folder, "PRAGMA user_version") == [(2,)]
    for entry in plan["entries"]:
        entry |= {"private": {}, "revision": 1}
        if entry["manifest"]:
            entry["manifest"]["include"] = []
    assert stored_plan(folder) == plan | {"luck_choice": None, "successors": []}


def test_version_2_is_rated_replayed_and_resumed_with_its_private_files(tmp_path):
    folder = copy("run-2", tmp_path)
    rows, plan, run = read_rows(folder), stored_plan(folder), read_run(folder)
    assert {line.bot: line.elo for line in run.standings} == pytest.approx(ELO, abs=0.01)
    for _, replay in read_replays(folder):
        verify(replay)
    (cache_folder() / "private" / f"{plan['entries'][0]['hash']}.zip").unlink(missing_ok=True)
    with pytest.raises(InputError, match=r"private files of mybot.*\.env"):
        compare(out=folder, resume=True, rounds=3, workers=1)

    # The sample's bot folder is gone, so the plan is pointed at another with the same files.
    with Store.read(folder) as store:
        stored = store.plan().entries[0].snapshot
    Snapshot(stored.digest, stored.archive).unpack(bot := tmp_path / "mybot")
    (bot / ".env").write_text("KEY=1\n")
    plan["entries"][0]["source"] = str(bot)
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db, db:
        db.execute("UPDATE run SET plan = ?", [json.dumps(plan)])
    later = compare(out=folder, resume=True, rounds=3, workers=1)
    assert (later.matches, later.faults) == (18, ())
    assert read_rows(folder)[: len(rows)] == rows
    assert stored_plan(folder) == plan | {"rounds": 3}


def test_each_field_of_a_seats_result_is_stored_in_its_own_column(tmp_path):
    columns = {"bot": 3, "rank": 2, "points": 40, "forfeit": 4, "left_at": 17, "moves": 9, "seconds": 1.5}
    columns |= {"longest": 0.5, "withdrawn": True, "problem": "It hung.", "luck": -0.25}
    match = PlayedMatch((7, 0, 0), 99, [SeatResult(**columns)], 20, b"actions")
    with Store(folder := copy("run-2", tmp_path), writable=True) as store:
        store.add([match], 0)
        assert list(store.played([match.key])) == [match]
    assert query(folder, f"SELECT {', '.join(columns)} FROM seats WHERE round = 7") == [(*columns.values(),)]
