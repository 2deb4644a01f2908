"""What a running server knows of its workers, kept in a file for `delve league status`."""

from __future__ import annotations

import contextlib
import json
from typing import NamedTuple

from delve_games.files import replacing
from delve_hub.league.folder import League
from delve_tournament.workers.executor import Machine

WORKERS_FILE = "workers.json"


class WorkerReport(NamedTuple):
    """The machines that a server plays on, and why its last job failed, if it did."""

    machines: tuple[Machine, ...] = ()
    failure: str = ""


def write_report(league: League, report: WorkerReport) -> None:
    """A full disk is reported by the league's own writes, so it is no error here."""
    with contextlib.suppress(OSError), replacing(league.folder / WORKERS_FILE, private=True) as file:
        file.write(json.dumps(report).encode())


def read_report(league: League) -> WorkerReport:
    """Returns the last report that a server wrote, or an empty one if there is none that can be read."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        machines, failure = json.loads((league.folder / WORKERS_FILE).read_bytes())
        return WorkerReport(tuple(Machine(*machine) for machine in machines), failure)
    return WorkerReport()
