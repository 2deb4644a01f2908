"""Plays a built-in bot through the SDK, as anyone's bot plays."""

from __future__ import annotations

from collections.abc import Iterable

from delve_arena.v1 import arena_pb2 as pb
from delve_bots import TurnBatch, options, play_batches
from delve_bots.builtin import BuiltIn, Policy, RandomBot, built_in
from delve_games.errors import DelveError
from delve_games.registry import configuration_in


def choose_at_random(batch: TurnBatch) -> Iterable[int]:
    actions: Iterable[int] = batch.legal_actions[batch.legal_starts + batch.seeds % batch.legal_counts]
    return actions


class BuiltInPlayer:
    """A built-in bot at play. It keeps one policy for each configuration."""

    def __init__(self, bot: BuiltIn) -> None:
        self._bot = bot
        self._policies: dict[str, Policy | None] = {}

    def policy(self, wanted: pb.Configuration) -> Policy | None:
        if wanted.id not in self._policies:
            configuration = configuration_in(wanted)
            if configuration.packed_layout != wanted.packed_layout:
                raise DelveError("The server runs another version of Delve Arena. Use the same here.")
            self._policies[wanted.id] = self._bot.policy(configuration)
        return self._policies[wanted.id]

    def choose(self, batch: TurnBatch) -> Iterable[int]:
        if (policy := self.policy(batch.configuration)) is None:
            return choose_at_random(batch)
        return map(policy.choose, batch.observations, batch.seeds.tolist(), batch.time_left.tolist())


def play_built_in(name: str) -> None:
    bot = built_in(name, options())
    if isinstance(bot, RandomBot):
        play_batches(choose_at_random, view="packed")
    else:
        player = BuiltInPlayer(bot)
        play_batches(player.choose, view="packed", prepare=player.policy)
