"""The audit log: what the organiser did, and when.

An entry refers to authors, people and uploads by id, so it shows their present names, or none once removed.
"""

from __future__ import annotations

import contextlib
import contextvars
import datetime
import time
from collections.abc import Iterator
from typing import NamedTuple

from delve_hub.league.folder import League

COMMAND, PAGE = "command line", "organiser's page"
REMOVED = "(removed)"
"""What is shown in place of a name that has been erased."""
_actor = contextvars.ContextVar("actor", default=COMMAND)
_ENTRIES = f"""
SELECT audit.time, actor, action, details, authors.name AS author_name, bot, number,
    former.name AS former_name,
    iif(audit.member ISNULL, NULL, coalesce(members.name, '{REMOVED}')) AS person
FROM audit LEFT JOIN authors ON authors.id = audit.author
    LEFT JOIN authors AS former ON former.id = former_author
    LEFT JOIN members ON members.id = audit.member LEFT JOIN versions ON versions.id = version
ORDER BY audit.id DESC LIMIT ?
"""


class Entry(NamedTuple):
    """One action in the audit log."""

    time: datetime.datetime
    actor: str
    action: str
    subject: str
    """The author, person or upload that it concerned, if any."""
    details: str


@contextlib.contextmanager
def acting_as(actor: str) -> Iterator[None]:
    """Names the actor of whatever is recorded inside the block. It is otherwise `COMMAND`."""
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


def record(
    league: League,
    action: str,
    details: str = "",
    *,
    author: int | None = None,
    member: int | None = None,
    version: int | None = None,
    former_author: int | None = None,
) -> None:
    """Adds an entry. Call it in the action's own transaction, so that neither is stored without the other.

    `details` may name only this `author` or this `member`, since a removal finds it by them.
    """
    row = time.time(), _actor.get(), action, details, author, member, version, former_author
    league.db.write("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *row)


def entries(league: League, most: int = -1) -> list[Entry]:
    """Returns the latest `most` entries, or all of them, oldest first."""
    found = []
    for row in reversed(league.db.rows(_ENTRIES, most)):
        subject = "/".join(
            filter(None, [row["author_name"], row["bot"] and f"{row['bot']} v{row['number']}"])
        )
        if row["person"] not in (None, subject):
            subject = f"{row['person']}, of {subject}" if subject else row["person"]
        details = row["details"] or (f"from {row['former_name']}" if row["former_name"] else "")
        when = datetime.datetime.fromtimestamp(row["time"], datetime.UTC)
        found.append(Entry(when, row["actor"], row["action"], subject, details))
    return found
