"""Ends a local Ray's processes when its driver ends, in any way. Ray's agents outlive a killed driver.

    python reaper.py VARIABLE FOLDER

When standard input closes, it kills every process that has VARIABLE=FOLDER in its environment, and removes
the folder.
"""

import contextlib
import shutil
import sys

import psutil


def marked_processes(variable: str, folder: str) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(variable) == folder:
                found.add(process)
    return found


def main(variable: str, folder: str) -> None:
    sys.stdin.read()
    killed: set[psutil.Process] = set()
    while found := marked_processes(variable, folder) - killed:  # One may have just started another.
        for process in found:
            with contextlib.suppress(psutil.Error):
                process.kill()  # psutil checks that the id has not passed to another process.
        killed |= found
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
