"""A network's weights, and their safetensors file. docs/formats.md describes it."""

from __future__ import annotations

import functools
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from delve_bots.learned.shape import Layers, layer_shapes, narrow_layer_shapes, policy_inputs
from delve_games.errors import InputError
from delve_games.game import Configuration, Game
from delve_games.text_files import MEGABYTE, read_bytes

VERSION = 2
MAX_BYTES = 8 * MEGABYTE
SHIPPED = Path(__file__).with_name("weights")
_KEY = "delve"
_EARLIER_SETS = {"fortune": ("92e6648ec1d316cf",), "uncharted": ("59d10a953a5014af",)}
"""The digests of the component sets that were a game's own in earlier releases."""


class Origin(BaseModel, frozen=True):
    """What a network was trained on, and how."""

    format: Literal["delve-weights"]
    version: int
    game: str
    rules_version: int
    features_version: int
    feature_count: int
    extra_feature_count: int = 0
    action_feature_count: int = 0
    seats: tuple[int, ...]
    components: dict[str, Any]
    games: int
    command: str


@dataclass(frozen=True)
class Weights:
    """A network's weights, with their origin."""

    origin: Origin
    layers: Layers = field(repr=False)
    source: str = "These weights"
    is_shipped: bool = False
    """Whether they come with Delve Arena. Those fit every component set that has been the game's own."""

    @staticmethod
    def read(path: Path) -> Weights:
        """Reads a file of weights. Raises InputError if it holds none."""
        return Weights.loads(read_bytes(path, max_bytes=MAX_BYTES), source=str(path))

    @staticmethod
    def loads(data: bytes, *, source: str) -> Weights:
        try:
            layers, notes = safetensors.numpy.load(data), read_notes(data)
            if notes["version"] > VERSION:
                raise InputError(f"{source} was written by a newer Delve Arena. Upgrade to use it.")
            origin = Origin.model_validate(notes)
        except (safetensors.SafetensorError, KeyError, TypeError, json.JSONDecodeError, ValidationError):
            raise InputError(f"{source} holds no weights from `delve train`. Is it the right file?") from None
        shapes = {name: layer.shape for name, layer in layers.items()}
        expected = layer_shapes(
            origin.feature_count + origin.extra_feature_count, origin.action_feature_count
        )
        if origin.version == 1:
            expected = narrow_layer_shapes(origin.feature_count)
        if shapes != expected or not all(map(_is_sound, layers.values())):
            raise InputError(f"{source} is damaged: its layers are not those of the network. Train it again.")
        return Weights(origin, layers, source)

    def dumps(self) -> bytes:
        return with_notes(self.layers, self.origin.model_dump(mode="json"))

    def check_fit(self, game: Game) -> None:
        """Raises InputError unless the network can read this game's features, and knows its rules."""
        origin = self.origin
        if origin.game != game.name:
            raise InputError(f"{self.source} is for the game {origin.game[:80]!r}, not for {game.name}.")
        versions = origin.rules_version, origin.features_version, origin.feature_count
        if (
            versions != (game.rules_version, game.features_version, game.feature_count)
            or origin.extra_feature_count > game.extra_feature_count
            or origin.action_feature_count > policy_inputs(game)
        ):
            raise InputError(
                f"{self.source} is for another version of the rules or the features of {game.title}. "
                "Make new weights with `delve train`."
            )

    def misfit(self, configuration: Configuration) -> str | None:
        """Returns a warning if the network can play this configuration, but was trained for another."""
        is_known = self.is_shipped and _has_own_set(configuration)
        if not is_known and self.origin.components != configuration.to_json()["components"]:
            problem = "other components"
        elif configuration.seats not in self.origin.seats:
            problem = "another number of seats"
        else:
            return None
        return f"The network was trained with {problem}, and may play badly. See `delve train`."


@functools.cache
def shipped(game: str) -> Weights | None:
    """Returns the weights that come with Delve Arena, if it has any for this game."""
    path = SHIPPED / f"{game}.safetensors"
    if not os.path.exists(path):  # noqa: PTH110 - it is False for a name that is too long.
        return None
    return replace(Weights.read(path), is_shipped=True)


def weights_for(game: Game, own: Weights | None) -> Weights:
    """Returns a user's `own` weights, or else the shipped ones. Raises InputError unless they fit."""
    if (weights := own or shipped(game.name)) is None:
        raise InputError(f"No weights for {game.name} come with Delve Arena. Make some with `delve train`.")
    weights.check_fit(game)
    return weights


def fitting(configuration: Configuration) -> Weights | None:
    """Returns the shipped weights, if they fit this configuration."""
    game = configuration.game
    weights = shipped(game.name) if game.is_compiled and not game.code else None
    return weights if weights and not weights.misfit(configuration) else None


def with_notes(arrays: Mapping[str, NDArray[Any]], notes: Mapping[str, object]) -> bytes:
    """Returns a safetensors file, with the notes as JSON in its metadata."""
    return bytes(safetensors.numpy.save(dict(arrays), {_KEY: json.dumps(notes)}))


def read_notes(data: bytes) -> Any:
    """Returns the notes in a safetensors file. The library reads metadata only from a path."""
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])  # It follows its length.
    return json.loads(header["__metadata__"][_KEY])


def _has_own_set(configuration: Configuration) -> bool:
    """Returns whether the components are the game's own, or were in an earlier release."""
    game = configuration.game
    if configuration.components == game.own_components:
        return True
    text = json.dumps(configuration.to_json()["components"], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16] in _EARLIER_SETS.get(game.name, ())


def _is_sound(layer: NDArray[Any]) -> bool:
    return layer.dtype == np.float32 and bool((np.abs(layer) < 1e4).all())
