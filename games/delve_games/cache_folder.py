"""Where compiled code is kept between runs."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

CACHE_VARIABLE = "DELVE_CACHE_DIR"


def cache_folder() -> Path:
    """Returns the user's cache folder. A child process with another HOME needs it in `CACHE_VARIABLE`."""
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("delve-arena")).absolute()
