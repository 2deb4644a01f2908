"""Our speed as a ratio to a peer's. Each trial runs ours and then the peer's, and the median ratio is given.

make bench
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.bare_stream import bare_rate, record_trips
from benchmarks.engine import environment_rate, playout_rate, search_rate
from delve_tournament import run_tournament
from delve_tournament.workers.ray_runtime import ray_session

PEERS = Path(__file__).with_name("peers")
FIVE_LINES = Path(__file__).with_name("five_lines")
READS_BOARD = Path(__file__).with_name("reads_board")
PLAIN_CONNECT_FOUR = Path(__file__).parents[1] / "examples" / "plain_connect_four"
WARM_UP_SECONDS = 0.01

Rate = Callable[[float], float]
"""Returns a rate, after working for about so many seconds."""


class Measure(NamedTuple):
    name: str
    ours: Rate
    peer: Rate
    target: float | None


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
        return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])

    return rate


def measures(python: str) -> list[Measure]:
    peer = functools.partial(peer_script, python)
    spiel, rps = functools.partial(peer, "open_spiel_rates.py"), peer("kaggle_rate.py", "rps")
    fortune, uncharted = (
        functools.partial(playout_rate, *table) for table in (("fortune", 4), ("uncharted", 2))
    )
    search, full_batches = functools.partial(search_rate, "fortune", 4), tournament("random", 1024, 15_000)
    return [
        Measure("Fortune playouts, against pig", fortune, spiel("playouts", "pig"), 6),
        Measure("Fortune MCTS, against pig's", search, spiel("search", "pig"), 4),
        Measure("Uncharted playouts, against backgammon", uncharted, spiel("playouts", "backgammon"), 15),
        Measure("MCTS on two threads, against one", functools.partial(search, threads=2), search, None),
        Measure(
            "Batched environment, against connect_four", environment_rate, peer("pettingzoo_rate.py"), 100
        ),
        Measure("Tournament, against rps", full_batches, rps, 400),
        Measure("Tournament, against a bare stream", full_batches, bare_stream(1024), 1 / 3),
        Measure(
            "Tournament of five-line bots, against rps", tournament(str(FIVE_LINES), 1024, 2500), rps, 80
        ),
        Measure(
            "Tournament by single turns, against bare", tournament("random", 1, 25), bare_stream(1), 1 / 2
        ),
        Measure(
            "Connect Four playouts, against OpenSpiel's",
            functools.partial(playout_rate, "connect_four", 2),
            spiel("playouts", "connect_four"),
            10,
        ),
        Measure(
            "Connect Four MCTS, against OpenSpiel's",
            functools.partial(search_rate, "connect_four", 2),
            spiel("search", "connect_four"),
            4,
        ),
        Measure(
            "Tournament in plain Python, against connectx",
            tournament(str(READS_BOARD), 1024, 1500, str(PLAIN_CONNECT_FOUR)),
            peer("kaggle_rate.py", "connectx"),
            10,
        ),
    ]


def compare(measure: Measure, trials: int, seconds: float) -> dict[str, Any]:
    measure.ours(WARM_UP_SECONDS)
    pairs = [(measure.ours(seconds), measure.peer(seconds)) for _ in range(trials)]
    ratios = [ours / theirs for ours, theirs in pairs]
    return {
        "measure": measure.name,
        "ours": statistics.median(ours for ours, _ in pairs),
        "peer": statistics.median(theirs for _, theirs in pairs),
        "ratio": statistics.median(ratios),
        "least": min(ratios),
        "most": max(ratios),
        "target": measure.target,
    }


def describe(row: dict[str, Any]) -> str:
    target = row["target"]
    verdict = f"{target:.3g}×, {'met' if row['ratio'] >= target else 'MISSED'}" if target else ""
    ratio = f"{row['ratio']:.3g}× ({row['least']:.3g} to {row['most']:.3g})"
    return f"{row['measure']:44}{row['ours']:12,.0f}{row['peer']:12,.0f}  {ratio:26}{verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="an interpreter that has the peers")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2.0, help="for each side of a trial")
    parser.add_argument("--only", default="", metavar="TEXT", help="the measures whose names hold this")
    parser.add_argument("--json", action="store_true")
    flags = parser.parse_args()
    if not flags.json:
        print(f"{'A second':44}{'Ours':>12}{'Peer':>12}  {'Ratio':26}Target")
    rows = []
    for measure in measures(flags.peers):
        if flags.only.lower() in measure.name.lower():
            with ray_session(cpus=1) if "Tournament" in measure.name else contextlib.nullcontext():
                rows.append(compare(measure, flags.trials, flags.seconds))
            if not flags.json:
                print(describe(rows[-1]), flush=True)
    if flags.json:
        print(json.dumps({"measures": rows}, indent=2))


if __name__ == "__main__":
    main()
