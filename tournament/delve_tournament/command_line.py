"""Commands for the user to copy."""

from __future__ import annotations

import os
import shlex


def command_line(*words: object) -> str:
    """Starts with the command as the user types it, which in a clone is `./delve`."""
    return shlex.join([os.environ.get("DELVE_COMMAND", "delve"), *map(str, words)])
