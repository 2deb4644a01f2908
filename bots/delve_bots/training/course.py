"""The settings of a training run, and the tables that it plays at."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from pydantic import Field

from delve_bots.learned.weights import VERSION, Origin
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.registry import load_game
from delve_games.settings import Settings


class Method(Settings):
    """docs/training.md says what each setting means."""

    steps: int = Field(60, ge=1, le=1_000_000)
    games: int = Field(200, ge=1, le=100_000)
    samples: int = Field(16, ge=1, le=10_000)
    exploring: float = Field(0.05, ge=0, le=0.9)
    variety: float = Field(0.4, ge=0, le=1)
    trace: float = Field(0.8, ge=0, le=1)
    rate: float = Field(0.002, gt=0, le=1)
    check_every: int = Field(10, ge=1)
    check_rounds: int = Field(50, ge=2, le=100_000)


class Course(Method):
    """All that decides what a run learns. It is stored in the checkpoint."""

    game: str
    players: int | None
    options: dict[str, Any]
    components: dict[str, Any]
    seed: int

    @functools.cached_property
    def tables(self) -> list[Configuration]:
        """The first is the usual one. The rest are the other seat counts, and the game's variants."""
        game = load_game(self.game)
        tables = [game.configure(self.players, self.options, self.components)]
        others: list[tuple[int, Any]] = [(seats, {}) for seats in game.seat_counts if self.players is None]
        for seats, variant in [*others, *((tables[0].seats, variant) for variant in game.variants)]:
            with contextlib.suppress(InputError):  # Not every variant fits every set or seat count.
                tables.append(game.configure(seats, {**variant, **self.options}, self.components))
        return list({table.id: table for table in tables}.values())

    def origin(self, games: int, command: str) -> Origin:
        game = self.tables[0].game
        return Origin(
            format="delve-weights",
            version=VERSION,
            game=game.name,
            rules_version=game.rules_version,
            features_version=game.features_version,
            feature_count=game.feature_count,
            seats=tuple(sorted({table.seats for table in self.tables})),
            components=self.components,
            games=games,
            command=command,
        )
