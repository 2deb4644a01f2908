"""Clears up after a local Ray when its driver ends, in any way. Ray's agents outlive a driver that is killed.

    python janitor.py DRIVER_PID FOLDER

It notes Ray's processes until a byte on standard input says that Ray is up. When that pipe closes, it kills
those that remain, and removes Ray's folder.
"""

import contextlib
import os
import select
import shutil
import sys

import psutil

_POLL_SECONDS = 0.2


def started_by(driver: int, folder: str) -> set[psutil.Process]:
    """Returns the driver's children that name Ray's folder, and theirs."""
    found: set[psutil.Process] = set()
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(driver).children():
            with contextlib.suppress(psutil.Error):
                if child.pid != os.getpid() and any(folder in word for word in child.cmdline()):
                    found |= {child, *child.children()}
    return found


def main(driver: int, folder: str) -> None:
    processes: set[psutil.Process] = set()
    is_up = False
    while not is_up:
        is_up = bool(select.select([sys.stdin], [], [], _POLL_SECONDS)[0])
        processes |= started_by(driver, folder)
    sys.stdin.read()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()  # psutil checks that the id has not passed to another process.
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
