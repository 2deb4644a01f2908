"""How each level does against a beginner, how often it makes an absurd move, and its longest thought.

python -m benchmarks.levels easy normal --game uncharted --rounds 100

The beginner is the game's playout policy, which follows the obvious plan and never looks ahead.
"""

from __future__ import annotations

import argparse
import math
from collections import Counter

from benchmarks.selfplay import Timed, make_policy, scores
from delve_bots.builtin import Policy
from delve_games import Configuration, load_game
from delve_games.fortune import actions as fortune
from delve_games.fortune import records as fortune_records
from delve_games.records import Bytes
from delve_games.uncharted import actions as uncharted
from delve_games.uncharted import records as uncharted_records


def absurdity(configuration: Configuration, observation: Bytes, action: int) -> str | None:
    """Says what is absurd about a move, by rules of thumb that owe nothing to the network."""
    legal = configuration.kernel.legal_actions(observation)
    if configuration.game.name == "fortune":
        state = fortune_records.State.over(observation)
        has_drawn = state.mover in list(state.places)
        if action == fortune.STASH and not has_drawn and len(legal) > 1 and state.supply > 6:
            return "stashes before drawing a card"
        return "declines to pilfer" if action == fortune.SPARE else None
    board = uncharted_records.State.over(observation)
    is_moving = board.phase == uncharted_records.Phase.MOVE
    if action != uncharted.PASS or not (is_moving or board.phase == uncharted_records.Phase.ACT):
        is_commanded = board.phase == uncharted_records.Phase.COMMAND and action == uncharted.PASS
        has_figure = any(uncharted.ACTIVATE <= each < uncharted.FIGHT for each in legal)
        return "gives no command" if is_commanded and has_figure and not board.done >> 4 else None
    fights = range(uncharted.FIGHT, uncharted.FIGHT + uncharted_records.FIGURES)
    can_attack = any(each in fights or uncharted.SHOOT <= each < uncharted.INVOKE for each in legal)
    return "passes when it could attack" if can_attack else None


class Watched(Timed):
    """A policy that counts another's absurd moves."""

    def __init__(self, policy: Policy, configuration: Configuration) -> None:
        super().__init__(policy)
        self._configuration, self.moves = configuration, Counter[str | None]()

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        action = super().choose(observation, seed, time_left)
        self.moves[absurdity(self._configuration, observation, action)] += 1
        return action


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="+")
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    configuration = load_game(flags.game).configure()
    for level in flags.levels:
        assert (policy := make_policy(level, configuration))
        watched, seeds = Watched(policy, configuration), range(flags.seed, flags.seed + flags.rounds)
        raw, luck = scores(configuration, [watched, make_policy("beginner", configuration)], seeds)
        rounds = (raw - luck).mean(axis=1)
        moves, absurd = watched.moves.total(), {why: count for why, count in watched.moves.items() if why}
        print(
            f"{level}: {rounds.mean():.1%} ± {1.96 * rounds.std(ddof=1) / math.sqrt(len(rounds)):.1%} against "
            f"the beginner; longest thought {watched.longest:.3f} s; absurd among {moves} moves: {absurd or 0}",
            flush=True,
        )


if __name__ == "__main__":
    main()
