"""Balance and strength in Uncharted Dungeons: how often one bot's heroes beat another's Overlord, by goal.

python -m benchmarks.uncharted_matches mcts mcts --games 200
python -m benchmarks.uncharted_matches mcts greedy --both-sides
python -m benchmarks.uncharted_matches mcts idle
"""

from __future__ import annotations

import argparse
import time
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from benchmarks.selfplay import make_policy, play
from delve_bots.builtin import Policy
from delve_games import Configuration, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.options import parse_options
from delve_games.records import Bytes
from delve_games.uncharted.actions import PASS
from delve_games.uncharted.records import Ending, Goal


class Idle:
    """An Overlord who stocks each zone as well as the playout policy does, and then never lifts a finger."""

    def __init__(self, configuration: Configuration) -> None:
        self._kernel = configuration.kernel

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        if PASS in self._kernel.legal_actions(observation):
            return PASS
        return self._kernel.playout_action(observation, match_rng(seed))


def policy_of(bot: str, configuration: Configuration) -> Policy | None:
    return Idle(configuration) if bot == "idle" else make_policy(bot, configuration)


def share(wins: int, games: int) -> str:
    interval = binomtest(wins, games).proportion_ci(method="wilson")
    return f"{wins / games:.1%} of {games} ({interval.low:.0%} to {interval.high:.0%})"


def heroes_wins(configuration: Configuration, heroes: str, overlord: str, seeds: range) -> int:
    """Plays the seeds, prints how they went, and returns the heroes' wins."""
    policies = [policy_of(heroes, configuration), policy_of(overlord, configuration)]
    results: Counter[tuple[str, Ending]] = Counter()
    started = time.process_time()
    for seed in seeds:
        view = play(configuration, policies, seed)[0].view()
        results[configuration.components.events[view.goal_card].goal, Ending(view.ending)] += 1
    endings = {ending: sum(n for (_, end), n in results.items() if end == ending) for ending in Ending}
    print(
        f"{heroes} as heroes against {overlord}: {share(endings[Ending.GOAL], len(seeds))}; "
        f"{endings[Ending.CRIPPLED]} crippled, {endings[Ending.TIMER]} out of time; "
        f"{(time.process_time() - started) / len(seeds):.2f} s a match"
    )
    met = (
        f"{goal} {results[goal, Ending.GOAL]}/{sum(results[goal, ending] for ending in Ending)}"
        for goal in (goal.name.lower() for goal in Goal)
    )
    print("  " + ", ".join(met), flush=True)
    return endings[Ending.GOAL]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heroes")
    parser.add_argument("overlord", help="a built-in bot, or idle")
    parser.add_argument(
        "--both-sides", action="store_true", help="plays each seed again with the sides changed"
    )
    parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--components", type=Path)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    game = load_game("uncharted")
    configuration = game.configure(2, parse_options(flags.option), game.read_components(flags.components))
    seeds = range(flags.seed, flags.seed + flags.games)
    wins = heroes_wins(configuration, flags.heroes, flags.overlord, seeds)
    if flags.both_sides:
        wins += len(seeds) - heroes_wins(configuration, flags.overlord, flags.heroes, seeds)
        print(f"{flags.heroes} over both sides: {share(wins, 2 * len(seeds))}")


if __name__ == "__main__":
    main()
