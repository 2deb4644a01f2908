"""Locks a run's folder for one driver, and writes the files that people read."""

from __future__ import annotations

import contextlib
import itertools
import re
import time
from pathlib import Path

import filelock

from delve_games.errors import DelveError, InputError
from delve_games.files import replacing
from delve_tournament.ratings import write_results_csv
from delve_tournament.ratings.run_columns import RUN_COLUMNS
from delve_tournament.runs.faults import list_faults
from delve_tournament.runs.logs import LOGS
from delve_tournament.runs.results import csv_rows
from delve_tournament.runs.store import FILE, Store

RUNS = Path("runs")
RESULTS, FAULTS_FILE, LOCK = "results.csv", "faults.txt", ".lock"


def file_name(game: str) -> str:
    """Returns a game's name in a form that suits a file. OpenSpiel's have brackets and colons."""
    return "-".join(re.findall(r"\w+", game))[:80]


def new_folder(game: str) -> Path:
    """Makes a folder under `runs`, named for the game and the time."""
    stem = f"{file_name(game)}-{time.strftime('%Y%m%d-%H%M%S')}"
    for name in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        try:
            (RUNS / name).mkdir(parents=True)
        except OSError as error:
            if not (RUNS / name).exists():
                raise _cannot_use(RUNS, error) from None
        else:
            break
    return RUNS / name


def claim(folder: Path) -> contextlib.AbstractContextManager[object]:
    """Makes the folder, and locks it until the `with` block ends or this process dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return filelock.FileLock(folder / LOCK, mode=0o600).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"Another run is using {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise _cannot_use(folder, error) from None


def make_private(folder: Path) -> None:
    """Lets only their owner read a run's database, logs and faults, since they hold code and seeds.

    New files are private already. This is for those that an earlier release made, or that were copied.
    """
    for name in (FILE, f"{FILE}-wal", f"{FILE}-shm", f"{FILE}-journal", FAULTS_FILE, LOGS, LOCK):
        # Some disks have no permissions, and only a file's owner may change them.
        with contextlib.suppress(OSError):
            (folder / name).chmod((folder / name).stat().st_mode & 0o700)


def write_files(store: Store) -> None:
    """Writes results.csv, and the list of faults if there are any."""
    write_results_csv(store.folder / RESULTS, csv_rows(store), RUN_COLUMNS)
    faults, path = list_faults(store), store.folder / FAULTS_FILE
    try:
        if first := next(faults, None):
            with replacing(path, private=True) as file:
                for fault in itertools.chain([first], faults):
                    file.write(f"{fault.describe()}\n\n".encode(errors="surrogateescape"))
    except OSError as error:
        raise DelveError(f"Cannot write {path}: {error.strerror}. Make room, then use --resume.") from None


def _cannot_use(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot keep the run in {folder}: {error.strerror}. Choose another --out.")
