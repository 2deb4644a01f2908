"""Python's collector of garbage, set for a program that imports much and makes few cycles."""

from __future__ import annotations

import atexit
import gc

_NEW_OBJECTS = 50_000
"""Between two collections. At Python's own few hundred, a third of a start is spent collecting nothing."""


def collect_seldom() -> None:
    """For a process's entry point, before its imports. It also spares the last collections, at exit."""
    gc.set_threshold(_NEW_OBJECTS)
    atexit.register(gc.freeze)
