"""The checks with which a game's `read_view` refuses an impossible position."""

from __future__ import annotations

from delve_games.errors import InputError


def require(holds: object, reason: str) -> None:
    if not holds:
        raise InputError(f"This position is impossible: {reason}{'' if reason.endswith('?') else '.'}")


def within(field: str, value: int, low: int, high: int) -> int:
    """Returns `value`, if it is in range."""
    require(int(low) <= value <= int(high), f"{field} must be from {low:d} to {high:d}, but is {value}")
    return value
