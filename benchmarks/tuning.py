"""Tunes four options of a bot whose best values are known, and compares the result with a grid's.

python -m benchmarks.tuning --seed 1 --play-grid

The options of benchmarks/tunable decide only how often it makes a random move, and at the best values, which
the seed draws, it makes none. So what an answer falls short by is its rate of blunders, times the Elo that
blunders cost. That cost is fitted to the tuning's own matches, and its final check is shown beside the fit.

The grids' searches are simulated many times, from that cost and the noise of real matches. `--play-grid` also
plays the grid that does best there, which takes as long again as the tuning.
"""

from __future__ import annotations

import argparse
import itertools
import math
import tempfile
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.optimisers import SHARED, SPREAD
from benchmarks.tunable.blunders import STYLES, blunder_rate
from delve_clients.phrases import elo_interval
from delve_tournament import tune
from delve_tournament.ratings.elo import ELO_PER_LOGIT
from delve_tournament.tuning.generations import Generation
from delve_tournament.tuning.playing import GenerationPlayer, lineup_of
from delve_tournament.tuning.results import options_text
from delve_tournament.tuning.store import open_store
from delve_tournament.workers.executor import open_executor

BOT = Path(__file__).with_name("tunable")
LINEAR_RATE = 0.15
"""The cost of blunders is fitted to the candidates that make fewer than this."""
SIMULATIONS = 2000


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


def simulate_grid(losses, lead, matches, rng):
    """Returns what each of many searches falls short by. All the points play the same seeds."""
    scores = special.expit((lead - losses) / ELO_PER_LOGIT)
    error = SPREAD * math.sqrt((1 - SHARED) / (matches // len(losses)))
    return losses[rng.normal(scores, error, (SIMULATIONS, len(losses))).argmax(axis=1)]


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
    parser.add_argument("--out", help="keeps the tuning in this folder, and resumes one that is there")
    parser.add_argument("--play-grid", action="store_true")
    flags = parser.parse_args()
    best = draw_best(flags.seed)
    hidden = {f"best_{name}": value for name, value in best.items()}

    def rate(values):
        return blunder_rate(values | hidden)

    with tempfile.TemporaryDirectory() as temporary:
        folder = flags.out or temporary
        settings = {key: getattr(flags, key) for key in ("matches", "seed", "workers")}
        tuning = tune(
            f"{BOT}:{options_text(hidden)}", out=folder, resume=True, move_time=60, luck=True, **settings
        )
        cost = cost_of_blunders(tuning, rate)
        lead, short, gap = cost * rate(tuning.defaults), cost * rate(tuning.best), tuning.gap
        print(f"The best is {options_text(best)}, which leads the defaults by {lead:.0f} Elo.")
        print(f"A blunder in 100 moves costs {cost / 100:.1f} Elo.")
        print(f"{len(tuning.candidates)} candidates, {tuning.matches:,} matches, {tuning.seconds:.0f} s")
        print(f"Tuning: {short:.1f} Elo short, at {options_text(tuning.best)}")
        print(f"  Its check should give {lead - short:+.0f}, and gave {elo_interval(gap)}.")
        means = {}
        for levels in (2, 3, 4, 5):
            losses = cost * np.array([rate(point) for point in grid(levels)])
            found = simulate_grid(losses, lead, flags.matches, np.random.default_rng(levels))
            means[levels] = found.mean()
            print(
                f"A grid of {len(losses)} points, simulated: {found.mean():.1f} Elo short on average, "
                f"and ahead of the tuning in {(found < short).mean():.0%} of searches",
                flush=True,
            )
        if flags.play_grid:
            points = grid(min(means, key=means.get))
            chosen = play_grid(Path(folder), points, flags.matches, flags.workers)
            lost = cost * rate(chosen)
            print(f"The grid of {len(points)}, played: {lost:.1f} Elo short, at {options_text(chosen)}")


if __name__ == "__main__":
    main()
