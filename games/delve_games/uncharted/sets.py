"""Sets of figures, cards and goals, held as the bits of an integer."""

from __future__ import annotations

from delve_games.buffers import Rng
from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.rng import below


@inlined
def bit(member: int) -> int:
    return 1 << int(member)


@inlined
def has(members: int, member: int) -> bool:
    return int(members) >> int(member) & 1 != 0


@inlined
def pop(members: int) -> tuple[int, int]:
    """Returns the lowest member, and the rest."""
    return lowest_bit(int(members)), members & (members - 1)


@compiled
def size(members: int) -> int:
    count = 0
    while members:
        members &= members - 1
        count += 1
    return count


@compiled
def pick(members: int, rng: Rng, stream: int) -> int:
    """Returns a member at random."""
    for _ in range(below(rng, stream, size(members))):
        members &= members - 1
    return lowest_bit(members)
