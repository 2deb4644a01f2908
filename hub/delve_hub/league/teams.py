"""Moves people between authors. Bots stay with the author that owns them."""

from __future__ import annotations

import time

from delve_arena.v1 import league_pb2 as pb
from delve_games.wording import join_words
from delve_hub.league import audit, authors, members, versions
from delve_hub.league.folder import League
from delve_hub.league.members import Member


def move(league: League, member: Member, author: int) -> list[str]:
    """Makes a person a member of this author. Their token works as before. Returns sentences to show."""
    with league.db.transaction() as db:
        db.execute("UPDATE members SET author = ? WHERE id = ?", (author, member.id))
        db.execute("UPDATE authors SET person = NULL WHERE id = ? AND person != ?", (author, member.id))
        audit.record(league, "move", author=author, member=member.id, former_author=member.author)
        moved = members.by_id(league, member.id)
        if not moved.is_in_team:
            change = f"leaves {member.author_name}, and enters alone as {moved.author_name}"
        elif member.is_in_team:
            change = f"moves from {member.author_name} to {moved.author_name}"
        else:
            change = f"joins {moved.author_name}"
        return [f"{member.describe()} {change}.", *resume(league, author)]


def retire_if_empty(league: League, author: int) -> list[str]:
    """Retires the bots of an author that has no member left, unless the finals have begun.

    Returns sentences to show.
    """
    if members.listed(league, author):
        return []
    name, said = authors.name_of(league, author), []
    if league.season == pb.SEASON_OPEN and (playing := _playing(league, author)):
        sql = "UPDATE versions SET resumes_as = status, status = ? WHERE id = ?"
        for version in playing:
            league.db.write(sql, versions.RETIRED, version.id)
        labels = join_words([version.label for version in playing])
        said.append(f"{name} has nobody left, which retires {labels} until someone moves to it.")
    if league.db.value("SELECT extension > ? FROM authors WHERE id = ?", time.time(), author):
        said.append(f"The extension stays with {name}, and does nothing while that has nobody.")
    return said


def resume(league: League, author: int) -> list[str]:
    """Undoes `retire_if_empty` for an author that has a member again. Returns sentences to show."""
    with league.db.transaction() as db:
        if not _playing(league, author):  # Otherwise the organiser has uploaded a newer one meanwhile.
            db.execute(
                "UPDATE versions SET status = resumes_as WHERE author = ? AND resumes_as NOTNULL", [author]
            )
        condition = "id IN (SELECT id FROM versions WHERE author = ? AND resumes_as = status)"
        resumed = versions.select(league, condition, author)
        db.execute("UPDATE versions SET resumes_as = NULL WHERE author = ?", [author])
    return [f"{version.label} is no longer retired." for version in resumed]


def _playing(league: League, author: int) -> list[versions.Version]:
    return versions.select(
        league, "author = ? AND status IN (?, ?)", author, versions.PENDING, versions.ACTIVE
    )


def own_author(league: League, member: Member) -> int:
    """Returns the author that is, or once was, this person's alone. It adds one if there is none."""
    with league.db.transaction() as db:
        if not (author := league.db.value("SELECT id FROM authors WHERE person = ?", member.id)):
            author = authors.add_author(league, members.public_name(member.name, member.roster_id))
            db.execute("UPDATE authors SET person = ? WHERE id = ?", (member.id, author))
        return int(author)
