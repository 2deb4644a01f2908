"""Tunes four options of a bot whose best values are known, and compares the result with a grid's.

python -m benchmarks.tuning --seed 1 --play-grid

The options of benchmarks/tunable decide only how often it makes a random move, and at the best values, which
the seed draws, it makes none. So what an answer falls short by is its rate of blunders, times the Elo that
blunders cost. That cost is fitted to the tuning's own matches, and its final check is shown beside the fit.

One tuning is one draw, so tunings and grids are then simulated for other best values, from that cost and the
noise of real matches. `--play-grid` also plays the grid that does best there, which doubles the time.
"""

from __future__ import annotations

import argparse
import itertools
import tempfile
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.optimisers import SPREAD, simulate_search
from benchmarks.tunable.blunders import STYLES, blunder_rate
from delve_clients.phrases import elo_interval
from delve_runner.packaging.entries import read_entry
from delve_tournament import tune
from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.tuning.generations import CHECK_SHARE, Generation
from delve_tournament.tuning.playing import GenerationPlayer, lineup_of
from delve_tournament.tuning.results import options_text
from delve_tournament.tuning.space import defaults_of, space_of, values_at
from delve_tournament.tuning.store import open_store
from delve_tournament.workers.executor import open_executor

BOT = Path(__file__).with_name("tunable")
LINEAR_RATE = 0.15
"""The cost of blunders is fitted to the candidates that make fewer than this."""
ALWAYS_SHARED, RATE_APART = 0.3, 0.11
"""On one seed, two candidates' scores had a correlation of 0.82, 0.45 and 0.36 at rates 0.036, 0.15 and 0.186
apart. It falls from 1 toward the first number, by a factor of e for each time the second."""


def draw_best(seed):
    rng = np.random.default_rng(seed)
    nerve, greed = rng.uniform(0.1, 0.9, 2).tolist()
    best = {"nerve": round(nerve, 3), "greed": round(10 * greed, 2), "depth": int(rng.integers(2, 12))}
    return best | {"style": STYLES[rng.integers(len(STYLES))]}


def grid(levels):
    """Returns the middles of so many equal parts of each range, with every style."""
    shares = [(level + 0.5) / levels for level in range(levels)]
    return tuple(
        {
            "nerve": round(nerve, 3),
            "greed": round(10 * greed, 2),
            "depth": round(1 + 11 * depth),
            "style": style,
        }
        for nerve, greed, depth, style in itertools.product(shares, shares, shares, STYLES)
    )


def cost_of_blunders(tuning, rate):
    """Returns the Elo that a rate of 1 would cost, if the cost stayed as it is at low rates."""
    near = [each for each in tuning.candidates if rate(each.values) < LINEAR_RATE]
    saved = np.array([rate(tuning.defaults) - rate(each.values) for each in near])
    (cost,), _ = optimize.curve_fit(
        lambda saved, cost: special.expit(cost * saved / ELO_PER_LOGIT),
        saved,
        [each.score for each in near],
        1000,
    )
    return cost


class Model:
    """A made-up copy of the bot, whose scores have the means and the correlations of its real matches."""

    def __init__(self, best, cost, rng):
        self._hidden, self._cost, self.rng = hidden_options(best), cost, rng
        self.space = space_of(read_entry(str(BOT)))

    def loss(self, values):
        return self._cost * blunder_rate(values | self._hidden)

    def play(self, candidates, seeds):
        losses = np.array([self.loss(values) for values in candidates])
        means = special.expit((self.loss(defaults_of(self.space)) - losses) / ELO_PER_LOGIT)
        apart = np.abs(losses[:, None] - losses) / self._cost
        alike = ALWAYS_SHARED + (1 - ALWAYS_SHARED) * np.exp(-apart / RATE_APART) + 1e-9 * np.eye(len(means))
        return means[:, None] + SPREAD * np.linalg.cholesky(alike) @ self.rng.normal(size=(len(means), seeds))

    def search_grid(self, points, matches):
        return self.loss(points[self.play(points, matches // len(points)).mean(axis=1).argmax()])

    def tune(self, matches):
        def play(points, seeds):
            return self.play([values_at(self.space, point) for point in points], seeds)

        best = simulate_search(self.space, round((1 - CHECK_SHARE) * matches), play, self.rng)
        return self.loss(values_at(self.space, best))


def hidden_options(best):
    return {f"best_{name}": value for name, value in best.items()}


def simulate(runs, cost, matches):
    """Prints how the tuning and each grid do over many draws of the best. Returns the best grid."""
    models = [Model(draw_best(1000 + run), cost, np.random.default_rng(run)) for run in range(runs)]
    tuned, means = np.array([model.tune(matches) for model in models]), {}
    print(f"Simulated, over {runs} other draws of the best:")
    print(f"  Tuning: {tuned.mean():.1f} Elo short on average, and within 10 in {(tuned < 10).mean():.0%}")
    for levels in (2, 3, 4, 5):
        found = np.array([model.search_grid(grid(levels), matches) for model in models])
        means[levels], behind = found.mean(), (found > tuned).mean()
        print(
            f"  A grid of {len(grid(levels))}: {found.mean():.1f} short, and behind in {behind:.0%}",
            flush=True,
        )
    return grid(min(means, key=means.get))


def play_grid(folder, points, matches, workers):
    """Returns the point that scores best, played as the candidates of the tuning in `folder` were."""
    with open_store(folder) as store:
        plan, generation = store.plan(), Generation(1000, points, matches // len(points))
    with tempfile.TemporaryDirectory() as own, open_store(Path(own)) as store:
        store.begin(plan, matches)
        with open_executor(workers, lineup=lineup_of(plan, 256)) as executor:
            GenerationPlayer(plan, store, executor).play(generation, lambda: None)
    return points[generation.scores().mean(axis=1).argmax()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--out", help="keeps the tuning in this folder, and resumes one that is there")
    parser.add_argument("--play-grid", action="store_true")
    flags = parser.parse_args()
    best = draw_best(flags.seed)
    hidden = hidden_options(best)

    def rate(values):
        return blunder_rate(values | hidden)

    with tempfile.TemporaryDirectory() as temporary:
        folder = flags.out or temporary
        settings = {key: getattr(flags, key) for key in ("matches", "seed", "workers")}
        tuning = tune(
            f"tunable={BOT}:{options_text(hidden)}",
            out=folder,
            resume=True,
            move_time=60,
            luck=True,
            **settings,
        )
        cost = cost_of_blunders(tuning, rate)
        lead, short, gap = cost * rate(tuning.defaults), cost * rate(tuning.best), tuning.gap
        print(f"The best is {options_text(best)}, which leads the defaults by {lead:.0f} Elo.")
        print(f"A blunder in 100 moves costs {cost / 100:.1f} Elo.")
        print(f"{len(tuning.candidates)} candidates, {tuning.matches:,} matches, {tuning.seconds:.0f} s")
        print(f"Tuning: {short:.1f} Elo short, at {options_text(tuning.best)}")
        print(f"  Its check should give {lead - short:+.0f}, and gave {elo_interval(gap)}.")
        points = simulate(flags.runs, cost, flags.matches)
        if flags.play_grid:
            chosen = play_grid(Path(folder), points, flags.matches, flags.workers)
            lost = cost * rate(chosen)
            print(f"The grid of {len(points)}, played: {lost:.1f} Elo short, at {options_text(chosen)}")


if __name__ == "__main__":
    main()
