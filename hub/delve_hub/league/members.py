"""The people of a league. Each is a member of one author: a team, or an author that is theirs alone.

Nothing here is public.
"""

from __future__ import annotations

import itertools
import re
import unicodedata
from typing import NamedTuple

from delve_games.errors import InputError, suggest
from delve_games.settings import name_key
from delve_hub.league.folder import League

ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.[^\W\d]")
PERSON = "person:"
"""Before a name or an ID, it says that a person is meant, and not a team."""
_LISTED = """
SELECT members.id, author, authors.name, members.name, email, roster_id, roster_name, roster_team,
    person ISNULL, token_hash NOTNULL
FROM members JOIN authors ON authors.id = author
"""


class Member(NamedTuple):
    """One person, and the author whose bots they share."""

    id: int
    author: int
    author_name: str
    name: str
    email: str
    roster_id: str
    roster_name: str
    roster_team: str
    """These two are what the last roster gave. A move or a rename since then changes neither."""
    is_in_team: bool
    has_token: bool

    @property
    def person_id(self) -> str:
        """The roster's ID, or else one that the league gives."""
        return self.roster_id or f"person-{self.id}"

    @property
    def team(self) -> str:
        return self.author_name if self.is_in_team else ""

    def describe(self) -> str:
        return f"{self.name} ({self.roster_id or self.email or self.person_id})"


def listed(league: League, author: int | None = None) -> list[Member]:
    """Returns the members of one author or of all, by the author's name and then in the order of joining."""
    if author is None:
        return _select(league, "ORDER BY name_key, members.id")
    return _select(league, "WHERE author = ? ORDER BY members.id", author)


def by_id(league: League, member: int) -> Member:
    return _select(league, "WHERE members.id = ?", member)[0]


def _select(league: League, condition: str, *values: object) -> list[Member]:
    rows = league.db.rows(f"{_LISTED} {condition}", *values)
    return [Member._make((*row[:-2], bool(row[-2]), bool(row[-1]))) for row in rows]


def search(league: League, text: str) -> Member | None:
    """Returns the person with this ID, address or name. Raises InputError if several have it."""
    key, everyone = match_key(text.strip().removeprefix(PERSON).strip()), listed(league)
    found = (
        [member for member in everyone if key in map(match_key, (member.person_id, member.email))]
        or [member for member in everyone if key == match_key(member.name)]
        or [member for member in everyone if key == match_key(member.author_name) and not member.is_in_team]
    )
    if key and len(found) > 1:
        choices = " or ".join(f"{member.person_id} (of {member.author_name})" for member in found)
        raise InputError(f"{text!r} is more than one person. Give an ID: {choices}.")
    return found[0] if key and found else None


def find(league: League, text: str) -> Member:
    if member := search(league, text):
        return member
    known = [member.name for member in listed(league)]
    raise InputError(f"Nobody has the name, ID or address {text[:80]!r}. {suggest(text[:80], known)}")


def match_key(text: str) -> str:
    """Returns what all forms of a name, an address or an ID share, once a spreadsheet has formatted them."""
    key = name_key(unicodedata.normalize("NFKC", text)).replace("\u2019", "'")
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[ ,.']\d{3})+)(?:[.,]00?)?", key)
    return re.sub(r"\D", "", number[1]) if number else key


def reveals(name: str, ids: set[str]) -> bool:
    """Returns whether a public name holds an address, or one of `ids`, which are given as `match_key`s.

    An ID of under four characters does not count, since a team's number may be the same by chance.
    """
    runs = list(re.finditer(r"[^\W\d_]+|\d+", name))
    spans = itertools.combinations_with_replacement(runs, 2)
    parts = map(match_key, [name, *(name[first.start() : last.end()] for first, last in spans)])
    return bool(ADDRESS.search(name)) or any(len(part) > 3 and part in ids for part in parts)


def public_name(name: str, roster_id: str) -> str:
    """Returns what to call a person who enters alone."""
    return "Entrant" if reveals(name, {match_key(roster_id)}) else name


def check_public(league: League, name: str, author: int | None = None) -> None:
    """Raises InputError if a public name would give away an address, or an ID of `author`'s or anyone's."""
    if reveals(name, {match_key(member.roster_id) for member in listed(league, author)}):
        raise InputError(f"{name!r} holds an address or an ID, and the name is public. Choose another.")
