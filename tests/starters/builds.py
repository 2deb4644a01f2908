"""Packs each starter once, for the linters, the tests and the benchmark, and keeps it in .tools/starters.

python -m tests.starters.builds LANGUAGE    packs it again
"""

import asyncio
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import filelock

from delve_games.errors import DelveError
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.requirements import System
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.processes.installation import REBUILD
from delve_runner.processes.packing import pack
from delve_starters import new_bot

ROOT = Path(__file__).parents[2]
KEPT = ROOT / ".tools" / "starters"
_WORDS = shlex.split((ROOT / "scripts" / "quick-builds.env").read_text(encoding="utf-8"), comments=True)
QUICK = dict(word.split("=", 1) for word in _WORDS if word != "export")


def built(name, *, quick=True, again=False):
    """Returns a folder that holds the starter as a league would get it. The bot has the language's name."""
    place = KEPT / ("quick" if quick else "usual") / name
    place.mkdir(parents=True, exist_ok=True)
    with (
        filelock.FileLock(place / "lock"),
        tempfile.TemporaryDirectory(dir=place, prefix="Zoë's ") as scratch,
    ):
        new_bot(source := Path(scratch, name), name)
        entry = read_entry(str(source))
        folder = place / entry.snapshot.digest
        if again or not folder.exists():
            if sys.platform == "linux":  # What is packed runs only there, so elsewhere the source is kept.
                with mock.patch.dict(os.environ, (QUICK if quick else {}) | {REBUILD: str(int(again))}):
                    archive = asyncio.run(pack(entry, System.here()))
                Snapshot(name, archive).unpack(source := Path(scratch, "packed"))
            for older in place.glob("[0-9a-f]*"):
                shutil.rmtree(older)
            source.rename(folder)
    return folder


if __name__ == "__main__":
    try:
        built(sys.argv[1], again=True)
    except DelveError as error:
        sys.exit(str(error))
