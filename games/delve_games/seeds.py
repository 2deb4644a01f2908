"""A match's seed: any whole number under 2^128."""

from __future__ import annotations

import secrets
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from delve_games.errors import InputError

SEED_BYTES = 16


def parse_seed(seed: str | int) -> int:
    """Returns a seed as a number. Raises InputError unless it is a whole number in range."""
    digits = str(seed).strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) < 50) or int(digits) >> (8 * SEED_BYTES):
        raise InputError(f"A seed must be a whole number from 0 to 2^128 - 1, but this is {digits[:60]!r}.")
    return int(digits)


def short_seed() -> int:
    """Returns a random seed that is short enough to type."""
    return secrets.randbits(48)


def secret_seed() -> int:
    return secrets.randbits(8 * SEED_BYTES)


def seed_keys(seeds: Iterable[int]) -> NDArray[np.uint64]:
    """Returns a row for each seed, with its low and high words."""
    data = bytearray().join(seed.to_bytes(SEED_BYTES, "little") for seed in seeds)
    return np.frombuffer(data, np.uint64).reshape(-1, 2)
