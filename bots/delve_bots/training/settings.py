"""The settings of a training run, and the configurations that it plays."""

from __future__ import annotations

import contextlib
import functools
from typing import Any, Literal

from pydantic import Field

from delve_bots.learned.shape import policy_inputs
from delve_bots.learned.weights import VERSION, Origin
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.registry import read_game
from delve_games.settings import Settings


class Hyperparameters(Settings):
    """The settings of the learning method. docs/training.md says what each means."""

    steps: int = Field(60, ge=1, le=1_000_000)
    games: int = Field(200, ge=1, le=100_000)
    samples: int = Field(16, ge=1, le=10_000)
    searched: float = Field(0.1, gt=0, le=1)
    sims: int = Field(32, ge=1, le=1_000_000)
    forks: int = Field(2, ge=0, le=100)
    opponent: Literal["greedy", "mcts", "learned", "easy", "normal", "hard", "expert"] | None = None
    exploring: float = Field(0.05, ge=0, le=0.9)
    variety: float = Field(0.4, ge=0, le=1)
    trace: float = Field(0.8, ge=0, le=1)
    rate: float = Field(0.002, gt=0, le=1)
    check_every: int = Field(10, ge=1)
    check_rounds: int = Field(50, ge=2, le=100_000)


class TrainingSettings(Hyperparameters):
    """All that decides what a run learns. It is stored in the checkpoint."""

    game: str
    code: dict[str, Any] | None = None
    """The files of a game in a folder, as `Game.to_json` gives them."""
    players: int | None
    options: dict[str, Any]
    components: dict[str, Any]
    seed: int

    @functools.cached_property
    def configurations(self) -> list[Configuration]:
        """The configurations to play: first the usual one, then the other seat counts and the variants."""
        game = read_game({"game": self.game, "code": self.code})
        configurations = [game.configure(self.players, self.options, self.components)]
        others = [(configurations[0].seats, variant) for variant in game.variants]
        if self.players is None:
            others[:0] = [(seats, {}) for seats in game.seat_counts]
        for seats, variant in others:
            with contextlib.suppress(InputError):  # Not every variant fits every set or seat count.
                configurations.append(game.configure(seats, {**variant, **self.options}, self.components))
        return list({each.id: each for each in configurations}.values())

    def origin(self, games: int, command: str) -> Origin:
        game = self.configurations[0].game
        return Origin(
            format="delve-weights",
            version=VERSION,
            game=game.name,
            rules_version=game.rules_version,
            features_version=game.features_version,
            feature_count=game.feature_count,
            extra_feature_count=game.extra_feature_count,
            action_feature_count=policy_inputs(game),
            seats=tuple(sorted({each.seats for each in self.configurations})),
            components=self.components,
            games=games,
            command=command,
        )
