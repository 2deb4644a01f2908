"""How payoffs and forfeits become ranks, in any game."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Forfeit(IntEnum):
    """A reason for leaving a match early. The numbers are those of arena.proto, where 0 means none."""

    CRASH = 1
    TIMEOUT = 2
    ILLEGAL = 3
    RESIGNED = 4

    @property
    def word(self) -> str:
        return self.name.lower()


class Departure(NamedTuple):
    """A seat's early exit from a match, after `decision` actions had been taken."""

    decision: int
    seat: int
    forfeit: Forfeit

    def to_json(self) -> dict[str, int | str]:
        return {"decision": self.decision, "seat": self.seat, "forfeit": self.forfeit.word}


def is_walkover(sides: Sequence[int], left: Collection[int]) -> bool:
    """Whether so many seats have left that there is no contest, and the match ends at once."""
    remaining = {side for seat, side in enumerate(sides) if seat not in left}
    return len(remaining) < min(2, len(set(sides)))


def rank_seats(payoffs: ArrayLike, left: ArrayLike) -> NDArray[np.int64]:
    """Ranks along the last axis: 1 is best, equal payoffs tie, and seats that left share the last place."""
    standing = np.where(left, -np.inf, payoffs)
    ranks: NDArray[np.int64] = 1 + (standing[..., None, :] > standing[..., :, None]).sum(axis=-1)
    return ranks


def winners(sides: Sequence[int], ranks: Sequence[int], points: Sequence[float]) -> list[bool]:
    """Returns whether each seat won. A side with no rival always ranks first, so it must have scored too."""
    has_rivals = len(set(sides)) > 1
    return [rank == 1 and (has_rivals or scored > 0) for rank, scored in zip(ranks, points, strict=True)]


def halves_won(ranks: Sequence[int], seat: int) -> int:
    """Returns 2 for each other seat that finished behind this one, and 1 for each that tied with it."""
    return sum((ranks[seat] < rank) + (ranks[seat] <= rank) for rank in ranks) - 1


def score_of(ranks: Sequence[int], seat: int) -> float:
    return halves_won(ranks, seat) / (2 * (len(ranks) - 1))
