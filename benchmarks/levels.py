"""How each level does against a beginner, how many of its moves look absurd, and its longest thought.

python -m benchmarks.levels easy normal --game uncharted --rounds 100

The beginner is the game's playout policy, which follows the obvious plan and never looks ahead.
"""

from __future__ import annotations

import argparse
import math

from benchmarks.selfplay import Timed, make_policy, scores
from delve_bots.builtin import LEVELS, Policy
from delve_games import Configuration, load_game
from delve_games.records import Bytes


class Watched(Timed):
    """A policy that counts another's absurd moves."""

    def __init__(self, policy: Policy, configuration: Configuration) -> None:
        super().__init__(policy)
        self._configuration, self.moves, self.absurd = configuration, 0, 0

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        action = super().choose(observation, seed, time_left)
        self.moves += 1
        self.absurd += self._configuration.game.looks_absurd(self._configuration, observation, action)
        return action


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="+", choices=LEVELS)
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    configuration = load_game(flags.game).configure()
    for level in flags.levels:
        policy = LEVELS[level]().policy(configuration)
        watched, seeds = Watched(policy, configuration), range(flags.seed, flags.seed + flags.rounds)
        raw, luck = scores(configuration, [watched, make_policy("playout", configuration)], seeds)
        rounds = (raw - luck).mean(axis=1)
        margin = 1.96 * rounds.std(ddof=1) / math.sqrt(len(rounds))
        print(
            f"{level}: {rounds.mean():.1%} ± {margin:.1%} against the beginner; "
            f"longest thought {watched.longest:.3f} s; {watched.absurd} of {watched.moves} moves look absurd",
            flush=True,
        )


if __name__ == "__main__":
    main()
