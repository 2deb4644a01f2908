"""Decides which of a bot's processes plays each match, so that no process meets a seed twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from delve_bots.launch import Entry
from delve_tournament.fixtures import Fixture

MAX_SEEDS = 100_000
"""A bot's processes are replaced after this many seeds, so that the record of them stays small."""


class Instance(NamedTuple):
    """One of the processes that play for a bot."""

    bot: int
    number: int = 0


class SeedsMet:
    """How many times each folder bot has been given each seed.

    A bot that remembered a match would know the cards and secrets of the next one on the same seed. So the
    first instance of a bot plays a seed the first time, the second instance the second time, and so on.
    Built-in bots remember nothing, and need only one.
    """

    def __init__(self, entries: Sequence[Entry], seats: int) -> None:
        self._counts = {bot: Counter[int]() for bot, entry in enumerate(entries) if not entry.built_in}
        # A comparison's field plays a seed in every rotation with NEW, and again with OLD.
        self._most_instances = 2 * seats

    def assign(self, fixture: Fixture) -> tuple[Instance, ...]:
        """Returns an instance for each seat, and records that it has met the fixture's seed."""
        instances = []
        for bot in fixture.bots:
            if (counts := self._counts.get(bot)) is None:
                instances.append(Instance(bot))
            else:
                instances.append(Instance(bot, counts[fixture.seed]))
                counts[fixture.seed] += 1
        return tuple(instances)

    def forget_overgrown(self) -> list[int]:
        """Forgets the bots with too many seeds or instances, and returns them. Stop all their processes.

        Instances grow past the schedule's need when matches are handed back unfinished, and played again.
        """
        overgrown = [
            bot
            for bot, counts in self._counts.items()
            if len(counts) > MAX_SEEDS or max(counts.values(), default=0) > self._most_instances
        ]
        for bot in overgrown:
            self._counts[bot].clear()
        return overgrown
