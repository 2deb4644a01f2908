"""Measures the ratings library: interval coverage, the sequential test's error rates, and speed.

Run `python benchmarks/ratings.py [coverage] [sprt] [speed]`. Every simulation is seeded.
"""

from __future__ import annotations

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from delve_tournament.ratings import Results, Sprt, elo_gap, fit_ratings, read_results_csv, write_results_csv
from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.ratings.results import Floats, Ints

TRUE_ELO = np.array([1650.0, 1530.0, 1470.0, 1350.0])


def play(rng: np.random.Generator, elo: Floats, luck: Floats, shared: float) -> Ints:
    """Returns Plackett-Luce ranks along the last axis. A share of the matches is decided by `luck`."""
    noise = np.where(rng.random((*elo.shape[:-1], 1)) < shared, luck, rng.gumbel(size=elo.shape))
    return 1 + np.argsort(np.argsort(-(elo / ELO_PER_LOGIT + noise)))


def round_robin(rng: np.random.Generator, seats: int, rounds: int, seed_favours: str) -> Results:
    """Plays every rotation of every group on one seed, which decides 80% of the matches."""
    groups = np.tile(list(combinations(range(len(TRUE_ELO)), seats)), (rounds, 1))
    rotations = (np.arange(seats)[:, None] + np.arange(seats)) % seats
    player = groups[:, rotations]
    luck = rng.gumbel(size=groups.shape)
    rank = play(rng, TRUE_ELO[player], luck[:, rotations] if seed_favours == "bot" else luck[:, None], 0.8)
    return Results(
        players=tuple(map(str, range(len(TRUE_ELO)))),
        starts=np.arange(0, player.size + 1, seats),
        player=player.ravel(),
        rank=rank.ravel(),
        cluster=np.repeat(np.arange(len(groups)), seats),
    )


def covered(results: Results) -> float:
    """Returns the share of the bots whose interval holds their true rating."""
    return statistics.mean(
        (line.low or -np.inf) <= float(TRUE_ELO[int(line.bot)]) <= (line.high or np.inf)
        for line in fit_ratings(results).standings
    )


def coverage(trials: int) -> None:
    print(f"Coverage of 95% intervals: four bots, {trials:,} tournaments a row")
    print("seats  seeds a bot  a seed favours  clustered  unclustered")
    for seats, rounds in ((2, 10), (2, 100), (4, 30), (4, 300)):
        for favours in ("seat", "bot"):
            rng = np.random.default_rng([seats, rounds])
            shares = []
            for _ in range(trials):
                results = round_robin(rng, seats, rounds, favours)
                shares.append((covered(results), covered(replace(results, cluster=None))))
            clustered, plain = np.mean(shares, axis=0)
            seeds = rounds * (3 if seats == 2 else 1)
            print(f"{seats:5}  {seeds:11}  {favours:>14}  {clustered:9.1%}  {plain:11.1%}", flush=True)


def round_scores(rng: np.random.Generator, gap: float, seats: int, rounds: int) -> tuple[Ints, int]:
    """Returns each round's place in the histogram, and its length. Seeds decide half the games."""
    luck = rng.gumbel(size=(rounds, 1, seats))
    if seats == 2:
        rank = play(rng, np.broadcast_to(gap * np.eye(2), (rounds, 2, 2)), luck, 0.5)
        return (rank[:, 0, 0] == 1).astype(np.int64) + (rank[:, 1, 1] == 1), 3
    # NEW and OLD each take every seat, against a field that is as strong as OLD.
    shape = rounds, seats, seats
    new, old = (play(rng, np.broadcast_to(elo * np.eye(seats), shape), luck, 0.5) for elo in (gap, 0))
    most = seats * (seats - 1)
    return most + np.trace(old - new, axis1=1, axis2=2), 2 * most + 1


def run_test(rng: np.random.Generator, test: Sprt, gap: float, seats: int) -> tuple[str, Ints]:
    """Looks after every round, and returns the verdict with the counts that gave it."""
    counts = np.zeros(round_scores(rng, gap, seats, 0)[1], np.int64)
    while True:
        for score in round_scores(rng, gap, seats, 128)[0]:
            counts[score] += 1
            if (verdict := test.verdict(counts.tolist())) != "undecided":
                return verdict, counts


def sprt(trials: int) -> None:
    print(f"Sequential tests at alpha = beta = 0.05: {trials:,} under each hypothesis a row")
    print("seats  elo0  elo1  false H1  false H0  mean rounds  gap covered at the stop")
    for seats, elo0, elo1 in ((2, 0, 20), (2, -25, 25), (2, 0, 200), (4, 0, 30), (4, 0, 100)):
        test = Sprt(elo0, elo1, 0.05, 0.05, against_field=seats > 2)
        rng = np.random.default_rng([seats, elo1])
        wrong, lengths, inside = {"H1": 0, "H0": 0}, [], []
        for gap, right in ((elo0, "H0"), (elo1, "H1")):
            for _ in range(trials):
                verdict, counts = run_test(rng, test, gap, seats)
                wrong[verdict] += verdict != right
                lengths.append(int(counts.sum()))
                found = elo_gap(counts, test.against_field)
                inside.append((found.low or -np.inf) <= gap <= (found.high or np.inf))
        print(
            f"{seats:5}  {elo0:4}  {elo1:4}  {wrong['H1'] / trials:8.1%}  {wrong['H0'] / trials:8.1%}"
            f"  {statistics.mean(lengths):11.0f}  {statistics.mean(inside):23.1%}",
            flush=True,
        )


def speed(matches: int = 1_000_000, players: int = 200) -> None:
    print(f"{matches:,} matches among {players} players: median seconds of three trials")
    print("seats  write CSV  read CSV  fit  fit with shared seeds and the seat's edge")
    for seats in (2, 4):
        rng = np.random.default_rng(seats)
        steps = rng.integers(1, players // seats, (matches // seats, seats))
        groups = (rng.integers(players, size=(len(steps), 1)) + steps.cumsum(axis=1)) % players
        player = groups[:, (np.arange(seats)[:, None] + np.arange(seats)) % seats].reshape(-1, seats)
        rank = play(rng, rng.normal(0, 200, players)[player], np.zeros(1), 0)
        rows = [
            (row // seats, row % seats, f"bot{bot}", place, 0, "")
            for row, (bot, place) in enumerate(
                zip(player.ravel().tolist(), rank.ravel().tolist(), strict=True)
            )
        ]
        laps = []
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "results.csv")
            for _ in range(3):
                clock = [time.perf_counter()]
                write_results_csv(path, rows)
                clock.append(time.perf_counter())
                results = read_results_csv(path)
                clock.append(time.perf_counter())
                fit_ratings(results)
                clock.append(time.perf_counter())
                fit_ratings(replace(results, cluster=np.arange(matches) // seats), advantage=True)
                clock.append(time.perf_counter())
                laps.append(np.diff(clock))
        write, read, fit, full = np.median(laps, axis=0)
        print(f"{seats:5}  {write:9.1f}  {read:8.1f}  {fit:3.1f}  {full:41.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="coverage|sprt|speed", help="all, if left out")
    parser.add_argument("--trials", type=int, default=1000, help="simulations for each figure")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {
        "coverage": lambda: coverage(arguments.trials),
        "sprt": lambda: sprt(arguments.trials),
        "speed": speed,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{min(unknown)!r} is not one of {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
