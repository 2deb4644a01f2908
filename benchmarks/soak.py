"""A long tournament with misbehaving bots, in which workers and the driver are killed at random.

It fails unless the results are those of an unbroken run, and no well-behaved bot has a fault.

make soak
"""

from __future__ import annotations

import argparse
import contextlib
import math
import random
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.support import Background, delve, make_bot, read_rows, stored_matches, wait_for

WELL_BEHAVED = {"random": "random", "greedy": "greedy:samples=16", "quiet": "{bot}"}
MISBEHAVING = {
    "noisy": "{bot}:fault=print,every=300",
    "illegal": "{bot}:fault=illegal,every=1000",
    "exits": "{bot}:fault=exit,every=3000",
    "hangs": "{bot}:fault=hang,every=3000",
    "hopeless": "{bot}:fault=raise",
}
EXPECTED_FAULTS = {"illegal": "illegal", "exits": "crash", "hangs": "timeout", "hopeless": "crash"}


def play_with_kills(words: list[str], out: Path, dice: random.Random) -> Counter[str]:
    """Resumes the run until it ends. Returns how many workers and drivers were killed."""
    killed: Counter[str] = Counter()
    while True:
        with Background(*words, f"--out={out}", "--resume") as run:
            if _kill_until_the_driver(run, dice, killed):
                print(f"Killed the driver at {stored_matches(out):,} matches", flush=True)
            else:
                assert run.process.returncode == 0, run.process.communicate()[1]
            wait_for(lambda run=run: not run.family(), seconds=30)
        if run.process.returncode == 0:
            return killed


def _kill_until_the_driver(run: Background, dice: random.Random, killed: Counter[str]) -> bool:
    """Returns False if the run ended first."""
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            run.process.communicate(timeout=dice.uniform(0.5, 25))
            return False
        if dice.random() < 0.4 or not (workers := run.workers()):
            killed["drivers"] += 1
            run.process.kill()
            return True
        with contextlib.suppress(psutil.Error):
            dice.choice(workers).kill()
            killed["workers"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=20_000)
    parser.add_argument("--move-time", default="200ms")
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    folder, started = Path(tempfile.mkdtemp(prefix="soak-")), time.monotonic()
    print(f"The runs are in {folder}", flush=True)
    bots, program = WELL_BEHAVED | MISBEHAVING, make_bot(folder / "bot")
    per_round = math.perm(len(bots), 2)
    rounds = math.ceil(flags.matches / per_round)
    words = ["tournament", *(f"--bot={name}={bot.format(bot=program)}" for name, bot in bots.items())]
    words += [f"--rounds={rounds}", f"--seed={flags.seed}", f"--move-time={flags.move_time}"]

    killed = play_with_kills(words, folder / "broken", random.Random(flags.seed))
    delve(*words, f"--out={folder / 'whole'}")
    rows = read_rows(folder / "broken")
    faults = Counter((row["player"], row["fault"]) for row in rows if row["fault"])
    print(f"{len(rows) // 2:,} matches, {dict(killed)} killed, in {time.monotonic() - started:.0f} s")
    print(*(f"  {bot}: {count:,} {kind}" for (bot, kind), count in sorted(faults.items())), sep="\n")

    numbers = [int(row["match"]) for row in rows[::2]]
    assert numbers == list(range(1, rounds * per_round + 1)), "A match is lost or counted twice."
    assert set(faults) == set(EXPECTED_FAULTS.items()), "The faults are not those that the bots commit."
    assert rows == read_rows(folder / "whole"), "The results are not those of an unbroken run."
    delve("replay", folder / "broken", "--verify")
    print("Every match is there once, as in the unbroken run, and replays by the rules.")


if __name__ == "__main__":
    main()
