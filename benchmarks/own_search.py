"""Search in a bot's own process: the library's speed, the Python example's, and the C++ example's strength.

make bench-search
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.comparison import Measure, print_comparisons
from benchmarks.engine import playout_rate
from delve_bots import Client, Turn
from delve_games import load_game
from delve_games.library import building
from delve_tournament import run_tournament
from examples.search_python import bot as example
from tests.server.remote import RemoteMatch, Stream
from tests.support import ROOT, serving

SEATS, POSITIONS, SIMULATIONS = 4, 3, 500


class SimulatedState:
    """What the example needs of a `State`, with a call to the server's `Simulate` for each step."""

    def __init__(self, turn: Turn, seed: int) -> None:
        self._turn, self._seed, self._line = turn, seed, list[int]()
        self.mover: int | None = turn.seat
        self._view, self._legal = turn.view, turn.legal_actions

    @property
    def over(self) -> bool:
        return self.mover is None

    def legal_actions(self) -> list[int]:
        return self._legal

    def observation(self) -> bytes:
        return bytes(self._view.SerializeToString())

    def apply(self, action: int) -> None:
        self._line.append(action)
        (position,) = self._turn.simulate([self._line], seed=self._seed, positions=True)[0].positions
        self.mover, self._view, self._legal = position.mover, position.view, position.legal_actions

    def playout(self, turns: int) -> list[float]:
        return self._turn.simulate([self._line], seed=self._seed, playout="sensible", turns=turns)[0].payoffs


class SimulatedTurn:
    """A turn whose samples are `SimulatedState`s."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self.seed, self.time_left = turn, turn.seed, turn.time_left

    def sample(self, seed: int = 0) -> SimulatedState:
        return SimulatedState(self._turn, seed)


def step_rate(turns: Sequence[Turn | SimulatedTurn], seconds: float) -> float:
    """Returns the steps down the tree that the example makes in a second, with all else that it does."""
    steps, started = 0, time.perf_counter()
    while not steps or time.perf_counter() - started < seconds:
        for turn in turns:
            example.search(turn, tree := dict[bytes, Any](), SIMULATIONS)
            steps += sum(sum(node.visits) for node in tree.values())
    return steps / (time.perf_counter() - started)


@contextlib.contextmanager
def open_turns(folder: Path) -> Iterator[list[Turn]]:
    """Yields turns that have a choice, and that a real server is waiting for."""
    with serving(f"--tables={folder}") as (server, _), Client(server, token := "benchmark") as client:
        for seed in range(POSITIONS):
            match = RemoteMatch(client.stub, tokens=[token] * 2, seed=str(seed))
            while match.match.decisions < 20 * seed or len(match.turn().legal_actions) < 2:
                match.act()
        with Stream(client.stub, token, with_packed=True) as stream:
            yield [Turn.from_message(message, client) for message in stream.turns()]


def c_rate(folder: Path, mode: str, seconds: float) -> float:
    packed = (folder / building.CONFIGURATION).read_bytes()
    return float(subprocess.check_output([folder / "playouts", mode, str(seconds)], input=packed))


def show_speeds(folder: Path, trials: int, seconds: float) -> None:
    building.export(load_game("fortune").configure(SEATS), folder)
    flags = [f"-I{folder}", f"-L{folder}", f"-Wl,-rpath,{folder}", "-ldelve_rules", "-o", folder / "playouts"]
    subprocess.run(["cc", "-O2", Path(__file__).with_name("playouts.c"), *flags], check=True)
    engine, from_c = functools.partial(playout_rate, "fortune", SEATS), functools.partial(c_rate, folder)
    with open_turns(folder / "tables") as turns:
        on_samples = functools.partial(step_rate, turns)
        on_simulate = functools.partial(step_rate, [*map(SimulatedTurn, turns)])
        measures = (
            Measure("Playouts from C, against the engine's", functools.partial(from_c, "whole"), engine),
            Measure("The same, with C taking each step", functools.partial(from_c, "steps"), engine),
            Measure("Python tree search, against on Simulate", on_samples, on_simulate),
        )
        print_comparisons(measures, trials, seconds)


def show_strength(folder: Path, rounds: int) -> None:
    bots = [ROOT / "examples" / "search_cpp", "greedy"]
    run = run_tournament(
        bots, rounds=rounds, move_time="20ms", sandbox=True, workers=1, luck=True, out=folder
    )
    print(f"The C++ search in the sandbox at 20 ms a move, {run.matches} matches in {run.seconds:.0f} s:")
    for line in run.to_json()["standings"]:
        print(
            f"  {line['bot']:12}score {line['score']:.3f}, {line['faults']} faults, Elo {line['elo']:.0f}",
            end="",
        )
        print(f" ({line['low']:.0f} to {line['high']:.0f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3, help="of each speed; 0 leaves them out")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each side of a trial")
    parser.add_argument("--rounds", type=int, default=75, help="against greedy; 0 leaves that out")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if flags.trials:
            show_speeds(Path(folder), flags.trials, flags.seconds)
        if flags.rounds:
            show_strength(Path(folder) / "run", flags.rounds)


if __name__ == "__main__":
    main()
