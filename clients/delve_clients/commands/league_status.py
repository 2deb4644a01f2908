"""`delve league status`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands.flags import Json
from delve_clients.terminal import show_json


def status(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The league's folder.")], as_json: Json = False
) -> None:
    """Show who has no working bot, the queue, the last match, the slowest bots, the disk and the last backup.

    \b
    Example:
      delve league status myleague
    """
    from delve_clients.league.display import as_json as json_of
    from delve_clients.league.status_display import show_status
    from delve_hub.league import League
    from delve_hub.league.status import status_of

    found = status_of(league := League(folder))
    if as_json:
        show_json(json_of(found))
    else:
        show_status(league.rules.name, found)
