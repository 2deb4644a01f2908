"""How many cores this process may use."""

from __future__ import annotations

import os


def usable_cores() -> int:
    """Returns the number of cores, which a container or `taskset` can make fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
