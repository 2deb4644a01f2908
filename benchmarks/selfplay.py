"""Plays built-in bots against each other in one process, without gRPC, for tuning and balance.

python -m benchmarks.selfplay mcts greedy --game fortune --rounds 500
"""

from __future__ import annotations

import argparse
import math
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from delve_bots.builtin import Policy, built_in
from delve_bots.learned.luck import Luck
from delve_bots.learned.weights import fitting
from delve_games import Configuration, Playthrough, load_game
from delve_games.buffers import Event
from delve_games.compiled.kernel import match_rng
from delve_games.options import parse_options
from delve_games.records import Bytes


class Playout:
    """The game's playout policy, as a player."""

    def __init__(self, configuration: Configuration) -> None:
        self._kernel = configuration.kernel

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        return self._kernel.playout_action(observation, match_rng(seed))


def make_policy(bot: str, configuration: Configuration) -> Policy | None:
    if bot == "playout":
        return Playout(configuration)
    name, _, options = bot.partition(":")
    return built_in(name, dict(pair.split("=") for pair in options.split(",") if pair)).policy(configuration)


class Timed:
    """A policy that counts the CPU time that another takes."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.seconds = self.longest = 0.0

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        began = time.process_time()
        action = self._policy.choose(observation, seed, time_left)
        spent = time.process_time() - began
        self.seconds, self.longest = self.seconds + spent, max(self.longest, spent)
        return action


def play(
    configuration: Configuration, policies: Sequence[Policy | None], seed: int
) -> tuple[Playthrough, list[Event]]:
    """Returns a finished match, and all its events."""
    match, rng = Playthrough(configuration, seed), random.Random(seed)
    events = list(match.opening_events)
    while not match.over:
        seat = match.mover
        if policy := policies[seat]:
            action = policy.choose(
                configuration.kernel.observe(match.state, seat), rng.getrandbits(63), math.inf
            )
        else:
            action = rng.choice(match.legal_actions())
        events += match.apply(action)
    return match, events


def scores(configuration: Configuration, policies: Sequence[Policy | None], seeds: range) -> np.ndarray:
    """Returns the first policy's payoff, and then its luck, for each seed and each rotation.

    With more seats than policies, the policies take the seats in turn, and the first's seats are averaged.
    """
    weights = fitting(configuration)
    estimator = Luck(configuration, weights.layers if weights else {})
    values = np.zeros((2, len(seeds), len(policies)))
    for row, seed in enumerate(seeds):
        for seat in range(len(policies)):
            seating = [policies[(other - seat) % len(policies)] for other in range(configuration.seats)]
            match, _ = play(configuration, seating, seed)
            luck = estimator.of(seed, match.actions)
            own, payoffs = slice(seat, None, len(policies)), configuration.kernel.outcome(match.state)[0]
            values[:, row, seat] = np.mean(payoffs[own]), np.mean(luck[own]) - np.mean(luck)
    return values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="+", help="they take the seats in turn; the first is measured")
    parser.add_argument("--seats", type=int, help="by default, one for each bot")
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--components", type=Path)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    game = load_game(flags.game)
    configuration = game.configure(
        flags.seats or len(flags.bots), parse_options(flags.option), game.read_components(flags.components)
    )
    policies = [policy and Timed(policy) for policy in (make_policy(b, configuration) for b in flags.bots)]
    raw, luck = scores(configuration, policies, range(flags.seed, flags.seed + flags.rounds))
    thought = " and ".join(f"{(policy.seconds if policy else 0) / raw.size:.3f}" for policy in policies)
    print(f"{' v '.join(flags.bots)}: {raw.size} matches, in each of which they thought for {thought} s")
    for name, values in (("raw", raw), ("without luck", raw - luck)):
        margin = 1.96 * values.mean(axis=1).std(ddof=1) / math.sqrt(len(values))
        by_seat = ", ".join(f"{score:.1%}" for score in values.mean(axis=0))
        print(f"  {name}: {values.mean():.1%} ± {margin:.1%} (by seat: {by_seat})")
    if left := (raw - luck).mean(axis=1).var():
        print(f"  variance saved: {raw.mean(axis=1).var() / left:.1f}×")


if __name__ == "__main__":
    main()
