"""Where compiled code is kept between runs."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

CACHE_VARIABLE = "DELVE_CACHE_DIR"


def cache_folder() -> Path:
    """Returns the user's cache folder. Hand it to a child process in `CACHE_VARIABLE` if its HOME will differ."""
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("delve-arena")).absolute()
