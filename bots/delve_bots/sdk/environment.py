"""The environment variables that a bot is started with."""

from __future__ import annotations

import os

SERVER, TOKEN, OPTION_PREFIX = "DELVE_SERVER", "DELVE_TOKEN", "DELVE_OPTION_"
RULES, LIBRARY = "DELVE_RULES", "DELVE_RULES_LIBRARY"
"""The folder that `rules = true` asks for, and the path of the library that `Turn.sample` loads."""
PLAIN_RULES = "DELVE_PLAIN_RULES"
"""Is set for a bot that is to load a game in plain Python as it starts, since it samples."""


def options() -> dict[str, str]:
    """Returns the options that the bot was given, as in `--bot ./mybot:depth=3`. The keys are lower case."""
    return {
        name.removeprefix(OPTION_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(OPTION_PREFIX)
    }
