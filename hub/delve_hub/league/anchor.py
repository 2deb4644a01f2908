"""Chooses the built-in bot that anchors a league's ratings: `greedy`, wherever it can play."""

from __future__ import annotations

import json
from collections.abc import Sequence

from delve_bots.builtin import built_in, usual_opponent
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_hub.league.database import Database
from delve_runner.packaging.entries import read_entry

_IS_ANCHOR = "id = 1"


def fit_anchor(db: Database, configurations: Sequence[Configuration], *, source: str) -> None:
    """Replaces an anchor that cannot play every ladder. Raises InputError if it already has results."""
    stored = json.loads(db.value(f"SELECT built_in FROM versions WHERE {_IS_ANCHOR}"))
    try:
        for configuration in configurations:
            built_in(stored["name"], stored["options"]).check_game(configuration)
    except InputError as error:
        entry = read_entry(usual_opponent(*configurations))
        name = "-".join([str(entry.built_in), *entry.options.values()])
        with db.transaction():
            if db.value("SELECT 1 FROM tallies LIMIT 1"):
                raise InputError(
                    f"{source}: {stored['name']} anchors the league's ratings, so it must play every ladder. "
                    f"{error} Or give that game a league of its own."
                ) from None
            bot = json.dumps({"name": entry.built_in, "options": entry.options})
            db.write(
                f"UPDATE versions SET bot = ?, bot_key = ?, built_in = ? WHERE {_IS_ANCHOR}", name, name, bot
            )
