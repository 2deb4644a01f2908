"""A match's actions as the bytes that are stored.

Each is a little-endian number of 16 bits. If any needs more, they all have 32, and a last zero byte makes
the length odd.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def bytes_of(actions: Sequence[int] | NDArray[np.unsignedinteger[Any]]) -> bytes:
    numbers = np.asarray(actions)
    if numbers.itemsize <= 2 or numbers.max(initial=0) < 1 << 16:
        return numbers.astype("<u2", copy=False).tobytes()
    return numbers.astype("<u4").tobytes() + b"\0"


def actions_from(stored: bytes) -> NDArray[np.unsignedinteger[Any]]:
    """Raises ValueError if the bytes are damaged."""
    is_wide = len(stored) % 4 == 1 and len(stored) > 1
    return np.frombuffer(stored[:-1], "<u4") if is_wide else np.frombuffer(stored, "<u2")
