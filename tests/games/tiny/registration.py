"""Installs the tiny game for a while. In another process, put `FOLDER` on PYTHONPATH instead."""

import contextlib
import sys
from pathlib import Path

from delve_games import load_game, registry

FOLDER = Path(__file__).parent


@contextlib.contextmanager
def tiny_installed():
    sys.path.append(str(FOLDER))
    registry._entry_points.cache_clear()
    try:
        yield load_game("tiny")
    finally:
        sys.path.remove(str(FOLDER))
        registry._entry_points.cache_clear()
