"""Reads a list of people, as Canvas, Moodle, GitHub Classroom or a spreadsheet saves it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from delve_games.errors import InputError, suggest
from delve_games.settings import check_name
from delve_games.spreadsheet_text import from_text
from delve_games.wording import join_words
from delve_hub.league.members import ADDRESS, match_key
from delve_tournament.ratings.spreadsheet import NoHeaderError, Sheet, clean, column_name

MAX_ROSTER, MAX_CELL = 10_000, 254
_HEADERS = {
    "name": ("name", "fullname", "studentname", "author", "vollständigername", "student"),
    "first": ("firstname", "givenname", "forename", "first", "vorname"),
    "last": ("lastname", "surname", "familyname", "last", "nachname", "familienname"),
    "email": ("email", "emailaddress", "studentemail", "mail", "emailadresse"),
    "id": ("studentid", "idnumber", "studentnumber", "matrikelnummer", "idnummer", "id", "sisuserid"),
    "team": ("team", "teamname"),
}
"""For each role, the headers that are taken for it, the likeliest first."""
_USE_COLUMN = "Say which with --column name=HEADER, or --column first=HEADER --column last=HEADER."


class RosterRow(NamedTuple):
    """One person on a roster. Only the team is shown in public, or the name if there is no team."""

    name: str
    email: str = ""
    id: str = ""
    team: str = ""


class Roster(NamedTuple):
    """The people in a file, and how its columns were read."""

    people: list[RosterRow]
    columns: dict[str, str]
    """The header that was read for each role."""
    unread: list[str]


def read_roster(path: Path, columns: Mapping[str, str] | None = None) -> Roster:
    """Reads a CSV file. `columns` gives a role's header if it is unusual, or "" to read none for that role.

    Raises:
        InputError: naming the line, if a row is wrong.
    """
    given = dict(columns or {})
    if unknown := next((role for role in given if role not in _HEADERS), None):
        raise InputError(f"A roster's column cannot have the role {unknown!r}. {suggest(unknown, _HEADERS)}")
    sheet = _open(path, given)
    found = _find_columns(sheet, given)
    is_gradebook = sheet.has_column("student") and sheet.has_column("sisloginid")
    names_chosen = {"name", "first", "last"} & found.keys() <= given.keys()
    by_identifier = found.get("name", -1) == sheet.column("identifier")
    people: list[RosterRow] = []
    lines: dict[tuple[str, str], int] = {}
    for line, cells in sheet.rows():
        if sheet.is_filler(cells):
            continue
        cell = {role: from_text(" ".join(clean(cells[at]).split())) for role, at in found.items()}
        name = cell.get("name") or f"{cell.get('first', '')} {cell.get('last', '')}".strip()
        person = RosterRow(name, *(cell.get(role, "") for role in ("email", "id", "team")))
        if is_gradebook:
            # Canvas adds rows about the assignments, and a student for teachers to try the course as.
            if name == "Student, Test" or (name in ("", "Points Possible") and not person.id):
                continue
            person = person._replace(name=re.sub(r"^([^,]+), ([^,]+)$", r"\2 \1", name))
        try:
            _check(person)
            if not names_chosen and _looks_private(person, by_identifier=by_identifier):
                raise InputError(
                    f"{name!r} looks like an address or an ID, and names are public. "
                    f"{_listing(sheet)} One must hold the names. {_USE_COLUMN}"
                )
            for key in _keys(person):
                if (earlier := lines.setdefault(key, line)) != line:
                    raise InputError(
                        f"{getattr(person, key[0])!r} is listed twice, here and on line {earlier}. "
                        "Remove one, or give each person an ID or an email address of their own."
                    )
        except InputError as error:
            raise sheet.error(line, str(error)) from None
        if len(people) == MAX_ROSTER:
            raise sheet.error(line, f"a roster may have {MAX_ROSTER:,} people at most.")
        people.append(person)
    if sheet.cut_off and sheet.open_line:
        raise sheet.error(sheet.open_line, "the last row stops short. Complete it, or remove it.")
    if not people:
        raise InputError(f"{path} lists nobody. Put a row for each author under its header.")
    unread = [title for at, title in enumerate(sheet.titles) if title and at not in found.values()]
    return Roster(people, {role: sheet.titles[at] for role, at in found.items()}, unread)


def _open(path: Path, given: Mapping[str, str]) -> Sheet:
    """Finds the header: the first line with a column that was given, or that has a usual header."""
    wanted = {*map(column_name, filter(None, given.values())), *itertools.chain(*_HEADERS.values())}
    try:
        return Sheet(path, lambda titles: not wanted.isdisjoint(map(column_name, titles)))
    except NoHeaderError:
        problem = f"{path} needs a header, with a column of names such as `name`."
        raise InputError(f"{problem} {_USE_COLUMN}") from None


def _find_columns(sheet: Sheet, given: Mapping[str, str]) -> dict[str, int]:
    """Returns the position of the column for each role that has one."""
    found = {}
    for role, header in given.items():
        if not header:
            continue
        if (at := sheet.column(column_name(header))) is None:
            raise InputError(f"{sheet.path} has no column {header!r}. {suggest(header, sheet.titles)}")
        found[role] = at
    usual = {role: headers for role, headers in _HEADERS.items() if role not in given}
    if "name" in found:
        usual |= {"first": (), "last": ()}
    elif found.keys() & {"first", "last"}:
        usual["name"] = ()
    if usual.get("name") and sheet.has_column("githubusername"):
        usual["name"] = ("identifier",)  # GitHub Classroom's `name` is whatever the profile says.
    if usual.get("last") and sheet.has_column("vorname"):
        usual["last"] += ("name",)  # Beside "Vorname", "Name" is the surname.
    for role in ("first", "last", "name", "email", "id", "team"):
        positions = (sheet.column(header) for header in usual.get(role, ()))
        if (at := next((at for at in positions if at not in (None, *found.values())), None)) is not None:
            found[role] = at
    has_both = found.keys() >= {"first", "last"}
    if "name" in found and not (has_both and found["name"] == sheet.column("student")):
        return {role: at for role, at in found.items() if role not in ("first", "last")}
    if not (has_both or {"first", "last"} & found.keys() & given.keys()):
        raise InputError(
            f"{sheet.path} has no column that is known to hold names. {_listing(sheet)} {_USE_COLUMN}"
        )
    return {role: at for role, at in found.items() if role != "name"}


def _listing(sheet: Sheet) -> str:
    return f"The columns are {join_words([repr(title[:40]) for title in sheet.titles[:30] if title])}."


def _check(person: RosterRow) -> None:
    check_name(person.name)
    if person.team:
        check_name(person.team)
    if not all(len(text) <= MAX_CELL and text.isprintable() for text in person[1:]):
        raise InputError(f"An address or an ID must be at most {MAX_CELL} printable characters.")
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", person.id):
        raise InputError(f"A spreadsheet has rounded the ID to {person.id}. Format its column as text.")
    if person.id and not person.email and person.name.casefold() in ("total", "totals", "sum", "summe"):
        raise InputError(f"{person.name!r} looks like a row of totals, and not a person. Remove it.")


def _looks_private(person: RosterRow, *, by_identifier: bool) -> bool:
    """GitHub Classroom's `identifier` is whatever the teacher listed: names, logins, IDs or addresses."""
    name = person.name
    has_digit = any(map(str.isdigit, name))
    return bool(
        ADDRESS.search(name) or name.isdigit() or (has_digit and (by_identifier or name == person.id))
    )


def _keys(person: RosterRow) -> list[tuple[str, str]]:
    """Returns what no other person on the roster may share."""
    keys = [(role, match_key(text)) for role, text in (("id", person.id), ("email", person.email)) if text]
    return keys or [("name", match_key(person.name))]
