"""How the real command scales with workers and with matches, and what the default tournament costs.

make scaling
"""

from __future__ import annotations

import argparse
import contextlib
import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.comparison import WARM_UP_SECONDS, Measure, print_comparisons
from benchmarks.selfplay import make_policy, play
from benchmarks.simulated_workers import find_limit
from delve_games import load_game
from delve_games.text_files import MEGABYTE

SAMPLE_SECONDS = 0.1
RANDOM_PAIR = ("--bot=random", "--bot=random", "--workers=2")
"""With two workers, the driver's process does nothing else."""
SEARCHER = "mcts:sims=5000"
"""It thinks for so long that the server's work hardly counts, so a bare process is a fair peer."""
SEARCHER_ROUNDS = 150
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
"""A busy loop that ends with its parent."""


class RunFailedError(Exception):
    """The error raised when a tournament exits with a status other than 0."""


@dataclass
class Cost:
    matches: int = 0
    decisions: int = 0
    playing: float = 0.0
    """Seconds, as the run reports them."""
    wall: float = 0.0
    driver_playing: int = 0
    """The driver's peak bytes while it has workers."""
    driver_peak: int = 0
    """With the fitting of the ratings at the end."""
    all_peak: int = 0
    stored: int = 0


def tournament(*flags: str, weigh_all: bool = False) -> Cost:
    """Weighing every process takes CPU time, so it is only done when asked for."""
    cost, started = Cost(), time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile("w+") as messages,
    ):
        command = [sys.executable, "-m", "delve_clients", "tournament", "--json", f"--out={folder}", *flags]
        driver = psutil.Popen(command, stdout=output, stderr=messages)
        while driver.poll() is None:
            with contextlib.suppress(psutil.Error):
                _sample(driver, cost, Path(folder), weigh_all)
            time.sleep(1.0 if weigh_all else SAMPLE_SECONDS)
        if driver.returncode != 0:
            messages.seek(0)
            raise RunFailedError(f"A tournament with {' '.join(flags)} failed:\n{messages.read()}")
        output.seek(0)
        summary = json.load(output)
        cost.matches, cost.decisions, cost.playing = (
            summary[key] for key in ("matches", "decisions", "seconds")
        )
        cost.wall, cost.stored = time.perf_counter() - started, Path(folder, "results.db").stat().st_size
    return cost


def _sample(driver: psutil.Process, cost: Cost, folder: Path, weigh_all: bool) -> None:
    cost.driver_peak = max(cost.driver_peak, driver.memory_info().rss)
    if not (folder / "results.csv").exists():
        cost.driver_playing = cost.driver_peak
    if weigh_all:
        family = [driver, *driver.children(recursive=True)]
        cost.all_peak = max(cost.all_peak, sum(process.memory_full_info().pss for process in family))


def defaults(trials: int) -> None:
    tournament("--rounds=1")  # Compiles.
    runs = [tournament() for _ in range(trials)]
    wall, playing = (statistics.median(getattr(run, part) for run in runs) for part in ("wall", "playing"))
    memory = tournament(weigh_all=True).all_peak / MEGABYTE
    print(f"Defaults: {wall:.0f} s, of which {playing:.0f} s is play, and {memory:,.0f} MB in all")


def two_workers_rate(seconds: float) -> float:
    """The decisions a second of a tournament on two workers. It always plays for long enough to be timed."""
    rounds = SEARCHER_ROUNDS if seconds > WARM_UP_SECONDS else 1
    run = tournament(*[f"--bot={SEARCHER}"] * 2, f"--rounds={rounds}", "--seed=1", "--no-luck", "--workers=2")
    return run.decisions / run.playing


def two_bare_processes_rate(seconds: float) -> float:
    """The same bots' decisions a second in as many matches, with no server, clock, Ray or store.

    Each process is timed by itself, so neither waits for the other.
    """
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        return sum(pool.map(_bare_rate, (range(first, 2 * SEARCHER_ROUNDS, 2) for first in (0, 1))))


def _bare_rate(seeds: range) -> float:
    configuration = load_game("fortune").configure()
    policies = [make_policy(SEARCHER, configuration) for _ in range(2)]
    play(configuration, policies, seeds.stop)  # Loads the compiled code.
    began = time.perf_counter()
    decisions = sum(len(play(configuration, policies, seed)[0].actions) for seed in seeds)
    return decisions / (time.perf_counter() - began)


TWO_WORKERS = Measure("Two workers, against two bare processes", two_workers_rate, two_bare_processes_rate)


def workers(trials: int) -> None:
    print_comparisons([TWO_WORKERS], trials, 1.0)


def simulated(trials: int) -> None:
    for _ in range(trials):
        find_limit([25, 75, 100, 150, 200], seconds=40)


def matches(trials: int) -> None:
    pairs = [[tournament(*RANDOM_PAIR, f"--rounds={n}") for n in (6_000, 60_000)] for _ in range(trials)]
    ratio = statistics.median(long.playing / short.playing for short, long in pairs)
    short, long = pairs[-1]
    print(f"{long.matches:,} matches take {ratio:.1f} times as long as {short.matches:,}")
    for run in (short, long):
        print(
            f"  At {run.matches:,}, the driver holds {run.driver_playing / MEGABYTE:.0f} MB in play, "
            f"and {run.driver_peak / MEGABYTE:.0f} MB at its peak"
        )


def storage(trials: int) -> None:
    for seats in (2, 6):
        run = tournament(*["--bot=greedy:samples=64"] * seats, f"--players={seats}", "--rounds=500")
        print(f"A stored match of {seats} greedy bots takes {run.stored / run.matches:.0f} bytes")


def smallest(trials: int) -> None:
    def seconds(*words: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "delve_clients", *words, "--bot=random", "--bot=random"]
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            return time.perf_counter() - started

    pairs = [(seconds("tournament", "--rounds=1", "--workers=1"), seconds("match")) for _ in range(trials)]
    run, match = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"The smallest tournament takes {run:.1f} s, {run / match:.2f} times one match's {match:.1f} s")


def bots(trials: int) -> None:
    for count in (6, 60):
        run = tournament(*["--bot=random"] * count, "--workers=2", "--rounds=2", weigh_all=True)
        memory = run.all_peak / MEGABYTE
        print(f"{count} bots on two workers: {memory:,.0f} MB, {run.matches:,} matches, {run.wall:.0f} s")


def busy(trials: int, processes: int) -> None:
    """Runs the smallest tournament that needs Ray, beside processes that only use CPU time."""
    flags = ("--bot=random", "--bot=random", "--rounds=1", "--workers=2")
    tournament(*flags)  # Compiles.
    seconds = []
    with contextlib.ExitStack() as stack:
        for _ in range(processes):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-I", "-S", "-c", SPIN]))
            stack.callback(spinner.kill)
        for _ in range(trials):
            try:
                seconds.append(tournament(*flags).wall)
            except RunFailedError as error:
                print(error)
    print(f"Beside {processes} busy processes, {len(seconds)} of {trials} tournaments succeeded")
    if seconds:
        print(f"  They took {statistics.median(seconds):.0f} s ({min(seconds):.0f} to {max(seconds):.0f})")


def main() -> None:
    parts = {part.__name__: part for part in (defaults, smallest, workers, simulated, matches, bots, storage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*parts, "busy"], help="busy runs only when it is named")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--busy-processes", type=int, default=40, help="the load for --only busy")
    flags = parser.parse_args()
    if flags.only == "busy":
        busy(flags.trials, flags.busy_processes)
        return
    for name in [flags.only] if flags.only else parts:
        parts[name](flags.trials)


if __name__ == "__main__":
    main()
