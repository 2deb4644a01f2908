"""`delve league status`."""

import datetime
import json
import threading
import time

import pytest

from delve_hub.league import events, organising, results, versions
from delve_hub.league.allowance import DAY
from delve_hub.league.backup import back_up
from delve_hub.league.status import IDLE_SECONDS, status_of
from delve_hub.league.worker_report import WORKERS_FILE, WorkerReport, write_report
from delve_runner.processes.in_use import mark_in_use
from delve_tournament.workers.executor import Machine
from tests.hub.league.builders import admitted, archive, author, played, record
from tests.support import delve

ONE_WORKER = WorkerReport((Machine("here", 1),))


def warned(league, words):
    return any(words in warning for warning in status_of(league).warnings)


def test_it_says_who_has_no_working_bot_and_why_and_what_waits(league):
    author(league, "idle")
    report = "fortune, 2 seats: It played 30 matches with no fault.\n"
    report += "fortune, 3 seats: It crashed. Its log ends:\n  Traceback"
    versions.reject(league, versions.submit(league, author(league, "broken"), "bot", archive()), report)
    versions.submit(league, author(league, "waiting"), "bot", archive())
    for name in ("cheat", "gone", "working"):
        admitted(league, name)
    organising.disqualify(league, "cheat")
    versions.retire(league, author(league, "gone"), "bot")
    versions.submit(league, author(league, "working"), "bot", archive())
    status = status_of(league)
    assert {each.author: each.reason for each in status.without_bot} == {
        "broken": "bot v1 failed its trial. fortune, 3 seats: It crashed.",
        "cheat": "Disqualified.",
        "gone": "bot v1 is retired.",
        "idle": "No upload yet.",
        "waiting": "bot v1 awaits its trial.",
    }
    assert [(v.author, v.number) for v in status.awaiting_trial] == [("waiting", 1), ("working", 2)]
    assert [(v.author, v.number) for v in status.awaiting_rating] == [("working", 1)]
    assert (status.authors, status.HasField("last_match"), status.HasField("last_backup")) == (
        6,
        False,
        False,
    )


@pytest.mark.slow
def test_the_command_shows_the_slowest_bots_the_last_match_and_the_last_backup(league, tmp_path):
    quick, slow = admitted(league, "quick"), admitted(league, "[bold]slow")
    record(league, *played(quick, slow))
    results.add_to_record(league, (league.ladder("fortune-3").id, 0, slow), 0, 0, 7.5)
    assert warned(league, "There is no backup yet")
    back_up(league, tmp_path / "copy")
    events.extend(league, "quick", datetime.datetime(2999, 3, 8, 12).astimezone())
    status = json.loads(delve("league", "status", league.folder, "--json").stdout)
    assert [bot["version"]["author"] for bot in status["slowest"]] == ["[bold]slow", "quick"]
    assert (status["last_backup_folder"], status["is_served"]) == (str(tmp_path / "copy"), False)
    assert 0 < status["league_bytes"] < status["free_bytes"]
    lines = [" ".join(line.split()) for line in delve("league", "status", league.folder).stdout.splitlines()]
    assert {"Server not running", "Working bots 2 of 2 authors", "[bold]slow/bot v1 fortune-3 7.5 s"} < set(
        lines
    )
    assert any(line.startswith("Extensions quick until 2999-03-08 12:00") for line in lines)
    assert not warned(league, "backup")
    league.db.write("UPDATE matches SET time = time + ?", 3.5 * DAY)
    assert warned(league, "The last backup is 3 days behind")


def test_a_status_is_not_taken_for_a_server_and_keeps_none_from_starting(league):
    assert not league.is_served
    (league.folder / "lock").touch()
    other_status = mark_in_use(league.folder / "lock")
    other_status.__enter__()
    assert not league.is_served
    threading.Timer(0.05, other_status.__exit__, (None, None, None)).start()
    with league.server_lock():
        assert league.is_served


def test_it_warns_when_nothing_is_being_played(league):
    record(league, *played(admitted(league, "ada"), versions.GREEDY))
    write_report(league, ONE_WORKER)
    assert (warned(league, "No server is running"), list(status_of(league).nodes)) == (True, [])
    with league.server_lock():
        assert not any(warned(league, words) for words in ("No server", "No worker", "No match"))
        league.db.write("UPDATE matches SET time = ?", time.time() - 2 * IDLE_SECONDS)
        assert warned(league, "No match has ended for 1 h")
        write_report(league, WorkerReport((Machine("there", 0, "It has no sandbox."),), "The disk is full."))
        assert warned(league, "there is given no work. It has no sandbox.")
        assert warned(league, "will be tried again. The disk is full.")
        (league.folder / WORKERS_FILE).write_text("[1")
        assert warned(league, "No worker is ready")
