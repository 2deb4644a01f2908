"""The limit on a process's open files, of which each connection is one."""

from __future__ import annotations

import resource

WANTED = 10_240
"""The most that macOS allows. A shell's usual limit is 1,024 on Linux, and 256 there."""


def raise_open_files_limit() -> int:
    """Raises this process's limit towards `WANTED`, and returns how many of those files it may open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = WANTED if hard == resource.RLIM_INFINITY else min(hard, WANTED)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
