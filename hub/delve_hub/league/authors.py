"""Who may enter bots. An author owns the bots, and has a member: the person who holds the token.

A token is shown once, and only its hash is kept.
"""

from __future__ import annotations

import itertools
import re
import secrets
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_bots.sdk.channels import AUTHOR_TOKEN_PREFIX
from delve_games.errors import InputError, suggest
from delve_games.settings import MAX_NAME_LENGTH, check_name, name_key
from delve_hub.league.folder import League
from delve_server.matches import hashed
from delve_server.refusals import NoTokenError
from delve_tournament.command_line import command_line

WITHDRAWN = "The league does not know this token, or has withdrawn it. Ask its organiser."


class Author(NamedTuple):
    """An author, as the holder of one token."""

    id: int
    name: str
    member: int
    token_hash: str


class Issued(NamedTuple):
    """A new token, and what issuing it changed."""

    token: str
    is_new_author: bool
    has_replaced: bool
    """Whether a token that worked has stopped working."""
    rejected_uploads: int
    """How many uploads of the earlier token were still waiting for their trial."""


def issue_token(league: League, name: str, *, new: bool = False) -> Issued:
    """Replaces the token of the author with exactly this name, or else adds an author.

    Raises:
        InputError: if the name may be a typo for another author's. With `new`, only if it is taken.
    """
    name = check_name(name.strip())
    with league.db.transaction():
        known = [row[0] for row in league.db.rows("SELECT name FROM authors ORDER BY name_key")]
        if same := next((other for other in known if name_key(other) == name_key(name)), None):
            if new or same != name:
                raise InputError(
                    f"There is already an author {same!r}. Choose another name for a new author, or replace "
                    f"that one's token: {command_line('league', 'token', league.folder, same)}"
                )
            member = _member_of(league, name)
            had_token = league.db.value("SELECT token_hash NOTNULL FROM members WHERE id = ?", member)
            rejected = revoke(league, name)
            return Issued(new_token(league, member), False, bool(had_token), rejected)
        if not new and (near := next((other for other in known if _may_be_typo(name, other)), None)):
            raise InputError(
                f"There is no author {name!r}. Did you mean {near!r}? To add another author: "
                f"{command_line('league', 'token', league.folder, name, '--new')}"
            )
        return Issued(new_token(league, add_member(league, name)), True, False, 0)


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


def add_member(league: League, name: str) -> int:
    """Adds a person, and the author that they are in public. Returns the member's id."""
    with league.db.transaction() as db:
        author = db.execute("INSERT INTO authors DEFAULT VALUES").lastrowid or 0
        rename(league, author, name)
        return db.execute("INSERT INTO members (author, name) VALUES (?, ?)", (author, name)).lastrowid or 0


def rename(league: League, author: int, name: str) -> None:
    """Sets an author's public name. If it is taken, a number follows it, as in "Wei Wang (2)"."""
    with league.db.transaction() as db:
        free, numbers = name, itertools.count(2)
        while league.db.value("SELECT 1 FROM authors WHERE name_key = ? AND id != ?", name_key(free), author):
            suffix = f" ({next(numbers)})"
            free = name[: MAX_NAME_LENGTH - len(suffix)] + suffix
        db.execute("UPDATE authors SET name = ?, name_key = ? WHERE id = ?", (free, name_key(free), author))


def new_token(league: League, member: int) -> str:
    token = AUTHOR_TOKEN_PREFIX + secrets.token_hex(24)
    league.db.write("UPDATE members SET token_hash = ? WHERE id = ?", hashed(token), member)
    return token


def revoke(league: League, name: str) -> int:
    """Withdraws an author's token, rejects their waiting uploads and returns how many. Their bots play on."""
    report = (
        "The token that sent it was withdrawn before its trial had ended. Send it again with a new token."
    )
    with league.db.transaction() as db:
        member = _member_of(league, name)
        db.execute("UPDATE members SET token_hash = NULL WHERE id = ?", [member])
        return db.execute(
            "UPDATE versions SET status = ?, report = ? WHERE member = ? AND status = ?",
            (pb.Version.STATUS_REJECTED, report, member, pb.Version.STATUS_PENDING),
        ).rowcount


def holder_of(league: League, token: str) -> Author | None:
    return _holder(league, hashed(token))


def check_token(league: League, author: Author) -> None:
    """Raises NoTokenError if the author's token has been withdrawn since their call began."""
    if not _holder(league, author.token_hash):
        raise NoTokenError(WITHDRAWN)


def _holder(league: League, token_hash: str) -> Author | None:
    sql = (
        "SELECT author, authors.name, members.id, token_hash FROM members "
        "JOIN authors ON authors.id = author WHERE token_hash = ? AND NOT is_disqualified"
    )
    return next((Author(*row) for row in league.db.rows(sql, token_hash)), None)


def id_of(league: League, name: str) -> int:
    found = league.db.value("SELECT id FROM authors WHERE name_key = ?", name_key(name.strip()))
    if found is None:
        known = (row[0] for row in league.db.rows("SELECT name FROM authors"))
        raise InputError(f"There is no author {name[:80]!r}. {suggest(name[:80], known)}")
    return int(found)


def _member_of(league: League, name: str) -> int:
    return int(league.db.value("SELECT id FROM members WHERE author = ?", id_of(league, name)))
