"""A configuration as the bytes that the rules library opens.

They are little-endian words of 64 bits: the layout, a checksum of the rest, the seats, and then the game's
config record. That record is mostly zeros, so it is written as runs. Each run is a word that holds the run's
place and its length, followed by that many words.
"""

from __future__ import annotations

import hashlib
from enum import IntEnum

import numpy as np

from delve_games.game import Configuration, Game
from delve_games.records import Record

FORMAT = 1
"""Rises with any change to this encoding."""
CHECK_FACTOR = 0x9E3779B97F4A7C15
"""The checksum is the sum of each word times an odd multiple of this: 1, 3, 5 and so on."""
PLACE_BITS = 32
"""A run's first word has its place in this many low bits, and its length in the rest."""


class Place(IntEnum):
    """Where each part of a packed configuration starts, in words."""

    LAYOUT = 0
    CHECKSUM = 1
    SEATS = 2
    RUNS = 3


def layout(game: Game, config: Record) -> int:
    """Returns a 63-bit hash of all that a library and a server must agree on."""
    versions = (FORMAT, game.name, game.rules_version, game.features_version)
    text = repr((versions, game.state_type.dtype.descr, config.dtype.descr))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little") >> 1


def packed_configuration(configuration: Configuration) -> bytes:
    """Returns what `delve_open` takes. It follows from the public options and components alone."""
    record = configuration.record()
    content = np.asarray(record).tobytes()
    words = np.frombuffer(content + bytes(-len(content) % 8), "<u8")
    edges = np.flatnonzero(np.diff(words != 0, prepend=False, append=False)).tolist()
    parts = [np.array([configuration.seats], "<u8")]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        parts += [np.array([start | (end - start) << PLACE_BITS], "<u8"), words[start:end]]
    checked = np.concatenate(parts)
    factors = np.arange(1, 2 * len(checked), 2, dtype=np.uint64) * np.uint64(CHECK_FACTOR)
    head = np.array([layout(configuration.game, record), int((checked * factors).sum())], "<u8")
    return head.tobytes() + checked.tobytes()
