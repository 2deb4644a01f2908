"""How league.db is written: by one connection at a time, to the disk, and in SQL that SQLite 3.34 knows."""

import fcntl
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from delve_hub.league import authors, database
from delve_runner.processes.locks import locked
from delve_server.refusals import UnavailableError
from tests.support import ROOT, tool


def is_locked(league):
    try:
        locked(league.folder / "league.db.lock", fcntl.LOCK_EX | fcntl.LOCK_NB).close()
    except BlockingIOError:
        return True
    return False


def test_the_write_lock_is_held_through_the_commit_and_its_checkpoint(league):
    held = {}
    with league.db.transaction() as db:
        db.set_trace_callback(lambda sql: held.setdefault(sql, is_locked(league)))
    authors.issue_token(league, "ada")
    assert (held["BEGIN IMMEDIATE"], held["COMMIT"], held["PRAGMA query_only = ON"]) == (True, True, True)
    assert not is_locked(league)


def test_nothing_writes_without_the_write_lock(league, monkeypatch):
    with pytest.raises(UnavailableError, match="readonly"):
        league.db.rows("UPDATE season SET passes = 1")
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    with locked(league.folder / "league.db.lock"), pytest.raises(UnavailableError, match="Another command"):
        authors.issue_token(league, "ada")
    assert league.db.value("SELECT passes + (SELECT count(*) FROM authors) FROM season") == 0


def test_threads_and_processes_lose_no_write_across_checkpoints(league):
    program = """
for _ in range(100):
    with league.db.transaction() as db:
        db.execute("UPDATE season SET passes = ?", [league.db.value("SELECT passes FROM season") + 1])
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
    assert (league.db.value("SELECT passes FROM season"), league.db.value("PRAGMA integrity_check")) == (
        300,
        "ok",
    )


def test_an_upload_is_synced_before_it_is_acknowledged(league, tmp_path):
    program = """
import os, sys
from delve_hub.league import League, versions
from tests.hub.league.scene import archive, author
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
    sources = Path(database.__file__).parent.glob("*.py")
    assert [path.name for path in sources if newer.search(path.read_text(encoding="utf-8"))] == []
