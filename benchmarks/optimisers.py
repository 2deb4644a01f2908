"""Compares the optimiser of `delve tune` with others, on made-up bots whose scores are as noisy as real.

python -m benchmarks.optimisers --runs 20

It needs the `cmaes` and `optuna` packages, which `make bench-optimisers` installs. Every optimiser has the
same matches and, but for the grid, the same number of candidates, since each costs the start of a process.
The figure is the Elo by which its answer falls short of the best.
"""

from __future__ import annotations

import argparse
import itertools
import math
import time

import numpy as np

from delve_runner.packaging.bot_options import BotOption
from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.tuning import search
from delve_tournament.tuning.space import Dimension
from delve_tournament.tuning.surface import Scores, Surface

SPREAD, SHARED = 0.29, 0.5
"""Of benchmarks/tunable at Fortune, with the luck taken out: the standard deviation of a match's score, and
the share of its variance that two candidates have in common on one seed."""
CHOICES = 5


class Problem:
    """A made-up bot that plays its own defaults. A candidate is a row of numbers from 0 to 1."""

    def __init__(self, shape, rng):
        self.shape, self.rng = shape, rng
        self.size = 12 if shape == "twelve" else 4
        self.has_choice = shape == "mixed"  # The last number then stands for one of CHOICES.
        self.best = rng.uniform(0.15, 0.85, self.size)
        self.costs = rng.permutation([0, 20, 40, 60, 80])
        self.lead = self.loss(np.full((1, self.size), 0.5))[0]

    def loss(self, rows):
        off = rows - self.best
        if self.shape == "twelve":
            return off**2 @ np.geomspace(500, 10, self.size)
        if self.shape == "cliff":  # A cliff past the best, a narrow peak, a sharp ridge, and no effect.
            cliff = 60 * np.abs(off[:, 0]) + 200 * np.clip(8 * off[:, 0], 0, 1) ** 2
            return cliff + 80 * (1 - np.exp(-((off[:, 1] / 0.2) ** 2))) + 120 * np.abs(off[:, 2])
        pair = 500 * (off[:, 0] ** 2 + off[:, 0] * off[:, 1] + off[:, 1] ** 2)
        if self.has_choice:
            skewed = 50 * np.log((rows[:, 2] + 0.1) / (self.best[2] + 0.1)) ** 2
            return pair + skewed + self.costs[choice_of(rows)]
        bowl = pair + 250 * off[:, 2] ** 2 + 100 * off[:, 3] ** 2
        return 5 * bowl if self.shape == "steep" else bowl

    def play(self, rows, seeds):
        """Returns each candidate's score on each of some new seeds."""
        means = 1 / (1 + np.exp((self.loss(rows) - self.lead) / ELO_PER_LOGIT))
        shared, own = self.rng.normal(size=seeds), self.rng.normal(size=(len(rows), seeds))
        return means[:, None] + SPREAD * (math.sqrt(SHARED) * shared + math.sqrt(1 - SHARED) * own)

    def space(self):
        options = [BotOption(default=0.5, min=0.0, max=1.0)] * self.size
        if self.has_choice:
            options[-1] = BotOption(default=CHOICES // 2, choices=range(CHOICES))
        return [Dimension.of(str(at), option) for at, option in enumerate(options)]

    def sizes(self, matches):
        """Yields the candidates and the seeds of each generation, as `delve tune` has them."""
        left, space = matches, self.space()
        while size := search.next_size(space, matches, left):
            yield size.candidates, size.matches // size.candidates
            left -= size.matches


def choice_of(rows):
    return np.minimum((rows[:, -1] * CHOICES).astype(int), CHOICES - 1)


def simulate_search(space, matches, play, rng):
    """Returns the point that `delve tune` chooses, if `play(points, seeds)` gives its scores."""
    played, left = [], matches
    while size := search.next_size(space, matches, left):
        if played:
            points = search.next_candidates(Surface(space, played), size.candidates, rng)
        else:
            points = search.first_candidates(space, size.candidates, rng)
        played.append(Scores(points, play(points, size.matches // len(points))))
        left -= played[-1].scores.size
    return search.best_point(Surface(space, played))


def ours(problem, matches):
    space = problem.space()

    def rows(points):
        return np.column_stack([each.places[points[:, at]] for at, each in enumerate(space)])

    best = simulate_search(
        space, matches, lambda points, seeds: problem.play(rows(points), seeds), problem.rng
    )
    return rows(best[None])[0]


def spsa(last_probe, last_rate):
    """Returns SPSA with the usual exponents, and this size of probe and learning rate at its end."""

    def optimise(problem, matches):
        steps = sum(count for count, _ in problem.sizes(matches)) // 2
        centre, seeds = np.full(problem.size, 0.5), matches // (2 * steps)
        for step in range(1, steps + 1):
            probe = last_probe * (steps / step) ** 0.101
            gain = last_rate * last_probe**2 * (1.1 * steps / (0.1 * steps + step)) ** 0.602
            signs = problem.rng.choice([-1, 1], problem.size)
            plus, minus = problem.play(np.clip(centre + np.outer([probe, -probe], signs), 0, 1), seeds)
            centre = np.clip(centre + gain / probe * 2 * (plus - minus).sum() * signs, 0, 1)
        return centre

    return optimise


def clop(problem, matches):
    """Local quadratic regression, in the manner of Coulom's CLOP with H = 3, on scores and not on wins."""

    def terms(rows):
        plain = rows - 0.5
        if problem.has_choice:
            plain = np.column_stack([plain[:, :-1], np.eye(CHOICES)[choice_of(rows)]])
        first, second = np.triu_indices(plain.shape[1])
        return np.column_stack([np.ones(len(rows)), plain, plain[:, first] * plain[:, second]])

    rows, means, fits = np.empty((0, problem.size)), np.empty(0), []

    def weights_of(points):
        expanded = terms(points)
        return np.exp(np.min([np.zeros(len(points)), *(expanded @ a - b for a, b in fits)], axis=0))

    for count, seeds in problem.sizes(matches):
        pool = problem.rng.random((3000, problem.size))
        chances = weights_of(pool) + 1e-12
        new = problem.rng.choice(pool, count, replace=False, p=chances / chances.sum())
        rows, means = np.vstack([rows, new]), np.append(means, problem.play(new, seeds).mean(axis=1) - 0.5)
        fits, variance, expanded = [], SPREAD**2 / seeds, terms(rows)
        while len(fits) < 20:
            weights = weights_of(rows)
            normal = expanded.T * weights @ expanded + 4 * variance * np.eye(expanded.shape[1])
            fit = np.linalg.solve(normal, expanded.T @ (weights * means))
            unit = 3 * math.sqrt(variance / weights.sum())
            fits.append((fit / unit, np.average(means, weights=weights) / unit))
            if (kept := weights_of(rows).sum()) > 0.99 * weights.sum() or kept < 1:
                fits.pop()
                break
    answer = np.average(rows, axis=0, weights=weights_of(rows))
    if problem.has_choice:
        answer[-1] = np.bincount(choice_of(rows), weights_of(rows)).argmax() / (CHOICES - 1)
    return answer


def cma_es(problem, matches):
    import cmaes

    sizes, numbers = list(problem.sizes(matches)), problem.size - problem.has_choice
    common = {"mean": np.full(numbers, 0.5), "sigma": 0.25, "population_size": sizes[0][0]}
    common["seed"], bounds = int(problem.rng.integers(1 << 30)), np.array([[0.0, 1.0]] * numbers)
    if problem.has_choice:
        optimiser = cmaes.CatCMAwM(x_space=bounds, c_space=[CHOICES], **common)
    else:
        optimiser = cmaes.CMA(bounds=bounds, **common)
    for count, seeds in sizes:
        rows = asked = [optimiser.ask() for _ in range(count)]
        if problem.has_choice:
            rows = [[*each.x, each.c[0].argmax() / (CHOICES - 1)] for each in asked]
        optimiser.tell(list(zip(asked, -problem.play(np.array(rows), seeds).mean(axis=1), strict=True)))
    choice = [optimiser._q[0].argmax() / (CHOICES - 1)] if problem.has_choice else []
    return np.clip([*optimiser._mean, *choice], 0, 1)


def tpe(problem, matches):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=int(problem.rng.integers(1 << 30)))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    ranges = {str(at): optuna.distributions.FloatDistribution(0, 1) for at in range(problem.size)}
    if problem.has_choice:
        ranges[str(problem.size - 1)] = optuna.distributions.CategoricalDistribution(
            np.linspace(0, 1, CHOICES).tolist()
        )
    for count, seeds in problem.sizes(matches):
        trials = [study.ask(ranges) for _ in range(count)]
        rows = np.array([[trial.params[name] for name in ranges] for trial in trials])
        for trial, score in zip(trials, problem.play(rows, seeds).mean(axis=1), strict=True):
            study.tell(trial, score)
    return np.array([study.best_params[name] for name in ranges])


def grid(levels):
    """Returns a search of the middles of so many equal parts of each range, all on the same seeds."""

    def optimise(problem, matches):
        if levels**problem.size > matches:
            return np.full(problem.size, 0.5)
        axes = [(np.arange(levels) + 0.5) / levels] * problem.size
        if problem.has_choice:
            axes[-1] = np.linspace(0, 1, CHOICES)
        rows = np.array(list(itertools.product(*axes)))
        return rows[problem.play(rows, matches // len(rows)).mean(axis=1).argmax()]

    return optimise


OPTIMISERS = {
    "defaults": [lambda problem, matches: np.full(problem.size, 0.5)],
    "delve tune": [ours],
    "SPSA": [spsa(probe, rate) for probe in (0.1, 0.2, 0.3) for rate in (0.002, 0.005, 0.01, 0.03)],
    "SPSA, timid": [spsa(0.05, 0.002)],
    "CLOP": [clop],
    "CMA-ES": [cma_es],
    "TPE": [tpe],
    "grid": [grid(3), grid(4), grid(5)],
}
"""An optimiser with several settings is judged by the one that turns out best over all the shapes."""
SHAPES = ("bowl", "steep", "mixed", "cliff", "twelve")


def losses(optimise, shape, runs, matches):
    problems = (Problem(shape, np.random.default_rng([run, SHAPES.index(shape)])) for run in range(runs))
    return np.array([problem.loss(optimise(problem, matches)[None])[0] for problem in problems])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--matches", type=int, default=4000)
    parser.add_argument("--only", action="append", choices=OPTIMISERS)
    flags = parser.parse_args()
    print(f"{'':12}" + "".join(f"{shape:>14}" for shape in SHAPES))
    for name in flags.only or OPTIMISERS:
        began = time.process_time()
        tried = [
            [losses(each, shape, flags.runs, flags.matches) for shape in SHAPES] for each in OPTIMISERS[name]
        ]
        best = min(tried, key=np.mean)
        cells = [f"{lost.mean():.1f} ± {1.96 * lost.std() / math.sqrt(len(lost)):.1f}" for lost in best]
        row = "".join(f"{cell:>14}" for cell in cells)
        print(f"{name:12}{row}   ({time.process_time() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
