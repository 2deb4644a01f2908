"""How league.db is written: by one connection at a time, to the disk, and in SQL that SQLite 3.34 knows."""

import re
import subprocess
import sys
import threading

import filelock
import pytest

from delve_games import InputError
from delve_hub.league import League, authors, database, results
from delve_runner.matches.fixtures import PlayedMatch, SeatResult
from delve_server.refusals import UnavailableError
from tests.support import ROOT, tool


def is_locked(league):
    try:
        with filelock.FileLock(league.folder / "league.db.lock", blocking=False):
            return False
    except filelock.Timeout:
        return True


def test_the_write_lock_is_held_through_the_commit_and_its_checkpoint(league):
    held = {}
    with league.db.transaction() as db:
        db.set_trace_callback(lambda sql: held.setdefault(sql, is_locked(league)))
    authors.issue_token(league, "ada")
    assert (held["BEGIN IMMEDIATE"], held["COMMIT"], held["PRAGMA query_only = ON"]) == (True, True, True)
    assert not is_locked(league)


def test_nothing_writes_without_the_write_lock(league):
    with pytest.raises(UnavailableError, match="readonly"):
        league.db.rows("UPDATE season SET must_erase = 1")
    impatient = database.Database(league.db.path, wait_seconds=0.05)
    with league.db.transaction(), pytest.raises(UnavailableError, match="Another command"):
        impatient.write("UPDATE season SET must_erase = 1")
    impatient.close()
    assert league.db.value("SELECT must_erase FROM season") == 0


@pytest.mark.slow
def test_threads_and_processes_lose_no_write_across_checkpoints(league):
    program = """
for _ in range(100):
    with league.db.transaction() as db:
        db.execute("UPDATE season SET must_erase = ?", [league.db.value("SELECT must_erase FROM season") + 1])
        db.execute("REPLACE INTO logs VALUES (1, 0, randomblob(100000))")
league.db.close()
"""
    opening = (
        "import sys; from delve_hub.league import League; league = League(sys.argv[1]); print(); input()"
    )
    command = [sys.executable, "-uc", opening + program, league.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        threads = [threading.Thread(target=exec, args=(program, {"league": league})) for _ in range(2)]
        for thread in threads:
            thread.start()
        other.communicate(b"\n")
        for thread in threads:
            thread.join()
    assert (league.db.value("SELECT must_erase FROM season"), league.db.value("PRAGMA integrity_check")) == (
        300,
        "ok",
    )


@pytest.mark.slow
def test_an_upload_is_synced_before_it_is_acknowledged(league, tmp_path):
    program = """
import os, sys
from delve_hub.league import League, versions
from tests.hub.league.builders import archive, author
league = League(sys.argv[1])
ada = author(league, "ada")
os.write(1, b"sending")
versions.submit(league, ada, "bot", archive())
os.write(1, b"acknowledged")
"""
    trace = [tool("strace"), "-y", "-e", "trace=write,pwrite64,fsync,fdatasync", "-o", tmp_path / "calls"]
    subprocess.run([*trace, sys.executable, "-c", program, league.folder], cwd=ROOT, check=True)
    during = re.search(r'(?s)"sending"(.*)"acknowledged"', (tmp_path / "calls").read_text())[1]
    calls = re.findall(r"(\w+)\(\d+<[^>]*league\.db-wal>", during)
    assert ("write" in calls[0], "sync" in calls[-1]) == (True, True)


def test_no_statement_uses_syntax_from_after_sqlite_3_34():
    newer = re.compile(
        r"ON CONFLICT[\s\"]+DO|RETURNING|DROP COLUMN|MATERIALIZED|\bSTRICT\b|(RIGHT|FULL) JOIN|->>"
    )
    sources = [*(ROOT / "hub").rglob("*.py"), *(ROOT / "tournament").rglob("*.py")]
    assert [path.name for path in sources if newer.search(path.read_text(encoding="utf-8"))] == []


def test_a_match_stores_each_seats_version_rank_points_forfeit_and_time_of_leaving(league):
    timing = {"moves": 9, "seconds": 0.5, "longest": 0.25}
    seats = [
        SeatResult(bot=1, rank=2, points=30, forfeit=3, left_at=17, **timing),
        SeatResult(bot=1, rank=1, points=45, forfeit=0, left_at=0, **timing),
    ]
    results.add_matches(league, league.ladders[0], [PlayedMatch((0, 0, 0), 1, seats, 18, b"")])
    assert league.db.value("SELECT seats FROM matches") == "[[1,2,30,3,17],[1,1,45,0,0]]"
    (match,) = results.list_matches(league, of=None, ladder=None, before=2, most=1)
    assert [(seat.rank, seat.points, seat.forfeit) for seat in match.seats] == [(2, 30, 3), (1, 45, 0)]


def test_an_empty_foreign_or_damaged_file_is_refused_untouched(league):
    league.db.close()
    whole = league.db.path.read_bytes()
    for contents, words in [
        (b"", "does not hold a league"),
        (whole.replace(b"DLVL", b"DELV", 1), "does not hold a league"),
        (b"not a database" * 100, "is damaged"),
    ]:
        league.db.path.write_bytes(contents)
        with pytest.raises(InputError, match=words):
            League(league.folder)
        assert league.db.path.read_bytes() == contents
