"""Verifying and exporting a whole run."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import zlib

import pytest

from benchmarks.replays import simple_export
from delve_games import DelveError, InputError
from delve_runner.matches.fixtures import BEFORE_ALL, pack_actions, unpack_actions
from delve_tournament import Progress, export_run, read_replays, run_replays, run_tournament, verify_run
from delve_tournament.runs.blocks import encode, read_records
from delve_tournament.runs.store import Store
from tests.support import DELVE, ROOT, delve

SAMPLES = ROOT / "tests" / "formats" / "samples"
GAMES = {"compiled": "fortune", "basic": "connect_four", "plain": str(ROOT / "examples/plain_connect_four")}


@pytest.fixture(scope="module", params=GAMES.values(), ids=GAMES)
def run(request, tmp_path_factory):
    """A run of six matches. Those of Connect Four have openings."""
    settings = {"rounds": 3, "seed": 1, "workers": 1, "luck": False, "move_time": 60}
    return run_tournament(
        ["random", "random"], game=request.param, out=tmp_path_factory.mktemp("run"), **settings
    ).folder


@pytest.fixture(autouse=True)
def _few_at_once(monkeypatch):
    monkeypatch.setattr(run_replays, "_CONFIRMED_AT_ONCE", 4)


class Listener(Progress):
    def __init__(self):
        self.heard = []

    def playing(self, done, total, comparison):
        self.heard.append((done, total))


def simply_exported(folder):
    return [simple_export(replay, number) for number, replay in read_replays(folder)]


def forged(run, folder, forge):
    """Returns a copy of a run, whose fifth match is changed by `forge`."""
    with Store(shutil.copytree(run, folder / "forged"), writable=True) as store:
        played = list(store.played(store.keys(BEFORE_ALL)))
        store.drop_after(played[3].key)
        store.add([encode([forge(played[4]), played[5]])], 0.0)
    return store.folder


def with_actions(change):
    return lambda played: played._replace(actions=pack_actions(change(unpack_actions(played.actions).copy())))


def with_first_seat(**changes):
    return lambda played: played._replace(seats=[played.seats[0]._replace(**changes), *played.seats[1:]])


def illegal_third(actions):
    actions[2] = 999
    return actions


def test_a_run_is_verified_and_exported_as_each_of_its_replays_is_with_progress(run):
    verifying, exporting = Listener(), Listener()
    assert verify_run(run, progress=verifying) == 6
    assert list(export_run(run, progress=exporting)) == simply_exported(run)
    for listener in (verifying, exporting):
        assert (listener.heard[0], listener.heard[-1]) == ((0, 6), (6, 6))


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["run-1", "run-2"])
def test_so_is_a_run_that_an_earlier_version_stored(sample, tmp_path):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / sample)
    expected = simply_exported(folder)
    assert verify_run(folder) == len(expected) > 0
    assert list(export_run(folder)) == expected
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db, db:
        db.execute("UPDATE seats SET points = points + 1 WHERE round = 0 AND rotation = 1")
    with pytest.raises(DelveError, match="match 2: The replay claims"):
        verify_run(folder)


@pytest.mark.parametrize(
    ("forge", "message"),
    [
        (with_actions(illegal_third), "Action 999 is not legal at decision 2"),
        (with_actions(lambda actions: actions[:-1]), "but the match is not over"),
        (with_first_seat(rank=3), r"claims ranks \[3, "),
        (with_first_seat(points=77), r"and points \[77, "),
        (
            lambda played: played._replace(seats=[s._replace(forfeit=s.rank == 1) for s in played.seats]),
            "claims",
        ),
    ],
    ids=["illegal", "cut short", "rank", "points", "forfeit"],
)
def test_a_forged_match_is_named_and_the_export_stops_before_it(run, tmp_path, forge, message):
    folder, exported = forged(run, tmp_path, forge), []
    with pytest.raises(DelveError, match=f"forged, match 5: .*{message}"):
        verify_run(folder)
    with pytest.raises(DelveError, match=f"forged, match 5: .*{message}"):
        exported.extend(export_run(folder))
    assert len(exported) == 4


@pytest.mark.parametrize(
    "damage",
    [
        with_first_seat(bot=9),
        with_first_seat(forfeit=9),
        lambda played: played._replace(notes=b"not packed"),
        lambda played: played._replace(notes=zlib.compress(b"[]")),
    ],
    ids=["bot", "forfeit", "notes", "list of notes"],
)
def test_a_damaged_match_is_named(run, tmp_path, damage):
    with pytest.raises(InputError, match="forged, match 5: it is damaged"):
        verify_run(forged(run, tmp_path, damage))


@pytest.mark.parametrize(
    ("field", "value"), [("round", 256), ("grouping", 99), ("rotation", 0), ("rotation", 9)]
)
def test_a_match_with_a_damaged_key_is_never_counted_as_verified(tmp_path, field, value):
    folder = shutil.copytree(SAMPLES / "run-3", tmp_path / "run")
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db, db:
        row, packed = db.execute("SELECT rowid, packed FROM blocks").fetchone()
        records = read_records([packed], seats=2).copy()
        records[field][records["rotation"].argmax()] = value
        db.execute("UPDATE blocks SET packed = ? WHERE rowid = ?", (records.tobytes(), row))
    with pytest.raises(InputError, match="is damaged"):
        verify_run(folder)


@pytest.mark.slow
def test_the_command_shows_progress_and_keeps_it_apart_from_its_output(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-2", tmp_path / "run")
    expected = simply_exported(folder)
    assert f"{len(expected)}/{len(expected)} matches" in delve("replay", folder, "--verify").stderr
    assert delve("replay", folder, "--jsonl", "--match=2").stdout == expected[1]
    screen, terminal = os.openpty()
    command, environment = [*DELVE, "replay", folder, "--jsonl"], os.environ | {"TERM": "xterm"}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 10_000).decode(errors="replace")
    os.close(screen), os.close(terminal)
    assert done.stdout.decode() == "".join(expected)
    assert f"/{len(expected)} matches" in shown
