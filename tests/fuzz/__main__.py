"""Feeds damaged input to every reader. Each case must end in a result or a clear error, in time and memory.

make fuzz ARGS="--only replays --cases 10000"
"""

import argparse
import faulthandler
import os
import random
import resource
import sys
import tempfile
import traceback
from pathlib import Path

CASE_SECONDS, MEMORY_BYTES, MESSAGE_LENGTH = 20, 2 << 30, 3000


def outcome(target, number):
    """Returns whether the case was accepted. Anything but a clear refusal is raised."""
    from delve_games import DelveError

    overruns = []
    # An index out of bounds in a compiled callback is only ever reported to this hook.
    sys.unraisablehook = lambda report: overruns.append(report.exc_value)
    faulthandler.dump_traceback_later(CASE_SECONDS, exit=True)
    try:
        with tempfile.TemporaryDirectory() as folder:
            target(random.Random(number), Path(folder))
    except DelveError as error:
        if len(str(error).encode(errors="replace")) > MESSAGE_LENGTH:
            raise AssertionError(f"The message is too long to read: {error!s:.200}") from None
        return False
    finally:
        faulthandler.cancel_dump_traceback_later()
        assert not overruns, overruns[0]
    return True


def main():
    os.environ["NUMBA_BOUNDSCHECK"] = "1"
    from delve_games import Playthrough, game_names, load_game
    from tests.fuzz.targets import TARGETS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TARGETS)
    parser.add_argument("--cases", type=int, default=5000, help="for each reader")
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    flags = parser.parse_args()
    for name in game_names():
        Playthrough(load_game(name).configure(), 0)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    failures = {}
    for name in [flags.only] if flags.only else TARGETS:
        accepted = failed = 0
        for number in range(flags.first, flags.first + flags.cases):
            try:
                accepted += outcome(TARGETS[name], number)
            except Exception as error:
                failed += 1
                place = name, type(error), *traceback.extract_tb(error.__traceback__)[-1][:2]
                told = traceback.format_exc(limit=-3)[-1500:]
                failures.setdefault(place, f"\n--only {name} --first {number} --cases 1\n{told}")
        print(
            f"{name}: {accepted} accepted, {flags.cases - accepted - failed} refused, {failed} failed",
            flush=True,
        )
    sys.exit("".join(failures.values()) or None)


if __name__ == "__main__":
    main()
