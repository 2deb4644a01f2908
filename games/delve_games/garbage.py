"""Tunes Python's garbage collector for a program that imports much and makes few cycles."""

from __future__ import annotations

import atexit
import gc

_NEW_OBJECTS = 50_000
"""New objects between two collections. At Python's default, a third of start-up time goes on collecting."""


def collect_seldom() -> None:
    """Makes collections rare, and skips those at exit. Call it at a process's start, before its imports."""
    gc.set_threshold(_NEW_OBJECTS)
    atexit.register(gc.freeze)
