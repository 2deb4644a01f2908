"""Plays built-in bots against each other in one process, without gRPC, for tuning and balance.

python -m benchmarks.selfplay mcts greedy --game fortune --rounds 500
"""

from __future__ import annotations

import argparse
import math
import random
import time
from collections.abc import Sequence

import numpy as np

from delve_bots.builtin import Policy, built_in
from delve_games import Configuration, Playthrough, load_game
from delve_games.buffers import Event
from delve_games.options import parse_options


def make_policy(bot: str, configuration: Configuration) -> Policy | None:
    name, _, options = bot.partition(":")
    return built_in(name, dict(pair.split("=") for pair in options.split(",") if pair)).policy(configuration)


def play(
    configuration: Configuration, policies: Sequence[Policy | None], seed: int
) -> tuple[Playthrough, list[Event]]:
    """Returns a finished match, and all its events."""
    match, dice = Playthrough(configuration, seed), random.Random(seed)
    events = list(match.opening_events)
    while not match.over:
        seat = match.mover
        if policy := policies[seat]:
            action = policy.choose(
                configuration.kernel.observe(match.state, seat), dice.getrandbits(63), math.inf
            )
        else:
            action = dice.choice(match.legal_actions())
        events += match.apply(action)
    return match, events


def scores(configuration: Configuration, policies: Sequence[Policy | None], seeds: range) -> np.ndarray:
    """Returns the first policy's payoff for each seed and each seat, over every rotation."""
    table = np.zeros((len(seeds), len(policies)))
    for row, seed in enumerate(seeds):
        for seat in range(len(policies)):
            seating = [policies[(other - seat) % len(policies)] for other in range(len(policies))]
            match, _ = play(configuration, seating, seed)
            table[row, seat] = configuration.kernel.outcome(match.state)[0][seat]
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="+", help="one for each seat; the first is measured")
    parser.add_argument("--game", default="fortune")
    parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    configuration = load_game(flags.game).configure(len(flags.bots), parse_options(flags.option))
    policies = [make_policy(bot, configuration) for bot in flags.bots]
    started = time.process_time()
    table = scores(configuration, policies, range(flags.seed, flags.seed + flags.rounds))
    margin = 1.96 * table.mean(axis=1).std(ddof=1) / math.sqrt(len(table))
    print(
        f"{flags.bots[0]} scores {table.mean():.1%} ± {margin:.1%} in {table.size} matches "
        f"(by seat: {', '.join(f'{score:.1%}' for score in table.mean(axis=0))}); "
        f"{(time.process_time() - started) / table.size * 1000:.1f} ms a match"
    )


if __name__ == "__main__":
    main()
