"""The bots that hold the other seats of a Gymnasium environment."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, Protocol

from delve_bots.builtin import BuiltIn
from delve_games.buffers import Event
from delve_games.compiled.jit import Words, entry
from delve_games.compiled.rng import bot_seed
from delve_games.errors import DelveError
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough
from delve_games.seeds import seed_keys

READER_GROUP = "delve_arena.opponents"
"""The entry point of the function that reads a BOT. It runs folders, so it is in a layer above this one."""


@dataclass(eq=False)
class Episode:
    """One match of an environment."""

    match: Playthrough
    seed: int
    seat: int
    """The learner's."""
    opponents: tuple[Opponent | None, ...]
    """By seat, with None at the learner's."""
    events: list[Event] = field(default_factory=list)
    """All that has happened since the learner's last decision."""
    is_forfeited: bool = False

    @property
    def over(self) -> bool:
        return self.is_forfeited or self.match.over

    @property
    def awaited(self) -> Opponent | None:
        """The opponent who must act, if one must."""
        return None if self.over else self.opponents[self.match.mover]


class Opponent(Protocol):
    """A bot that an environment asks for moves. It can be copied and pickled."""

    def choose(self, episodes: Sequence[Episode]) -> list[int]:
        """Returns an action for the mover of each episode."""

    def finish(self, episodes: Sequence[Episode]) -> None:
        """Is told of episodes that have ended, or are given up. It may be told twice."""

    def close(self) -> None:
        """Stops any process. A later `choose` starts it again."""


class BuiltInOpponent:
    """A built-in bot in this process. It has no clock, and gets the seeds that the Arena would give it."""

    def __init__(self, bot: BuiltIn, configuration: Configuration) -> None:
        self._bot, self._configuration, self._policy = bot, configuration, bot.policy(configuration)

    def __reduce__(self) -> tuple[Any, ...]:
        return BuiltInOpponent, (self._bot, self._configuration)

    def choose(self, episodes: Sequence[Episode]) -> list[int]:
        return [self._choose(episode.match, episode.seed) for episode in episodes]

    def _choose(self, match: Playthrough, match_seed: int) -> int:
        kernel, seat = self._configuration.kernel, match.mover
        seed = _decision_seed(seed_keys([match_seed])[0], seat, len(match.actions))
        if self._policy is None:
            legal = match.legal_actions()
            return legal[seed % len(legal)]
        return self._policy.choose(kernel.observe(match.state, seat), seed, math.inf)

    def finish(self, episodes: Sequence[Episode]) -> None:
        """It remembers nothing of them."""

    def close(self) -> None:
        """It has no process."""


@entry
def _decision_seed(key: Words, seat: int, decision: int) -> int:
    return bot_seed(key[0], key[1], seat, decision)


def read_opponent(bot: str, configuration: Configuration, move_time: float) -> Opponent:
    """Returns the opponent that a BOT names. Raises InputError if it cannot be read, or cannot play."""
    for point in metadata.entry_points(group=READER_GROUP):
        read: Callable[[str, Configuration, float], Opponent] = point.load()
        return read(bot, configuration, move_time)
    raise DelveError("Delve Arena was installed before it had Gymnasium environments. Install it again.")
