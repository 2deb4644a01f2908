"""Lengths of time as people write them: 200ms, 2s, 1.5m."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import BeforeValidator

from delve_games.errors import InputError

MAX_SECONDS = 24 * 3600
_UNITS = {"ms": 0.001, "s": 1.0, "": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0}


def parse_duration(value: object) -> float:
    """Returns seconds, which is also what a bare number is. Raises InputError for anything but a time."""
    found = re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)(e-\d+)?\s*([a-z]*)", str(value).strip().lower(), re.ASCII)
    if not found or found[3] not in _UNITS:
        raise InputError(f"{value!r:.60} is not a length of time. Write it like 200ms, 2s or 1.5m.")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[1]):
        raise InputError(f"The comma in {value!r} could mean two things. Leave it out, or write a point.")
    seconds = float(found[1].replace(",", ".") + (found[2] or "")) * _UNITS[found[3]]
    if seconds > MAX_SECONDS:
        raise InputError(f"{value!r:.60} is over the limit of 24 hours.")
    return round(seconds, 9)


def format_duration(seconds: float) -> str:
    """Returns a time to three figures, in the unit that suits it."""
    for unit, size in (("h", 3600.0), ("min", 60.0), ("s", 1.0), ("ms", 1e-3)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


Seconds = Annotated[float, BeforeValidator(parse_duration)]
