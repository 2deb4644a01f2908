"""Commands for the user to copy."""

from __future__ import annotations

import os
import shlex


def command_line(*words: object) -> str:
    """Returns a quoted command that starts as the user types it, which in a clone is `./delve`."""
    return shlex.join([os.environ.get("DELVE_COMMAND", "delve"), *map(str, words)])
