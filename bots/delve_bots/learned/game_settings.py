"""The settings of the network's players that suit one game. They are kept beside its shipped weights."""

from __future__ import annotations

import functools
import os
import tomllib
from dataclasses import dataclass, field

from delve_bots.learned.weights import SHIPPED
from delve_games.game import Configuration

ERROR_WITH_CHANCE, ERROR_WITHOUT_CHANCE = 0.02, 0.2
"""For a game that states no `value_error`. Chance evens out the values, and with them the errors."""


@dataclass(frozen=True)
class GameSettings:
    """The settings for one game. A game with no file has the defaults."""

    value_error: float | None = None
    """See `value_error_in`."""
    rollout_turns: int = 0
    """The turns that a simulation plays past the tree, before the network judges it."""
    level_samples: int = 512
    """The outcomes of chance that a level's first look tries for each action."""
    expert_simulations: int = 2000
    luck_reruns: int = 128
    """How often each draw is made again to measure its luck. One part in this many of the variance stays."""
    mean_slips: dict[str, float] = field(
        default_factory=lambda: {"easy": 0.1, "normal": 0.035, "hard": 0.012}
    )
    """By level, the payoff that it is willing to lose at a move of an even game, on average."""
    worst_slip: float = 0.1
    """The most payoff that a slip loses in an even game. Raise it where one move can decide a match."""
    least_slip_prior: float = 0.01
    """The share of the highest prior that an action needs, for a level to slip to it. It is above 0."""
    odds_factors: dict[str, float] = field(default_factory=dict)
    """By role, what the network's odds of winning are multiplied by before they are stated to a person.

    They are fitted to the shipped network, in matches between experts. They change no move.
    """

    def stated_chance(self, configuration: Configuration, seat: int, chance: float) -> float:
        """Returns the network's chance of winning for a seat, corrected by the factor for its role."""
        roles = configuration.game.roles(configuration)
        if not (roles and (factor := self.odds_factors.get(roles[seat]))):
            return chance
        return factor * chance / (factor * chance + 1 - chance)


@functools.cache
def settings_for(game: str) -> GameSettings:
    path = SHIPPED / f"{game}.toml"
    if not os.path.exists(path):  # noqa: PTH110 - it is False for a name that is too long.
        return GameSettings()
    return GameSettings(**tomllib.loads(path.read_text("utf-8")))


def value_error_in(configuration: Configuration) -> float:
    """Returns about how far a network misjudges one action against another. A search then counts for more."""
    if stated := settings_for(configuration.game.name).value_error:
        return stated
    return ERROR_WITH_CHANCE if configuration.has_chance else ERROR_WITHOUT_CHANCE
