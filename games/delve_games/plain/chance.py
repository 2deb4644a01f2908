"""The random numbers of a match in plain Python."""

from __future__ import annotations

import hashlib
import struct
from random import Random
from typing import Any

from delve_games.seeds import SEED_BYTES

_WORDS = struct.Struct("<8Q")
_WORD_BITS = 64


def keyed_hash(seed: int, message: bytes) -> bytes:
    """Returns 64 bytes that tell nothing about the seed, or about the hash of any other message."""
    return hashlib.blake2b(message, key=seed.to_bytes(SEED_BYTES, "little")).digest()


class MatchRandom(Random):
    """A `random.Random` whose numbers are keyed hashes of a counter, so none gives the next away.

    Generators of one seed that have different purposes are independent.
    """

    def __init__(self, seed: int, purpose: str = "chance") -> None:
        self._seed, self._purpose = seed, purpose
        self.draws = 0
        """The words that have been drawn."""
        self._words: tuple[int, ...] = ()
        self.gauss_next = None

    def _word(self) -> int:
        block, index = divmod(self.draws, 8)
        if not index:
            self._words = _WORDS.unpack(keyed_hash(self._seed, f"{self._purpose} {block}".encode()))
        self.draws += 1
        return self._words[index]

    def random(self) -> float:
        return (self._word() >> 11) / (1 << 53)

    def getrandbits(self, k: int, /) -> int:
        if k < 0:
            raise ValueError("The number of bits must not be negative.")
        bits = 0
        for _ in range(-(-k // _WORD_BITS)):
            bits = bits << _WORD_BITS | self._word()
        return bits >> (-k % _WORD_BITS)

    def seed(self, *arguments: Any, **named: Any) -> None:
        raise TypeError("a match's generator cannot be seeded again")

    def getstate(self) -> tuple[Any, ...]:
        return self.draws, self._words, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.draws, self._words, self.gauss_next = state

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchRandom, (self._seed, self._purpose), self.getstate()
