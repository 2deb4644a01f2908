"""Whether a stated chance of winning comes true that often, for each seat count and each role.

python -m benchmarks.calibration expert --game uncharted --seats 2 --matches 400

The chances are those of hints and of the review's graph: each seat's by what it knows. They are sorted into
ten bins of equal size. A bin's result is its wins, less the luck that came after the chance was stated. That
has the same mean as the wins, whatever the network, and needs far fewer matches.
"""

from __future__ import annotations

import argparse
import random
from collections import defaultdict

import numpy as np

from benchmarks.selfplay import make_policy, play
from delve_bots.analysis import Analyst
from delve_bots.learned.luck import Luck
from delve_bots.learned.shape import WINS
from delve_bots.learned.weights import weights_for
from delve_games import Configuration, Playthrough, load_game

BINS, POSITIONS_A_MATCH = 10, 8


def stated_and_won(configuration: Configuration, bot: str, seeds: range) -> dict[str, np.ndarray]:
    """Returns, for each role, rows of a stated chance, the win, and the win less its luck."""
    policies = [make_policy(bot, configuration)] * configuration.seats
    analyst, kernel = Analyst(configuration), configuration.kernel
    luck = Luck(configuration, weights_for(configuration.game, None).layers, half=WINS)
    roles = configuration.game.roles(configuration) or ("any seat",) * configuration.seats
    rows = defaultdict(list)
    for seed in seeds:
        ended = play(configuration, policies, seed)[0]
        wins, by_step = analyst.chances(ended.state, []), luck.by_step(seed, ended.actions)
        chosen = random.Random(seed).choices(range(len(ended.actions)), k=POSITIONS_A_MATCH)
        match = Playthrough(configuration, seed)
        for decision, action in enumerate(ended.actions):
            if decision in chosen:
                hint = analyst.rate(kernel.observe(match.state, match.mover), decision, [])[0]
                later = by_step[decision + 1 :].sum(axis=0)
                for seat, chance in enumerate(analyst.chances_as_known(match.state, [], hint.win_chance)):
                    rows[roles[seat]].append((chance, wins[seat], wins[seat] - later[seat]))
            match.apply(action)
    return {role: np.array(found) for role, found in rows.items()}


def bin_means(rows: np.ndarray) -> np.ndarray:
    return np.array([part.mean(axis=0) for part in np.array_split(rows[rows[:, 0].argsort()], BINS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", help="the built-in bot that plays every seat")
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--seats", type=int, nargs="+", help="by default, every count")
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    game = load_game(flags.game)
    for seats in flags.seats or game.seat_counts:
        options = {"invisible_overlord": True} if seats == 1 else {}
        seeds = range(flags.seed, flags.seed + flags.matches)
        for role, rows in stated_and_won(game.configure(seats, options), flags.bot, seeds).items():
            stated, won, adjusted = 100 * bin_means(rows).T
            print(
                f"{seats} seats, {role}: mean error {np.abs(stated - adjusted).mean():.1f} points "
                f"({np.abs(stated - won).mean():.1f} with the luck left in)"
            )
            print("  stated/won: " + " ".join(map("{:.0f}/{:.0f}".format, stated, adjusted)), flush=True)


if __name__ == "__main__":
    main()
