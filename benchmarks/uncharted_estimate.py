"""Fits the weights of Uncharted's estimate to games between playout policies. Copy them into estimate.py.

python -m benchmarks.uncharted_estimate --games 4000
"""

from __future__ import annotations

import argparse
import random

import numpy as np
from scipy.optimize import minimize

from delve_games import Playthrough, load_game
from delve_games.compiled.jit import entry
from delve_games.compiled.kernel import match_rng
from delve_games.uncharted.estimate import Outlook, look_ahead
from delve_games.uncharted.goals import goal_in_force
from delve_games.uncharted.records import Config, Goal, State

SLIPS = 0.03
"""The share of moves made at random, so that the games stray from the policy's own habits."""
KEPT = 0.1
"""The share of positions used."""


@entry
def _look(state: State, config: Config, outlook: Outlook) -> int:
    goal = goal_in_force(state, config, state.goal_card)
    look_ahead(state, config, goal, outlook)
    return goal


def positions(games: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the estimate's terms for many positions, and whether the heroes went on to win."""
    configuration = load_game("uncharted").configure()
    kernel, policy_rng, dice, outlook = configuration.kernel, match_rng(0), random.Random(0), Outlook.new()
    rows: list[list[float]] = []
    wins: list[float] = []
    for seed in range(games):
        match = Playthrough(configuration, seed)
        while not match.over:
            if dice.random() < KEPT:
                goal = _look(State.over(match.state), kernel.config, outlook)
                pace = 1 / np.sqrt(outlook.rounds_left + 1)
                times = [outlook.rounds_left * pace, outlook.rounds_needed * pace]
                rest = [outlook.peril, outlook.threat, outlook.reserves]
                rows.append([*(float(goal == each) for each in Goal), *times, *rest])
            slips = dice.random() < SLIPS
            action = (
                dice.choice(match.legal_actions())
                if slips
                else kernel.playout_action(match.state, policy_rng)
            )
            kernel.apply(match.state, action, match.rng)
        wins += kernel.outcome(match.state)[0][:1] * (len(rows) - len(wins))
    return np.array(rows), np.array(wins)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4000)
    terms, wins = positions(parser.parse_args().games)
    signs = 1 - 2 * wins
    fit = minimize(
        lambda weights: np.logaddexp(0, signs * (terms @ weights)).mean(), np.zeros(terms.shape[1])
    )
    print(f"BY_GOAL, after a 0: {fit.x[: len(Goal)].round(2).tolist()}")
    print(f"PER_ROUND_LEFT to PER_RESERVE: {fit.x[len(Goal) :].round(2).tolist()}")
    print(f"log loss {fit.fun:.3f} on {len(wins):,} positions")


if __name__ == "__main__":
    main()
