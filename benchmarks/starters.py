"""Each starter's decisions a second, against itself at Fortune on one worker, as a ratio to kaggle's `rps`.

make bench-starters
"""

from __future__ import annotations

import argparse
import functools
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.comparison import WARM_UP_SECONDS, Measure, print_comparisons
from benchmarks.speed import peer_script
from delve_starters import LANGUAGES
from delve_tournament import run_tournament
from tests.starters.builds import built


def starter_rate(bot: Path, rounds: int, seconds: float) -> float:
    """Each trial starts the bots afresh, so a runtime's slow first moments count. Building does not."""
    with tempfile.TemporaryDirectory() as folder:
        run = run_tournament(
            [bot, bot], rounds=rounds if seconds > WARM_UP_SECONDS else 1, workers=1, luck=False, out=folder
        )
    if run.faults:
        sys.exit(f"The {bot.parent.name} starter faulted: {run.faults[0]}")
    return run.decisions / run.seconds


def measures(names: Iterable[str], rounds: int, python: str) -> Iterator[Measure]:
    """Builds each of these starters in turn. `python` is the interpreter that has the peers."""
    rps = peer_script(python, "kaggle_rate.py", "rps")
    for name in names:
        language = LANGUAGES[name]
        if language.missing_tools():
            print(f"{language.title} is left out. It needs {language.toolchain}.", file=sys.stderr)
            continue
        rate = functools.partial(starter_rate, built(name, quick=False), rounds)
        yield Measure(f"The {language.title} starter's decisions, against rps", rate, rps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="an interpreter that has the peers")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=2000, help="of each tournament")
    parser.add_argument("--seconds", type=float, default=2.0, help="for the peer's side of a trial")
    parser.add_argument("--only", action="append", choices=LANGUAGES, help="a language; repeatable")
    parser.add_argument("--json", action="store_true")
    flags = parser.parse_args()
    chosen = measures(flags.only or LANGUAGES, flags.rounds, flags.peers)
    print_comparisons(chosen, flags.trials, flags.seconds, flags.json)


if __name__ == "__main__":
    main()
