"""A run's database: older versions are migrated, and version 3 is read and written as its sample has it."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from delve_games import InputError
from delve_games.cache_folder import cache_folder
from delve_games.playback import verify
from delve_games.results import Forfeit
from delve_runner.matches.fixtures import BEFORE_ALL, PlayedMatch, SeatResult, pack_actions
from delve_runner.packaging.snapshot import Snapshot
from delve_tournament import compare, read_replays, read_run, run_tournament
from delve_tournament.runs.blocks import BLOCK_MATCHES, encode
from delve_tournament.runs.store import Store, Withdrawal
from tests.support import read_rows

SAMPLES = Path(__file__).with_name("samples")
ELO = {"greedy:samples=8": 1963.55, "mybot": 1804.66, "random-2": 1417.16, "random": 1278.18}
ELO_3 = {"greedy:samples=8": 2091.29, "random": 1612.85, "mybot": 1387.15}


def copy(name, folder):
    return shutil.copytree(SAMPLES / name, folder / name)


def query(folder, sql):
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db:
        return db.execute(sql).fetchall()


def stored_plan(folder):
    return json.loads(query(folder, "SELECT plan FROM run")[0][0])


def test_version_1_is_read_as_it_is_and_becomes_version_3_when_resumed(tmp_path):
    folder = copy("run-1", tmp_path)
    before, plan = read_run(folder).to_json(), stored_plan(folder)
    assert query(folder, "PRAGMA user_version") == [(1,)]
    assert run_tournament(out=folder, resume=True, workers=1).to_json() == before
    assert query(folder, "PRAGMA user_version") == [(3,)]
    for entry in plan["entries"]:
        entry |= {"private": {}, "revision": 1}
        if entry["manifest"]:
            entry["manifest"]["include"] = []
    assert stored_plan(folder) == plan | {"luck_choice": None, "successors": []}


@pytest.mark.parametrize("table", ["matches", "seats"])
def test_a_match_that_was_deleted_from_one_old_table_changes_no_other(tmp_path, table):
    def stored(*, writable=False):
        with Store(folder, writable=writable) as store:
            if writable:
                store.save_plan(store.plan())
            return list(store.played(store.keys(BEFORE_ALL)))

    folder = copy("run-2", tmp_path)
    first, deleted, *rest = stored()
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db, db:
        db.execute(f"DELETE FROM {table} WHERE (round, grouping, rotation) = (?, ?, ?)", deleted.key)
    assert stored() == stored(writable=True) == [first, *rest]
    assert query(folder, "PRAGMA user_version") == [(3,)]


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


@pytest.mark.parametrize("name", ["run-1", "run-1-learned", "run-2"])
def test_a_migration_keeps_every_match_and_the_sql_that_users_wrote(tmp_path, name):
    folder = copy(name, tmp_path)
    order = "ORDER BY round, grouping, rotation"
    queries = [f"SELECT * FROM seats {order}, seat", f"SELECT *, NULL FROM matches {order}"]

    def stored():
        with Store.read(folder) as store:
            played = list(store.played(store.keys(BEFORE_ALL)))
        return played, repr(query(folder, queries[0])), [row[:8] for row in query(folder, queries[1])]

    before = stored()
    with Store(folder, writable=True) as store:
        store.add([], 0)
    assert query(folder, "PRAGMA user_version") == [(3,)]
    assert stored() == before


def test_version_3_is_rated_replayed_and_resumed(tmp_path):
    folder = copy("run-3", tmp_path)
    rows, run = read_rows(folder), read_run(folder)
    assert {line.bot: line.elo for line in run.standings} == pytest.approx(ELO_3, abs=0.01)
    assert [(fault.bot, fault.kind) for fault in run.faults] == [("mybot", "illegal")] * 8
    for _, replay in read_replays(folder):
        verify(replay)
    assert run_tournament(out=folder, resume=True, workers=1).to_json() == run.to_json()
    assert read_rows(folder) == rows


def made_up(key, bots=(0, 1, 2), **columns):
    seats = [SeatResult(bot, 1, 0, 0, 0, 1, 0.0, 0.0)._replace(**columns) for bot in bots]
    return PlayedMatch(key, 2**127 + key[0], seats, 20, pack_actions(np.arange(key[0] % 9)), None)


@pytest.mark.parametrize(("points", "luck"), [(40, -0.25), (-0.1, None), (-(2**40), 3e-20), (1e30, 0.0)])
def test_each_field_of_a_seats_result_is_stored_and_has_its_own_column(tmp_path, points, luck):
    columns = {"rank": 2, "points": points, "forfeit": 4, "left_at": 70_000, "moves": 9, "seconds": 1.3}
    columns |= {"longest": 0.7, "withdrawn": True, "problem": 'It said "é".', "luck": luck}
    match = made_up((7, 2**50, 1), **columns)._replace(notes=b"notes")
    with Store(folder := copy("run-2", tmp_path), writable=True) as store:
        store.add([encode([made_up((6, 0, 0)), match])], 0)
        assert list(store.played([match.key])) == [match]
    assert query(folder, f"SELECT seat, bot, {', '.join(columns)} FROM seats WHERE round = 7") == [
        (seat, seat, *columns.values()) for seat in range(3)
    ]
    assert query(folder, "SELECT * FROM matches WHERE round = 7") == [
        (*match.key, 4, match.seed.to_bytes(16), 20, match.actions, b"notes")
    ]


def test_a_match_that_arrives_twice_is_stored_once_and_matches_are_read_in_schedule_order(tmp_path):
    matches = [made_up((number // 3, 5, number % 3)) for number in range(30, 30 + 3 * BLOCK_MATCHES)]
    with Store(copy("run-2", tmp_path), writable=True) as store:
        assert store.add([encode(matches[1::2]), encode(matches[::3])], 0) == 2 * BLOCK_MATCHES
        assert store.add([encode(matches), encode(matches[:5])], 0) == BLOCK_MATCHES
        assert store.matches == 12 + len(matches)
        assert list(store.played(store.keys((9, 0, 0)))) == matches


def test_a_withdrawal_drops_only_that_bots_later_matches_from_a_block(tmp_path):
    matches = [made_up((10 + n, 0, 0), (0, 1, 2 + n % 2), problem=f"Fault {n}") for n in range(8)]
    with Store(copy("run-2", tmp_path), writable=True) as store:
        store.add([encode(matches)], 0)
        store.withdraw(3, Withdrawal(Forfeit.CRASH, 5), after=matches[3].key)
        assert list(store.played(store.keys((9, 0, 0)))) == matches[:5] + matches[6:7]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("run-3", "UPDATE blocks SET packed = substr(packed, 2) WHERE id = 1"),
        ("run-2", "UPDATE matches SET actions = x'00'"),
        ("run-1", "UPDATE seats SET bot = 'a'"),
    ],
)
def test_a_match_that_cannot_be_decoded_is_explained(tmp_path, name, damage):
    folder = copy(name, tmp_path)
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db, db:
        db.execute(damage)
    for use in (read_run, lambda folder: list(read_replays(folder))):
        with pytest.raises(InputError, match=r"results\.db is damaged"):
            use(folder)
