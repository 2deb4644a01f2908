"""Shows that taking the luck out keeps the mean, the intervals and the sequential test's error rates.

python -m benchmarks.luck --game fortune --rounds 2000 greedy:samples=8 greedy:samples=32

It plays one set of real rounds, and measures their luck by the shipped network and by a scrambled one. Runs
drawn from that set have a known true gap: that of the whole set.
"""

from __future__ import annotations

import argparse
import math

import numpy as np

from benchmarks.selfplay import make_policy, play
from delve_bots.learned.luck import Luck
from delve_bots.learned.weights import weights_for
from delve_games import Configuration, load_game
from delve_tournament.ratings import Moments, Results, Sprt, fit_ratings
from delve_tournament.ratings.elo import gap_for_score

TRIALS = 1000


def play_rounds(configuration: Configuration, bots: list[str], seeds: range) -> np.ndarray:
    """Returns, for each seed and each seat of the first bot, its score and its luck by each network."""
    layers, rng = weights_for(configuration.game, None).layers, np.random.default_rng(0)
    scrambled = {name: rng.normal(0, 0.25, layer.shape).astype(np.float32) for name, layer in layers.items()}
    estimators, policies = (
        [Luck(configuration, x) for x in (layers, scrambled)],
        [make_policy(b, configuration) for b in bots],
    )
    values = np.zeros((len(seeds), 2, 3))
    for row, seed in enumerate(seeds):
        for seat in range(2):
            match = play(configuration, policies[:: 1 - 2 * seat], seed)[0]
            lucks = [estimator.of(seed, match.actions) for estimator in estimators]
            score = configuration.kernel.outcome(match.state)[0][seat]
            values[row, seat] = score, *((luck[seat] - luck[1 - seat]) / 2 for luck in lucks)
    return values


def coverage(scores: np.ndarray, luck: np.ndarray, rounds: int, rng: np.random.Generator) -> float:
    luck = luck - luck.mean()  # So that the raw and the adjusted scores have the same truth.
    truth, covered = 1500 + gap_for_score(scores.mean()) / 2, 0
    for _ in range(TRIALS):
        drawn = rng.integers(len(scores), size=rounds)
        own, lucky = scores[drawn].ravel(), luck[drawn].ravel()
        results = Results(
            players=("new", "old"),
            starts=np.arange(0, 4 * rounds + 1, 2),
            player=np.tile([0, 1], 2 * rounds),
            rank=np.column_stack([own < 0.5, own > 0.5]).astype(np.int64).ravel(),
            cluster=np.repeat(np.arange(rounds), 2),
            luck=np.column_stack([lucky, -lucky]).ravel(),
        )
        line = fit_ratings(results)["new"]
        covered += (line.low or -math.inf) <= truth <= (line.high or math.inf)
    return covered / TRIALS


def errors(adjusted: np.ndarray, width: float, rng: np.random.Generator) -> tuple[float, float, float]:
    """Returns the rates of a false H1 and a false H0, and the mean rounds, with hypotheses so far apart."""
    gap, rates, lengths = gap_for_score(adjusted.mean()), [], []
    for test, wrong in (
        (Sprt(gap, gap + width, 0.05, 0.05), "H1"),
        (Sprt(gap - width, gap, 0.05, 0.05), "H0"),
    ):
        verdicts = []
        for _ in range(TRIALS):
            seen = Moments()
            while (verdict := test.verdict(seen)) == "undecided":
                seen = seen.plus(adjusted[rng.integers(len(adjusted))])
            verdicts.append(verdict == wrong), lengths.append(seen.rounds)
        rates.append(float(np.mean(verdicts)))
    return rates[0], rates[1], float(np.mean(lengths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs=2)
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--rounds", type=int, default=2000)
    flags = parser.parse_args()
    values, rng = (
        play_rounds(load_game(flags.game).configure(2), flags.bots, range(flags.rounds)),
        np.random.default_rng(1),
    )
    raw = values[:, :, 0].mean(axis=1)
    print(f"{flags.bots[0]} scores {raw.mean():.1%} in {flags.rounds:,} rounds")
    for column, name, width in ((1, "shipped", 20), (2, "scrambled", 80)):
        luck = values[:, :, column].mean(axis=1)
        print(f"By the {name} network:")
        print(f"  mean luck {luck.mean():+.2%} ± {1.96 * luck.std() / math.sqrt(len(luck)):.2%}")
        print(f"  variance saved {raw.var() / (raw - luck).var():.2f}×")
        shares = (coverage(values[:, :, 0], values[:, :, column], rounds, rng) for rounds in (30, 100, 300))
        print("  95% intervals cover {:.1%} at 30 rounds, {:.1%} at 100 and {:.1%} at 300".format(*shares))
        for apart in (width, 3 * width):
            rates = errors(raw - luck, apart, rng)
            print("  {} Elo apart: false H1 {:.1%}, false H0 {:.1%}, in {:.0f} rounds".format(apart, *rates))


if __name__ == "__main__":
    main()
