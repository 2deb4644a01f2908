"""Who may enter bots. An author is a team or one person, and owns the bots. Each member has a token.

A token is shown once, and only its hash is kept.
"""

from __future__ import annotations

import datetime
import itertools
import re
import secrets
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_bots.sdk.channels import AUTHOR_TOKEN_PREFIX
from delve_games.errors import InputError, suggest
from delve_games.settings import MAX_NAME_LENGTH, check_name, name_key
from delve_hub.league import audit, members
from delve_hub.league.folder import League
from delve_hub.league.members import Member
from delve_server.matches import hashed
from delve_server.refusals import NoTokenError
from delve_tournament.command_line import command_line

WITHDRAWN = "The league does not know this token, or has withdrawn it. Ask its organiser."
TEAM = "team:"
"""Before a name, it says that an author is meant, and not a person."""
_IS_SHOWN = f"""
id IN (SELECT author FROM members) OR id IN (
    SELECT author FROM versions
    WHERE status = {pb.Version.STATUS_ACTIVE} OR versions.id IN (SELECT version FROM finalists)
)
"""


class Author(NamedTuple):
    """An author, as the holder of one token."""

    id: int
    name: str
    member: int
    token_hash: str


class Listed(NamedTuple):
    """An author, as the organiser sees them."""

    id: int
    name: str
    is_team: bool
    is_disqualified: bool
    extension: datetime.datetime | None


class Issued(NamedTuple):
    """A new token, and what issuing it changed."""

    token: str
    member: Member
    is_new_author: bool
    has_replaced: bool
    """Whether a token that worked has stopped working."""
    rejected_uploads: int
    """How many uploads of the earlier token were still waiting for their trial."""


def listed(league: League) -> list[Listed]:
    """Returns the authors that have a member, a bot in play or a finalist, by name."""
    return _select(league, f"NOT is_removed AND ({_IS_SHOWN}) ORDER BY name_key")


def _select(league: League, condition: str, *values: object) -> list[Listed]:
    sql = f"SELECT id, name, person ISNULL, is_disqualified, extension FROM authors WHERE {condition}"
    return [
        Listed(
            number,
            name,
            bool(team),
            bool(out),
            until and datetime.datetime.fromtimestamp(until, datetime.UTC),
        )
        for number, name, team, out, until in league.db.rows(sql, *values)
    ]


def issue_token(league: League, name: str, *, new: bool = False) -> Issued:
    """Replaces the token of the person with this name, ID or address, or else adds an author.

    Raises:
        InputError: if the name may be a typo for another's, or an ID. With `new`, only if an author has it.
    """
    name = name.strip()
    with league.db.transaction():
        if (author := named(league, name)) and (new or author.name != name):
            raise InputError(
                f"There is already an author {author.name!r}. Choose another name for a new author, or "
                f"replace that one's token: {command_line('league', 'token', league.folder, author.name)}"
            )
        if not new:
            if found := search(league, name):
                return replace_token(
                    league, found if isinstance(found, Member) else _only_member(league, found)
                )
            _check_is_meant(league, name)
        members.check_public(league, check_name(name))
        member = members.by_id(league, add_member(league, name))
        audit.record(league, "enrol", author=member.author, member=member.id)
        return Issued(new_token(league, member.id), member, True, False, 0)


def replace_token(league: League, member: Member) -> Issued:
    with league.db.transaction():
        rejected = _withdraw(league, member)
        audit.record(league, "token", author=member.author, member=member.id)
        return Issued(new_token(league, member.id), member, False, member.has_token, rejected)


def _only_member(league: League, author: Listed) -> Member:
    if len(found := members.listed(league, author.id)) != 1:
        people = ", ".join(member.describe() for member in found) or "it has nobody"
        raise InputError(f"Each person in {author.name} has a token of their own. Give one's ID: {people}.")
    return found[0]


def _check_is_meant(league: League, name: str) -> None:
    """Raises InputError if a name that nobody has may be a mistake for a name or an ID."""
    adding = f"To add another author: {command_line('league', 'token', league.folder, name, '--new')}"
    shapes = {_shape(member.roster_id) for member in members.listed(league)} | {_shape("1")}
    if _shape(name) in shapes or re.fullmatch(rf"\w*\d{{4}}\w*|person-\d+|({TEAM}|{members.PERSON}).*", name):
        raise InputError(
            f"Nobody has the name or ID {name[:80]!r}, and a new author's name is public. {adding}"
        )
    if near := next((other for other in _names(league) if _may_be_typo(name, other)), None):
        raise InputError(f"There is no author {name!r}. Did you mean {near!r}? {adding}")


def _shape(text: str) -> str:
    """Returns what the IDs of one school share: their order of letters, digits and other signs."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", text))


def _may_be_typo(name: str, other: str) -> bool:
    """Returns whether two names are one typo apart. Those of a series, such as team-1 or team-b, are not."""
    names = name_key(name), name_key(other)
    first, second = (re.sub(r"[\W_]", "", text) for text in names)
    if first == second:
        return bool(first)
    labels = [re.findall(r"\d+|\b\w\b", text.replace("_", " ")) for text in names]
    if max(len(first), len(second)) < 4 or labels[0] != labels[1]:
        return False
    shortened = [{text[:at] + text[at + 1 :] for at in range(len(text) + 1)} for text in (first, second)]
    return not shortened[0].isdisjoint(shortened[1])


def add_author(league: League, name: str) -> int:
    """Adds a team with nobody in it, and returns its id."""
    with league.db.transaction() as db:
        rename(league, author := db.execute("INSERT INTO authors DEFAULT VALUES").lastrowid or 0, name)
        return author


def add_member(league: League, name: str, team: int | None = None, roster_id: str = "") -> int:
    """Adds a person to a team, or else with an author of their own. Returns the member's id."""
    with league.db.transaction() as db:
        author = team or add_author(league, members.public_name(name, roster_id))
        member = (
            db.execute(
                "INSERT INTO members (author, name, roster_name) VALUES (?1, ?2, ?2)", (author, name)
            ).lastrowid
            or 0
        )
        db.execute("UPDATE authors SET person = ? WHERE id = ?", (None if team else member, author))
        return member


def rename(league: League, author: int, name: str) -> None:
    """Sets an author's public name. If it is taken, a number follows it, as in "Wei Wang (2)"."""
    with league.db.transaction() as db:
        free, numbers = name, itertools.count(2)
        while league.db.value("SELECT 1 FROM authors WHERE name_key = ? AND id != ?", name_key(free), author):
            suffix = f" ({next(numbers)})"
            free = name[: MAX_NAME_LENGTH - len(suffix)] + suffix
        db.execute("UPDATE authors SET name = ?, name_key = ? WHERE id = ?", (free, name_key(free), author))


def new_token(league: League, member: int) -> str:
    league.db.write(
        "UPDATE members SET token_hash = ? WHERE id = ?", hashed(token := _random_token()), member
    )
    return token


def issue_organiser_token(league: League) -> str:
    """Returns a new token for the organiser's page. The last one stops working."""
    with league.db.transaction() as db:
        db.execute("UPDATE season SET organiser_hash = ?", [hashed(token := _random_token())])
        audit.record(league, "organiser's token")
    return token


def is_organiser(league: League, token: str) -> bool:
    return bool(league.db.value("SELECT organiser_hash = ? FROM season", hashed(token)))


def _random_token() -> str:
    return AUTHOR_TOKEN_PREFIX + secrets.token_hex(24)


def revoke(league: League, name: str) -> int:
    """Withdraws the token of a person, or those of a whole team. Their bots play on.

    It rejects the uploads that those tokens sent and that still wait for a trial, and returns how many.
    """
    with league.db.transaction():
        found = find(league, name)
        people = [found] if isinstance(found, Member) else members.listed(league, found.id)
        for member in people:
            audit.record(league, "revoke", author=member.author, member=member.id)
        return sum(_withdraw(league, member) for member in people)


def _withdraw(league: League, member: Member) -> int:
    report = (
        "The token that sent it was withdrawn before its trial had ended. Send it again with a new token."
    )
    with league.db.transaction() as db:
        db.execute("UPDATE members SET token_hash = NULL WHERE id = ?", [member.id])
        return db.execute(
            "UPDATE versions SET status = ?, report = ? WHERE member = ? AND status = ?",
            (pb.Version.STATUS_REJECTED, report, member.id, pb.Version.STATUS_PENDING),
        ).rowcount


def holder_of(league: League, token: str) -> Author | None:
    return _holder(league, hashed(token))


def check_token(league: League, author: Author) -> None:
    """Raises NoTokenError if the author's token was withdrawn, or its holder moved, since the call began."""
    if not (holder := _holder(league, author.token_hash)) or holder.id != author.id:
        raise NoTokenError(WITHDRAWN)


def _holder(league: League, token_hash: str) -> Author | None:
    sql = (
        "SELECT author, authors.name, members.id, token_hash FROM members "
        "JOIN authors ON authors.id = author WHERE token_hash = ? AND NOT is_disqualified"
    )
    return next((Author(*row) for row in league.db.rows(sql, token_hash)), None)


def named(league: League, name: str) -> Listed | None:
    """Returns the author of this name, unless its person has left it and no standings show it."""
    return next(
        iter(_select(league, f"name_key = ? AND (person ISNULL OR {_IS_SHOWN})", name_key(name.strip()))),
        None,
    )


def _candidates(league: League, text: str) -> tuple[Listed | None, Member | None]:
    text = text.strip()
    if text.startswith(TEAM):
        return next(
            iter(_select(league, "name_key = ?", name_key(text.removeprefix(TEAM).strip()))), None
        ), None
    return None if text.startswith(members.PERSON) else named(league, text), members.search(league, text)


def search(league: League, text: str) -> Listed | Member | None:
    """Returns the author of this name, or the person with this name, ID or address.

    Raises:
        InputError: if it could be either, and has neither `TEAM` nor `members.PERSON` before it.
    """
    author, person = _candidates(league, text)
    if author and person and members.listed(league, author.id) != [person]:
        raise InputError(
            f"{text!r} could be the author {author.name}, or the person {person.describe()} of "
            f"{person.author_name}. Say which: {TEAM + author.name!r} or "
            f"{members.PERSON + person.person_id!r}."
        )
    return author or person


def find(league: League, text: str) -> Listed | Member:
    if found := search(league, text):
        return found
    raise InputError(f"There is no author or person {text[:80]!r}. {suggest(text[:80], _names(league))}")


def _names(league: League) -> list[str]:
    names = [author.name for author in listed(league)] + [member.name for member in members.listed(league)]
    return list(dict.fromkeys(names))


def id_of(league: League, name: str) -> int:
    """Returns the id of the author with this name, or of the one that the person named belongs to."""
    author, person = _candidates(league, name)
    found = author if author and person and person.author == author.id else find(league, name)
    return found.author if isinstance(found, Member) else found.id


def name_of(league: League, author: int) -> str:
    return str(league.db.value("SELECT name FROM authors WHERE id = ?", author))
