"""Measures the ratings library: interval coverage, the sequential test's error rates, and speed.

Run `python benchmarks/ratings.py [coverage] [sprt] [stops] [speed]`. Every simulation is seeded.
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

from delve_tournament.ratings import (
    EloInterval,
    Moments,
    Results,
    Sprt,
    elo_gap,
    fit_ratings,
    read_results_csv,
    write_results_csv,
)
from delve_tournament.ratings.elo import ELO_PER_LOGIT, expected_score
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


def round_scores(
    rng: np.random.Generator, gap: float, seats: int, rounds: int, field: float = 0.0
) -> tuple[Ints, int, Floats]:
    """Returns each round's place in the histogram, its length, and each round's mean score against the field.

    Seeds decide half the games. `field` is the field's lead over OLD.
    """
    luck = rng.gumbel(size=(rounds, 1, seats))
    if seats == 2:
        rank = play(rng, np.broadcast_to(gap * np.eye(2), (rounds, 2, 2)), luck, 0.5)
        return (rank[:, 0, 0] == 1).astype(np.int64) + (rank[:, 1, 1] == 1), 3, np.full(rounds, 0.5)
    shape, most = (rounds, seats, seats), seats * (seats - 1)
    new, old = (  # Each takes every seat. These are the opponents that it finished ahead of.
        np.trace(seats - play(rng, np.broadcast_to(elo * np.eye(seats), shape), luck, 0.5), axis1=1, axis2=2)
        for elo in (gap - field, -field)
    )
    return most + new - old, 2 * most + 1, (new + old) / (2 * most)


def run_test(
    rng: np.random.Generator, test: Sprt, gap: float, seats: int, field: float = 0.0
) -> tuple[str, list[int], float]:
    """Looks after every round, and returns the verdict with the counts and the field score that gave it."""
    counts, taken, rounds = [0] * round_scores(rng, gap, seats, 0)[1], 0.5, 1
    while True:
        scores, _, field_scores = round_scores(rng, gap, seats, 128, field)
        for score, field_score in zip(scores.tolist(), field_scores.tolist(), strict=True):
            counts[score] += 1
            taken, rounds = taken + field_score, rounds + 1
            if (verdict := test.verdict(counts, taken / rounds)) != "undecided":
                return verdict, counts, taken / rounds


def holds(interval: EloInterval, gap: float) -> bool:
    return (interval.low is None or interval.low <= gap) and (interval.high is None or gap <= interval.high)


def sprt(trials: int) -> None:
    print(f"Sequential tests at alpha = beta = 0.05: {trials:,} under each hypothesis a row")
    print("seats  field  elo0  elo1  false H1  false H0  mean rounds  gap covered at the stop")
    rows = (2, 0, 0, 20), (2, 0, -25, 25), (2, 0, 0, 200), (4, 0, 0, 30), (4, 0, 0, 100), (4, -300, 0, 100)
    for seats, field, elo0, elo1 in rows:
        test = Sprt(elo0, elo1, 0.05, 0.05, against_field=seats > 2)
        rng = np.random.default_rng([seats, elo1])
        wrong, lengths, inside = {"H1": 0, "H0": 0}, [], []
        for gap, right in ((elo0, "H0"), (elo1, "H1")):
            for _ in range(trials):
                verdict, counts, field_score = run_test(rng, test, gap, seats, field)
                wrong[verdict] += verdict != right
                lengths.append(sum(counts))
                inside.append(holds(test.gap(counts, field_score), gap))
        print(
            f"{seats:5}  {field:5}  {elo0:4}  {elo1:4}  {wrong['H1'] / trials:8.1%}"
            f"  {wrong['H0'] / trials:8.1%}  {statistics.mean(lengths):11.0f}"
            f"  {statistics.mean(inside):23.1%}",
            flush=True,
        )


def covered_at_the_stop(rng: np.random.Generator, test: Sprt, gap: float, trials: int) -> tuple[float, float]:
    """Returns how often the test's interval holds the gap, and how often one for a fixed length would.

    The rounds' scores are like those with the luck taken out, which makes many trials quick.
    """
    inside = []
    for _ in range(trials):
        seen = Moments()
        while test.verdict(seen) == "undecided":
            seen = seen.plus(rng.normal(expected_score(gap), 0.15))
        inside.append((holds(test.gap(seen), gap), holds(elo_gap(seen), gap)))
    widened, fixed = np.mean(inside, axis=0)
    return float(widened), float(fixed)


def stops(trials: int) -> None:
    gaps = -20, -10, -5, 0, 5, 10
    print(f"Coverage where a test of 0 against 20 Elo stops: {4 * trials:,} tests a cell, at each true gap")
    print("alpha = beta" + "".join(f"{gap:15}" for gap in gaps) + "  (in brackets: not widened)")
    for chance in (0.2, 0.05, 0.01):
        rng, test = np.random.default_rng(0), Sprt(0, 20, chance, chance)
        cells = ("{:.1%} ({:.1%})".format(*covered_at_the_stop(rng, test, gap, 4 * trials)) for gap in gaps)
        print(f"{chance:12}  " + "  ".join(cells), flush=True)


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
    parser.add_argument("parts", nargs="*", metavar="coverage|sprt|stops|speed", help="all, if left out")
    parser.add_argument("--trials", type=int, default=1000, help="simulations for each figure")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {
        "coverage": lambda: coverage(arguments.trials),
        "sprt": lambda: sprt(arguments.trials),
        "stops": lambda: stops(arguments.trials),
        "speed": speed,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{min(unknown)!r} is not one of {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
