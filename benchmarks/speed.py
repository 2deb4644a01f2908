"""Our speed as a ratio to a peer's, on the same machine and in interleaved trials.

make bench
make bench ARGS="--only stream --only rps"
"""

from __future__ import annotations

import argparse
import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import replays
from benchmarks.bare_stream import bare_rate, record_trips
from benchmarks.comparison import WARM_UP_SECONDS, Measure, Rate, print_comparisons
from benchmarks.engine import environment_rate, playout_rate, search_rate
from benchmarks.scaling import TWO_WORKERS
from delve_tournament import run_tournament

PEERS = Path(__file__).with_name("peers")
FIVE_LINES = Path(__file__).with_name("five_lines")
READS_BOARD = Path(__file__).with_name("reads_board")
PLAIN_CONNECT_FOUR = Path(__file__).parents[1] / "examples" / "plain_connect_four"


def tournament(bot: str, batch: int, rounds: int, game: str = "fortune") -> Rate:
    """The decisions a second of two copies of a bot on one worker, with every match stored."""

    def rate(seconds: float) -> float:
        with tempfile.TemporaryDirectory() as folder:
            wanted = rounds if seconds > WARM_UP_SECONDS else 1
            run = run_tournament(
                [bot, bot], game=game, rounds=wanted, workers=1, batch=batch, luck=False, out=folder
            )
        return run.decisions / run.seconds

    return rate


def bare_stream(batch: int) -> Rate:
    trips = functools.cache(lambda: record_trips(batch))
    return lambda seconds: bare_rate(trips(), seconds)


def peer_script(python: str, script: str, *words: str) -> Rate:
    def rate(seconds: float) -> float:
        command = [python, str(PEERS / script), *words, str(seconds)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{done.stderr}{script} failed. `make bench` installs the peers.")
        return float(done.stdout.split()[-1])

    return rate


def on_one_core(rate: Rate) -> Rate:
    """Keeps this thread, and any process that it starts, on one core. Only Linux can do that."""
    if not hasattr(os, "sched_setaffinity"):
        return rate

    def pinned(seconds: float) -> float:
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(cores)})
        try:
            return rate(seconds)
        finally:
            os.sched_setaffinity(0, cores)

    return pinned


def measures(python: str) -> dict[str, Measure]:
    """Returns each measure by its name for `--only`. `python` is the interpreter that has the peers."""
    peer = functools.partial(peer_script, python)
    rps, full_batches = peer("kaggle_rate.py", "rps"), tournament("random", 1024, 15_000)
    search = functools.partial(search_rate, "fortune", 4)
    return {
        "stream": Measure("Tournament, against a bare stream", full_batches, bare_stream(1024)),
        "rps": Measure("Tournament, against rps", full_batches, rps),
        "five-lines": Measure(
            "Tournament of five-line bots, against rps", tournament(str(FIVE_LINES), 1024, 2500), rps
        ),
        "single-turns": Measure(
            "One turn at a time, against a bare round trip", tournament("random", 1, 25), bare_stream(1)
        ),
        "plain": Measure(
            "Connect Four in plain Python, against connectx",
            tournament(str(READS_BOARD), 1024, 1500, str(PLAIN_CONNECT_FOUR)),
            peer("kaggle_rate.py", "connectx"),
        ),
        "playouts": Measure(
            "Connect Four playouts, against OpenSpiel's",
            functools.partial(playout_rate, "connect_four", 2),
            peer("open_spiel_rates.py", "playouts"),
        ),
        "mcts": Measure(
            "Connect Four MCTS, against OpenSpiel's",
            functools.partial(search_rate, "connect_four", 2),
            peer("open_spiel_rates.py", "search"),
        ),
        "environment": Measure(
            "Connect Four batched steps, against pgx's",
            on_one_core(functools.partial(environment_rate, "connect_four", 2)),
            on_one_core(peer("pgx_rate.py")),
        ),
        "workers": TWO_WORKERS,
        "verify": Measure("Matches verified, against playing them", replays.verify_rate, replays.play_rate),
        "jsonl": Measure(
            "Matches exported, against json_format", replays.export_rate, replays.simple_export_rate
        ),
        "threads": Measure("MCTS on two threads, against one", functools.partial(search, threads=2), search),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers", default=sys.executable, metavar="PYTHON", help="an interpreter that has the peers"
    )
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2.0, help="for each side of a trial")
    parser.add_argument("--only", action="append", choices=measures(""), help="a measure; repeatable")
    parser.add_argument("--json", action="store_true")
    flags = parser.parse_args()
    every = measures(flags.peers)
    print_comparisons([every[name] for name in flags.only or every], flags.trials, flags.seconds, flags.json)


if __name__ == "__main__":
    main()
