"""What a survey of a whole dungeon finds. Importing this compiles nothing."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from delve_arena.v1 import uncharted_pb2 as pb


class Thing(IntEnum):
    """A kind of `Find`."""

    ENEMY = 0
    BONES = 1
    TRAP = 2
    CHEST = 3
    DOOR = 4


@dataclass(frozen=True)
class Find:
    """An enemy, a pile of bones, a trap, a chest or a door in a generated dungeon."""

    thing: Thing
    zone: int
    square: tuple[int, int]
    """For a door, one of its two."""
    text: str
    kind: int = 0
    """An enemy's profile, or a chest's treasure."""
    facing: int = 0
    """An enemy's, in quarter turns clockwise from north."""


@dataclass(frozen=True)
class Survey:
    """A generated dungeon: its map, its contents and its goal."""

    view: pb.UnchartedView
    """Every zone, with its doors open, and the heroes on the starting tile."""
    finds: tuple[Find, ...]
    goal: str
