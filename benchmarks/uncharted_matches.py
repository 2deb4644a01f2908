"""Balance and strength in Uncharted Dungeons: how often one bot's heroes beat another's Overlord, by goal.

python -m benchmarks.uncharted_matches mcts mcts --games 200 --workers 2
python -m benchmarks.uncharted_matches mcts greedy --both-sides
python -m benchmarks.uncharted_matches mcts idle --goal reach
python -m benchmarks.uncharted_matches playout playout --games 2000 --components mine.toml
"""

from __future__ import annotations

import argparse
import functools
import itertools
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binomtest

from benchmarks.selfplay import Playout, make_policy, play
from delve_bots.builtin import Policy
from delve_games import Configuration, Playthrough, load_game
from delve_games.options import parse_options
from delve_games.records import Bytes
from delve_games.uncharted.actions import PASS
from delve_games.uncharted.records import Ending, Goal

GOALS = [goal.name.lower() for goal in Goal]


class Idle(Playout):
    """An Overlord who stocks each zone as the playout policy does, and then always passes."""

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        if PASS in self._kernel.legal_actions(observation):
            return PASS
        return super().choose(observation, seed, time_left)


class Result(NamedTuple):
    """How one match went."""

    drawn: str
    in_force: str
    """The goal at the end, which is kill_all if the drawn one proved impossible."""
    ending: Ending
    seconds: float


def policy_of(bot: str, configuration: Configuration) -> Policy | None:
    return Idle(configuration) if bot == "idle" else make_policy(bot, configuration)


def drawn_goal(match: Playthrough, configuration: Configuration) -> str:
    return str(configuration.components.events[match.view(0).goal_card].goal)


def seeds_for(configuration: Configuration, first: int, count: int, goal: str | None) -> list[int]:
    """Returns seeds from `first` on. With a `goal`, they are only those that draw it."""
    if goal and all(card.goal != goal for card in configuration.components.events):
        raise SystemExit(f"No Event card has the goal {goal}.")
    seeds = (
        seed
        for seed in itertools.count(first)
        if not goal or drawn_goal(Playthrough(configuration, seed), configuration) == goal
    )
    return list(itertools.islice(seeds, count))


def results_of(configuration: Configuration, bots: Sequence[str], seeds: Sequence[int]) -> list[Result]:
    policies, results = [policy_of(bot, configuration) for bot in bots], []
    for seed in seeds:
        started = time.process_time()
        match, _ = play(configuration, policies, seed)
        view, seconds = match.view(), time.process_time() - started
        in_force = Goal(view.goal).name.lower()
        results.append(Result(drawn_goal(match, configuration), in_force, Ending(view.ending), seconds))
    return results


def share(wins: Sequence[bool]) -> str:
    if not wins:
        return "none"
    interval = binomtest(sum(wins), len(wins)).proportion_ci(method="wilson")
    return f"{sum(wins) / len(wins):.1%} of {len(wins)} ({interval.low:.0%} to {interval.high:.0%})"


def heroes_wins(
    configuration: Configuration, bots: Sequence[str], seeds: Sequence[int], workers: int
) -> list[bool]:
    """Plays the seeds, prints how they went, and returns whether the heroes won each match."""
    play_part = functools.partial(results_of, configuration, bots)
    with ProcessPoolExecutor(workers) as pool:
        parts = pool.map(play_part, [seeds[worker::workers] for worker in range(workers)])
        results = list(itertools.chain.from_iterable(parts))
    endings = [result.ending for result in results]
    wins = [ending == Ending.GOAL for ending in endings]
    print(
        f"{bots[0]} as heroes against {bots[1]}: {share(wins)}; "
        f"{endings.count(Ending.CRIPPLED)} crippled, {endings.count(Ending.TIMER)} out of time; "
        f"{sum(result.seconds for result in results) / len(results):.2f} s a match"
    )
    print(f"  {'Wins (95%)':<12}{'with the goal drawn':<30}with it in force at the end")
    for goal in GOALS:
        drawn = [won for won, result in zip(wins, results, strict=True) if result.drawn == goal]
        in_force = [won for won, result in zip(wins, results, strict=True) if result.in_force == goal]
        print(f"  {goal:<12}{share(drawn):<30}{share(in_force)}", flush=True)
    return wins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heroes", help="a built-in bot, or playout")
    parser.add_argument("overlord", help="a built-in bot, playout or idle")
    parser.add_argument(
        "--both-sides", action="store_true", help="plays each seed again with the sides changed"
    )
    parser.add_argument("--goal", choices=GOALS, help="plays only seeds that draw this goal")
    parser.add_argument("--option", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--components", type=Path)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1)
    flags = parser.parse_args()
    game = load_game("uncharted")
    configuration = game.configure(2, parse_options(flags.option), game.read_components(flags.components))
    seeds = seeds_for(configuration, flags.seed, flags.games, flags.goal)
    wins = heroes_wins(configuration, (flags.heroes, flags.overlord), seeds, flags.workers)
    if flags.both_sides:
        losses = heroes_wins(configuration, (flags.overlord, flags.heroes), seeds, flags.workers)
        print(f"{flags.heroes} over both sides: {share([*wins, *(not lost for lost in losses)])}")


if __name__ == "__main__":
    main()
