"""Starts a new season, which is a new league with an earlier one's rules and baselines."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
from pathlib import Path

from delve_games.errors import InputError
from delve_games.files import replacing, sync
from delve_games.registry import is_folder
from delve_games.settings import name_from
from delve_games.text_files import read_text
from delve_hub.league import audit, baselines
from delve_hub.league.database import DATABASE, Database
from delve_hub.league.folder import League
from delve_hub.league.rules import RULES
from delve_tournament.command_line import command_line


def new_season(league: League, folder: Path) -> str:
    """Makes a league in a new folder, and returns what to tell the organiser.

    No person, token, upload or result is copied, and neither is the deadline.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Give a new folder for the new season.")
    with contextlib.ExitStack() as on_failure:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        on_failure.callback(shutil.rmtree, folder, ignore_errors=True)
        with replacing(folder / RULES) as file:
            file.write(_rules_for(league, folder).encode())
        for ladder in league.rules.ladder:
            if is_folder(ladder.game):
                _copy_within(league.folder, folder, Path(ladder.game))
            if ladder.components:
                _copy_within(league.folder, folder, ladder.components)
        # The ladders are copied, since a ladder keeps the components and the game's code that it began with.
        with contextlib.closing(Database(folder / DATABASE, create=True)) as db:
            db.migrate()
            for kept in league.ladders:
                row = league.db.rows("SELECT name, wanted, configuration FROM ladders WHERE id = ?", kept.id)[
                    0
                ]
                db.write("INSERT INTO ladders (name, wanted, configuration) VALUES (?, ?, ?)", *row)
        made = League(folder)
        with contextlib.closing(made.db), made.db.transaction():
            baselines.copy(league, made)
            audit.record(made, "new season", f"from {league.folder.resolve()}")
            names = ", ".join(version.bot for version in baselines.in_play(made))
        sync(folder)
        sync(folder.resolve().parent)
        on_failure.pop_all()
    audit.record(league, "new season", f"in {folder.resolve()}")
    return (
        f"Made a new season with the same rules, and the baselines {names}. It has nobody in it, and no "
        f"deadline: set that in {folder / RULES}. To run it: {command_line('serve', '--league', folder)}"
    )


def _rules_for(league: League, folder: Path) -> str:
    """Returns the old league.toml with its deadline commented out, and named after its folder if it was."""
    text = re.sub(r"""(?im)^(?=[ \t]*["']?deadline["']?[ \t]*=)""", "# ", read_text(league.folder / RULES))
    if league.rules.name == league.folder.resolve().name:
        old, new = (
            f"name = {json.dumps(name, ensure_ascii=False)}"
            for name in (league.rules.name, name_from(folder.resolve().name, "League"))
        )
        text = text.replace(old, new, 1)
    return text


def _copy_within(source: Path, target: Path, path: Path) -> None:
    """Copies a file or a folder that the rules name, if it is inside the league's folder."""
    if path.is_absolute() or ".." in path.parts or not path.parts:
        return
    if (source / path).is_dir():
        shutil.copytree(source / path, target / path, dirs_exist_ok=True)
    elif (source / path).is_file():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, target / path)
