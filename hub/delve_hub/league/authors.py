"""Who may enter bots. A token is shown once, and only its hash is kept."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from delve_bots.launch.remote import AUTHOR_TOKEN_PREFIX
from delve_games.errors import InputError, suggest
from delve_games.settings import check_name, name_key
from delve_games.spreadsheet_text import from_text
from delve_hub.league.folder import League
from delve_server.matches import hashed
from delve_tournament.ratings.spreadsheet import Sheet, clean

MAX_ROSTER = 10_000
_ROSTER_FORMS = (("name",), ("fullname",), ("author",), ("firstname", "lastname"), ("email",))


class Author(NamedTuple):
    id: int
    name: str


class RosterRow(NamedTuple):
    name: str
    email: str = ""


def issue_token(league: League, person: RosterRow) -> str:
    """Adds the author if the name is new. Any earlier token of theirs stops working."""
    token, name = AUTHOR_TOKEN_PREFIX + secrets.token_hex(24), check_name(person.name)
    with league.db.transaction() as db:
        db.execute(
            "INSERT INTO authors (name, name_key, email, token_hash) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (name_key) DO UPDATE SET token_hash = excluded.token_hash",
            (name, name_key(name), person.email, hashed(token)),
        )
    return token


def enrol(league: League, people: Iterable[RosterRow]) -> dict[RosterRow, str]:
    """Returns a token for each who is new. The others keep theirs."""
    with league.db.transaction():
        known = {row[0] for row in league.db.rows("SELECT name_key FROM authors")}
        return {
            person: issue_token(league, person) for person in people if name_key(person.name) not in known
        }


def revoke(league: League, name: str) -> None:
    """Their hosted bots play on."""
    with league.db.transaction() as db:
        db.execute("UPDATE authors SET token_hash = NULL WHERE id = ?", [named(league, name)])


def holder_of(league: League, token: str) -> Author | None:
    sql = "SELECT id, name FROM authors WHERE token_hash = ? AND NOT is_disqualified"
    return next((Author(*row) for row in league.db.rows(sql, hashed(token))), None)


def read_roster(path: Path) -> list[RosterRow]:
    """Raises InputError, naming the line, if a row is wrong."""
    sheet = Sheet(path, _ROSTER_FORMS)
    columns, email_at = sheet.form_columns(), sheet.column("email")
    people: dict[str, RosterRow] = {}
    for line, cells in sheet.rows():
        if sheet.is_filler(cells):
            continue
        name = from_text(" ".join(word for at in columns for word in clean(cells[at]).split()))
        email = "" if email_at is None else clean(cells[email_at])
        try:
            check_name(name)
            if len(email) > 254 or not email.isprintable():
                raise InputError("The email address must be one line, of at most 254 characters.")
        except InputError as error:
            raise sheet.error(line, str(error)) from None
        if name_key(name) in people:
            raise sheet.error(line, f"{name!r} is listed twice. Remove one, or tell them apart.")
        if len(people) == MAX_ROSTER:
            raise sheet.error(line, f"a roster may have {MAX_ROSTER:,} people at most.")
        people[name_key(name)] = RosterRow(name, email)
    if sheet.cut_off and sheet.open_line:
        raise sheet.error(sheet.open_line, "the last row stops short. Complete it, or remove it.")
    if not people:
        raise InputError(f"{path} lists nobody. Put a row for each author under its header.")
    return list(people.values())


def named(league: League, name: str) -> int:
    if (
        found := league.db.value("SELECT id FROM authors WHERE name_key = ?", name_key(name.strip()))
    ) is None:
        known = (row[0] for row in league.db.rows("SELECT name FROM authors"))
        raise InputError(f"There is no author {name[:80]!r}. {suggest(name[:80], known)}")
    return int(found)
