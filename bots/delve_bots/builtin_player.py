"""Plays a built-in bot through the SDK, as anyone's bot plays."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from delve_arena.v1 import arena_pb2 as pb
from delve_bots import TurnBatch, options, play_batches
from delve_games.errors import DelveError, InputError

if TYPE_CHECKING:
    from delve_bots.builtin import BuiltIn, Policy


def choose_at_random(batch: TurnBatch) -> Iterable[int]:
    actions: Iterable[int] = batch.legal_actions[batch.legal_starts + batch.seeds % batch.legal_counts]
    return actions


class BuiltInPlayer:
    """A built-in bot at play. It keeps one policy for each configuration."""

    def __init__(self, bot: BuiltIn) -> None:
        self._bot = bot
        self._policies: dict[str, Policy | None] = {}

    def policy(self, wanted: pb.Configuration) -> Policy | None:
        from delve_games.registry import configuration_in

        if wanted.id not in self._policies:
            configuration = configuration_in(wanted, runs_code=True)
            if configuration.packed_layout != wanted.packed_layout:
                raise DelveError("The server runs another version of Delve Arena. Use the same here.")
            self._policies[wanted.id] = self._bot.policy(configuration)
        return self._policies[wanted.id]

    def prepare(self, wanted: pb.Configuration) -> None:
        with contextlib.suppress(InputError):  # A server may have games in use that the bot is not to play.
            self.policy(wanted)

    def choose(self, batch: TurnBatch) -> Iterable[int]:
        if (policy := self.policy(batch.configuration)) is None:
            return choose_at_random(batch)
        return map(policy.choose, batch.observations, batch.seeds.tolist(), batch.time_left.tolist())


def play_built_in(name: str) -> None:
    if name == "random" and not options():  # It starts for each of a league's trials, and needs no rules.
        play_batches(choose_at_random, view="actions")
        return
    from delve_bots.builtin import built_in

    player = BuiltInPlayer(built_in(name, options()))
    play_batches(player.choose, view="packed", prepare=player.prepare)
