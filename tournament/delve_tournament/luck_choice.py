"""Chooses whether a run measures luck, where the user has not said. It does so only where that saves time.

A verdict takes as many matches as the scores' variance asks for. So luck saves time if it cuts the variance
by more than it lengthens a match. The first is measured in a pilot: the run's first rounds. The second is
estimated from the moves that were made, and never timed, so that a seed always gives the same results.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from delve_bots.builtin import DEFAULT_SIMULATIONS, GreedyBot, LearnedBot, Level, MctsBot, built_in
from delve_bots.learned.game_settings import settings_for
from delve_bots.learned.weights import fitting
from delve_games.game import Configuration
from delve_runner.packaging.entries import Entry
from delve_tournament.schedule import Schedule

PILOT_SEEDS = 50
"""The pilot ends with the round in which every bot has played this many seeds."""
RERUN_SECONDS = 0.8e-3
"""A match's luck takes this times the square root of its reruns, since more of them repeat more outcomes.

`make bench-luck` checks this and the next three.
"""
MOVE_SECONDS = 50e-6
"""The least that a move takes, for the server and the quickest bot together."""
SAMPLE_SECONDS = 0.15e-6
"""The least that one of a built-in bot's samples or simulations takes."""
FIRST_LOOK_SECONDS = 0.3e-3
"""The least that a network's first look at a move takes, on average."""
LEAST_SAVING = 1.2
"""A pilot measures the variance only roughly, so a smaller saving than this counts as none."""


@dataclass(frozen=True)
class LuckChoice:
    """A run's own choice of whether to measure luck."""

    reason: str
    """What it chose and why, in sentences."""
    pilot: Literal["none", "due", "done"]
    """While the pilot is due, luck is measured, and the choice is not final."""


def before_play(configuration: Configuration, entries: Sequence[Entry]) -> LuckChoice:
    """Returns the choice for a new run: a pilot, unless it is clear that luck cannot save time."""
    if not configuration.has_chance:
        why = "the game has no chance"
    elif not fitting(configuration):
        why = "no shipped network fits this game and its components. --luck-weights names your own"
    elif len(thinking_bots(entries)) < 2:
        why = "fewer than two bots do more than play at random. --luck measures it all the same"
    else:
        return LuckChoice(
            f"Luck is measured until each bot has played {PILOT_SEEDS} seeds, and then if that saves time.",
            "due",
        )
    return LuckChoice(f"Luck is not measured, since {why}.", "none")


def thinking_bots(entries: Sequence[Entry]) -> list[int]:
    """Returns the bots that do more than play at random. Luck hardly decides a match with fewer than two."""
    return [bot for bot, entry in enumerate(entries) if entry.built_in != "random"]


def pilot_rounds(schedule: Schedule) -> int:
    seeds = Counter(bot for group in schedule.groups(0).values() for bot in group)
    return -(-PILOT_SEEDS // min(seeds.values()))


def luck_seconds(configuration: Configuration) -> float:
    return RERUN_SECONDS * math.sqrt(settings_for(configuration.game.name).luck_reruns)


def least_seconds(configuration: Configuration, entries: Sequence[Entry], moves: Mapping[int, int]) -> float:
    """Returns the least time in which the bots can have made their `moves`, which are by entry."""
    thinking = [_least_thinking(configuration, entry) for entry in entries]
    return sum(count * (MOVE_SECONDS + thinking[bot]) for bot, count in moves.items())


def after_pilot(variance_saved: float | None, match_seconds: float, cost: float) -> tuple[bool, LuckChoice]:
    """Returns whether to go on measuring luck, with the final choice.

    Args:
        variance_saved: how many times less the pilot's results vary without their luck, if they do.
        match_seconds: the `least_seconds` of one of the pilot's matches, on average.
        cost: the `luck_seconds` of one.
    """
    saved = variance_saved or 0.0
    gain = saved - 1 if saved >= LEAST_SAVING else 0.0
    pays = gain * match_seconds > cost
    worth = f"over the first {PILOT_SEEDS} seeds it was worth {saved:.1f} times the matches"
    if pays:
        reason = f"Luck is measured, since that saves time: {worth}. --no-luck turns it off."
    elif gain > 0:
        reason = (
            f"Luck is no longer measured: {worth}, which saves time only if a match takes over "
            f"{1000 * cost / gain:,.0f} ms. For bots that are as slow as that, start with --luck."
        )
    else:
        reason = (
            f"Luck is no longer measured: over the first {PILOT_SEEDS} seeds it made the results hardly "
            "surer, or less so. To measure it all the same, start with --luck."
        )
    return pays, LuckChoice(reason, "done")


def _least_thinking(configuration: Configuration, entry: Entry) -> float:
    """Returns the least seconds that a bot thinks for a move. A folder bot may take no time at all."""
    match entry.built_in and built_in(entry.built_in, entry.options):
        case MctsBot(time=float(seconds), sims=None) | LearnedBot(time=float(seconds), sims=None):
            return seconds
        case MctsBot(sims=sims):
            return SAMPLE_SECONDS * (sims or DEFAULT_SIMULATIONS)
        case GreedyBot(samples=count):
            return SAMPLE_SECONDS * count
        case LearnedBot(sims=sims):
            return SAMPLE_SECONDS * (sims or 0) + FIRST_LOOK_SECONDS
        case Level() as level:
            return SAMPLE_SECONDS * (level.simulations(configuration) or 0) + FIRST_LOOK_SECONDS
        case _:
            return 0.0
