"""Removes a person or a team for good. Their matches stay, without a name."""

from __future__ import annotations

import re
import shutil
from typing import NamedTuple

from delve_games.errors import DelveError
from delve_games.wording import count_of
from delve_hub.league import audit, authors, logs, members, standings
from delve_hub.league.audit import REMOVED
from delve_hub.league.folder import League
from delve_hub.league.members import Member, match_key
from delve_hub.league.versions import REMOVED as REMOVED_STATUS
from delve_runner.processes.installation import Installation


class _Removal(NamedTuple):
    """The people and the authors that one removal erases."""

    people: list[Member]
    authors: list[int]
    remaining_team: int | None
    """The team that a person leaves, if others are still in it."""


def _plan(league: League, name: str) -> _Removal:
    found = authors.find(league, name)
    author = found.author if isinstance(found, Member) else found.id
    everyone = members.listed(league, author)
    people = [found] if isinstance(found, Member) else everyone
    sql = "SELECT id FROM authors WHERE person = ?"
    own = [row[0] for member in people for row in league.db.rows(sql, member.id)]
    if len(people) < len(everyone):
        return _Removal(people, own, author)
    return _Removal(people, sorted({author, *own}), None)


def describe(league: League, name: str) -> str:
    """Says what `remove` would erase. Raises InputError if `name` is nobody."""
    plan = _plan(league, name)
    erased = [f"the name, address, ID and token of {member.describe()}" for member in plan.people]
    for author in plan.authors:
        uploads = count_of(
            league.db.value("SELECT count(*) FROM versions WHERE author = ?", author), "upload"
        )
        erased.append(f"the author {authors.name_of(league, author)}, with the code and logs of {uploads}")
    lines = ["This erases, for good:", *(f"  {line}" for line in erased)]
    if plan.remaining_team:
        team = authors.name_of(league, plan.remaining_team)
        lines.append(f"{team} stays, with its code and logs, since it has other members.")
    return "\n".join(lines)


def remove(league: League, name: str) -> str:
    """Erases an author with all its members, or one person, and returns what to tell the organiser.

    A team goes with its last member. Call it outside a transaction.
    """
    with league.db.transaction() as db:
        plan = _plan(league, name)
        for member in plan.people:
            _erase_person(league, member)
            audit.record(league, "remove", author=member.author, member=member.id)
        for author in plan.authors:
            _erase_author(league, author)
        if not plan.people:
            audit.record(league, "remove", author=plan.authors[0])
        db.execute("UPDATE season SET must_erase = must_erase + 1")
        standings.rate_all(league)
    said = ["Removed. Their matches stay, without a name." if plan.authors else "Removed."]
    if problem := finish(league):
        said.append(f"Traces are still on the disk. {problem} The server erases them as soon as it can.")
    said.append("Earlier backups, exports, invitations and the server's own log are not changed.")
    return " ".join(said)


def _erase_person(league: League, member: Member) -> None:
    with league.db.transaction() as db:
        sql = "SELECT author, former_author FROM audit WHERE member = ?"
        for team in {member.author, *(id_ for row in league.db.rows(sql, member.id) for id_ in row if id_)}:
            for name in {member.name, member.roster_name}:
                _erase_mentions(league, team, name)
                _erase_from_output(league, team, name)
        db.execute("UPDATE audit SET details = '' WHERE member = ?", [member.id])
        db.execute("UPDATE versions SET member = NULL WHERE member = ?", [member.id])
        db.execute("DELETE FROM members WHERE id = ?", [member.id])


def _erase_mentions(league: League, team: int, name: str) -> None:
    """Takes a person's name out of what a team of theirs is called, or was."""

    def mentions(text: str | None) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(match_key(name))}(?!\w)", match_key(text or "")))

    if mentions(authors.name_of(league, team)):
        authors.rename(league, team, f"Team {team}")
    if mentions(league.db.value("SELECT roster_key FROM authors WHERE id = ?", team)):
        _erase_roster_name(league, team)
    for entry, details in league.db.rows("SELECT id, details FROM audit WHERE author = ?", team):
        if mentions(details):
            league.db.write("UPDATE audit SET details = '' WHERE id = ?", entry)


def _erase_from_output(league: League, team: int, name: str) -> None:
    """Takes a person's name out of a team's trial reports and logs, which name each bot with its author."""
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    for version, report in league.db.rows("SELECT id, report FROM versions WHERE author = ?", team):
        league.db.write("UPDATE versions SET report = ? WHERE id = ?", pattern.sub(REMOVED, report), version)
        log = pattern.sub(REMOVED, logs.log_of(league, version))
        league.db.write("UPDATE logs SET text = ? WHERE version = ?", log.encode(), version)
        sql = "SELECT rowid, problem FROM mark_matches WHERE version = ? AND problem NOTNULL"
        for row, problem in league.db.rows(sql, version):
            sql = "UPDATE mark_matches SET problem = ? WHERE rowid = ?"
            league.db.write(sql, pattern.sub(REMOVED, problem), row)


def _erase_roster_name(league: League, team: int) -> None:
    """Erases what rosters called a team, also from the rows of those who have moved out of it."""
    roster_key = league.db.value("SELECT roster_key FROM authors WHERE id = ?", team)
    for member in members.listed(league):
        if match_key(member.roster_team) == roster_key:
            league.db.write("UPDATE members SET roster_team = '' WHERE id = ?", member.id)
    league.db.write("UPDATE authors SET roster_key = NULL WHERE id = ?", team)


def _erase_author(league: League, author: int) -> None:
    its_versions = "version IN (SELECT id FROM versions WHERE author = ?)"
    with league.db.transaction() as db:
        for table in ("uploads", "builds", "logs"):
            db.execute(f"DELETE FROM {table} WHERE {its_versions}", [author])
        db.execute(f"UPDATE mark_matches SET problem = NULL WHERE {its_versions}", [author])
        db.execute(
            "UPDATE versions SET status = ?, bot = 'bot', bot_key = NULL, digest = '', code_digest = NULL, "
            """manifest = '{"run": "-"}', report = '', upload_crc = NULL, build_crc = NULL, """
            "resumes_as = NULL WHERE author = ?",
            (REMOVED_STATUS, author),
        )
        db.execute("UPDATE audit SET details = '' WHERE author = ?", [author])
        _erase_roster_name(league, author)
        sql = "UPDATE authors SET name = ?, name_key = NULL, person = NULL, extension = NULL, is_removed = 1"
        db.execute(f"{sql} WHERE id = ?", (REMOVED, author))


def finish(league: League) -> str | None:
    """Erases what removals left in the database's free space, and in the cache.

    Returns what prevents that, if anything. A server calls it too, in case a removal was cut short.
    """
    if not (removals := league.db.value("SELECT must_erase FROM season")):
        return None
    if shutil.disk_usage(league.folder).free < 2 * league.db.path.stat().st_size:
        return f"The disk needs room for twice the size of {league.db.path.name}."
    try:
        (league.folder / "report.html").unlink(missing_ok=True)  # `delve report` puts the teams' names there.
        Installation(claims_core=False).close()  # This deletes the copies of bots that a killed server left.
        if not league.db.erase_deleted():
            return "Another program, such as a backup, is reading the league."
    except (DelveError, OSError) as error:
        return str(error)
    league.db.write("UPDATE season SET must_erase = 0 WHERE must_erase = ?", removals)
    return None
