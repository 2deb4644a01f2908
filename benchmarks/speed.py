"""Our speed as a ratio to a peer's. Each trial runs ours and then the peer's, and the median ratio is given.

make bench
"""

from __future__ import annotations

import argparse
import contextlib
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.engine import environment_rate, playout_rate, search_rate
from delve_tournament import run_tournament
from delve_tournament.workers.ray_runtime import ray_session

PEERS = Path(__file__).with_name("peers")
TOURNAMENT_ROUNDS = 10_000
WARM_UP_SECONDS = 0.01


class Measure(NamedTuple):
    name: str
    ours: Callable[[float], float]
    """Returns a rate, after working for about so many seconds."""
    peer: str
    """A script in peers/ and its arguments. The seconds are added."""
    target: float | None


def tournament_rate(seconds: float) -> float:
    """Returns the decisions a second of two random bots on one worker, with every match stored."""
    rounds = TOURNAMENT_ROUNDS if seconds > WARM_UP_SECONDS else 1
    with tempfile.TemporaryDirectory() as folder:
        run = run_tournament(["random", "random"], rounds=rounds, workers=1, out=folder)
    return run.decisions / run.seconds


MEASURES = [
    Measure(
        "Fortune random playouts, four seats",
        lambda seconds: playout_rate("fortune", 4, seconds),
        "open_spiel_rates.py playouts pig",
        3,
    ),
    Measure(
        "Fortune MCTS, random playouts to the end",
        lambda seconds: search_rate("fortune", 4, seconds, "random"),
        "open_spiel_rates.py search pig",
        2,
    ),
    Measure(
        "Fortune MCTS, skilled playouts to the end",
        lambda seconds: search_rate("fortune", 4, seconds, "full"),
        "open_spiel_rates.py search pig",
        None,
    ),
    Measure(
        "Uncharted random playouts",
        lambda seconds: playout_rate("uncharted", 2, seconds),
        "open_spiel_rates.py playouts backgammon",
        5,
    ),
    Measure("A tournament of random bots, one worker", tournament_rate, "kaggle_rate.py", 100),
    Measure("Fortune's batched environment, steps", environment_rate, "pettingzoo_rate.py", 100),
]


def peer_rate(python: str, peer: str, seconds: float) -> float:
    script, *words = peer.split()
    command = [python, str(PEERS / script), *words, str(seconds)]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])


def compare(measure: Measure, python: str, trials: int, seconds: float) -> dict[str, Any]:
    measure.ours(WARM_UP_SECONDS)
    pairs = [(measure.ours(seconds), peer_rate(python, measure.peer, seconds)) for _ in range(trials)]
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
    verdict = f"{target}×, {'met' if row['ratio'] >= target else 'MISSED'}" if target else ""
    ratio = f"{row['ratio']:.1f}× ({row['least']:.1f} to {row['most']:.1f})"
    return f"{row['measure']:44}{row['ours']:12,.0f}{row['peer']:12,.0f}  {ratio:26}{verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="an interpreter that has the peers")
    parser.add_argument("--trials", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=2.0, help="for each side of a trial")
    parser.add_argument("--only", default="", metavar="TEXT", help="the measures whose names hold this")
    parser.add_argument("--json", action="store_true")
    flags = parser.parse_args()
    if not flags.json:
        print(f"{'A second':44}{'Ours':>12}{'Peer':>12}  {'Ratio':26}Target")
    rows = []
    for measure in MEASURES:
        if flags.only in measure.name:
            with ray_session(cpus=1) if measure.ours is tournament_rate else contextlib.nullcontext():
                rows.append(compare(measure, flags.peers, flags.trials, flags.seconds))
            if not flags.json:
                print(describe(rows[-1]), flush=True)
    if flags.json:
        print(json.dumps({"measures": rows}, indent=2))


if __name__ == "__main__":
    main()
