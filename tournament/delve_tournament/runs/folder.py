"""Takes a run's folder for one driver, and writes the files that people read."""

from __future__ import annotations

import contextlib
import fcntl
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

from delve_games.errors import DelveError, InputError
from delve_tournament.ratings import write_results_csv
from delve_tournament.runs.faults import FAULTS, list_faults
from delve_tournament.runs.store import KEY, Store

RUNS = Path("runs")
RESULTS, FAULTS_FILE = "results.csv", "faults.txt"


def new_folder(game: str) -> Path:
    """Makes a folder under `runs`, named for the game and the time."""
    stem = f"{game}-{time.strftime('%Y%m%d-%H%M%S')}"
    for name in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        try:
            (RUNS / name).mkdir(parents=True)
        except OSError as error:
            if not (RUNS / name).exists():
                raise _cannot_use(RUNS, error) from None
        else:
            break
    return RUNS / name


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Makes the folder, and locks it until this process leaves or dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise _cannot_use(folder, error) from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another run is using {folder}. Wait for it, or choose another --out."
            ) from None
        yield
    finally:
        os.close(handle)


def write_files(store: Store) -> None:
    """Writes results.csv, and the list of faults if there are any."""
    plan = store.plan()
    number, names, words = plan.schedule.number, plan.names, {fault.value: fault.word for fault in FAULTS}
    rows = store.query(f"SELECT {KEY}, seat, bot, rank, points, forfeit FROM seats ORDER BY {KEY}, seat")
    write_results_csv(
        store.folder / RESULTS,
        ((number(row[:3]), row[3], names[row[4]], row[5], row[6], words.get(row[7])) for row in rows),
    )
    faults, path = list_faults(store), store.folder / FAULTS_FILE
    try:
        if first := next(faults, None):
            with path.open("w", encoding="utf-8", errors="surrogateescape") as file:
                file.writelines(f"{fault.told()}\n\n" for fault in itertools.chain([first], faults))
    except OSError as error:
        raise DelveError(f"Cannot write {path}: {error.strerror}. Make room, then use --resume.") from None


def _cannot_use(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot keep the run in {folder}: {error.strerror}. Choose another --out.")
