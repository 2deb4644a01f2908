"""The events of a term. Each is safe while a server runs, is audited, and returns what to tell the organiser.

Each raises InputError, or one of the server's refusals, with nothing changed.
"""

from __future__ import annotations

import datetime

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError, suggest
from delve_games.settings import check_name, name_key
from delve_hub.league import allowance, audit, authors, members, standings, teams, versions
from delve_hub.league.folder import League
from delve_hub.league.members import Member
from delve_hub.league.versions import ACTIVE, PENDING, REPLACED, RETIRED, VOIDED, Version
from delve_runner.packaging.uploads import read_upload
from delve_server.refusals import NotFoundError

_AFTER_FINALS = "The finals have begun, so a new bot counts for the marks, and not for the final standings."


def extend(league: League, author: str, until: datetime.datetime | None) -> str:
    """Gives one author a deadline of their own, or with None takes it away."""
    with league.db.transaction() as db:
        number = authors.id_of(league, author)
        name = authors.name_of(league, number)
        if until is None:
            sql = "UPDATE authors SET extension = NULL WHERE id = ? AND extension NOTNULL"
            if not db.execute(sql, [number]).rowcount:
                raise InputError(f"{name} has no extension.")
            audit.record(league, "extend", "withdrawn", author=number)
            return f"{name} has the league's deadline again."
        _check_extension(league, until)
        db.execute("UPDATE authors SET extension = ? WHERE id = ?", (until.timestamp(), number))
        audit.record(league, "extend", f"until {_shown(until)}", author=number)
        if league.season != pb.SEASON_OPEN or league.finals_are_due:
            effect = _AFTER_FINALS
        elif league.rules.deadline:
            effect = "The finals wait until then, unless you close the season first."
        else:
            effect = "The league has no deadline, so this matters only if you close the season before then."
        return f"{name} may upload until {_shown(until)}. {effect}"


def _check_extension(league: League, until: datetime.datetime) -> None:
    if until <= datetime.datetime.now(datetime.UTC):
        raise InputError(f"{_shown(until)} has passed. Give a time in the future.")
    if (deadline := league.rules.deadline) and until <= deadline and league.takes_uploads:
        raise InputError(f"The league's own deadline is {_shown(deadline)}. Give a later time than that.")


def _shown(time: datetime.datetime) -> str:
    return time.astimezone().isoformat(" ", "seconds")


def rename(league: League, old: str, new: str) -> str:
    """Renames a team, or a person. Tokens, bots and ratings stay."""
    new = check_name(new.strip())
    with league.db.transaction() as db:
        found = authors.find(league, old)
        person: Member | None
        if isinstance(found, Member):
            person, author = found, found.author
        else:
            person, author = (
                None if found.is_team else next(iter(members.listed(league, found.id)), None),
                found.id,
            )
        if person and person.is_in_team:
            former = person.name
        else:
            former = authors.name_of(league, author)
            members.check_public(league, new)
            sql = "SELECT name FROM authors WHERE name_key = ? AND id != ?"
            if taken := league.db.value(sql, name_key(new), author):
                raise InputError(f"There is already an author {taken!r}. Choose another name.")
            authors.rename(league, author, new)
        # Someone who enters alone keeps the roster's name in private, and only their public name changes.
        if person and (person.is_in_team or not (person.roster_id or person.email)):
            db.execute("UPDATE members SET name = ? WHERE id = ?", (new, person.id))
        audit.record(league, "rename", f"from {former} to {new}", author=author, member=person and person.id)
        return f"{former} is now called {new}."


def move(league: League, person: str, team: str, *, new: bool = False) -> str:
    """Moves a person to a team, or with "" to an author of their own. With `new`, it makes the team."""
    with league.db.transaction():
        member, team = members.find(league, person), team.strip()
        if not team:
            author = teams.own_author(league, member)
        elif found := authors.named(league, team):
            if new:
                raise InputError(
                    f"There is already an author {found.name!r}. Choose another name, or join it."
                )
            author = found.id
        elif new:
            members.check_public(league, check_name(team))
            author = authors.add_author(league, team)
        else:
            known = (each.name for each in authors.listed(league))
            raise InputError(f"There is no team {team[:80]!r}. {suggest(team[:80], known)} --new makes one.")
        if author == member.author:
            raise InputError(f"{member.name} already enters as {member.author_name}.")
        return " ".join([*teams.move(league, member, author), *teams.retire_if_empty(league, member.author)])


def void(league: League, author: str, bot: str, number: int) -> str:
    """Voids an upload. If it was in play, the version before it goes back into play.

    `author` is the name that the standings show. Its matches still count for its opponents.
    """
    with league.db.transaction():
        listed = versions.of_bot(league, author.strip(), bot.strip(), most=-1)
        if listed[0].is_baseline:
            raise InputError(f"{listed[0].bot} is a baseline. Replace it, or retire it.")
        if not (version := next((each for each in listed if each.number == number), None)):
            raise NotFoundError(f"{listed[0].bot} has no version {number}. Its latest is {listed[0].number}.")
        if (status := _stored_status(league, version)) == VOIDED:
            raise InputError(f"{version.label} is void already.")
        was_finalist = league.season != pb.SEASON_OPEN and version in versions.in_play(league, league.finals)
        versions.set_status(league, version, VOIDED)
        said = [f"{version.label} is void."]
        if status == ACTIVE:
            said.append(_restore(league, [each for each in listed if each.id < version.id]))
        if was_finalist:
            said.append("It leaves the final standings, and no other version takes its place there.")
        audit.record(league, "void", author=version.author, version=version.id)
        standings.rate_all(league)
    return " ".join(said)


def _stored_status(league: League, version: Version) -> int:
    """Returns a version's own status, which `Version.status` hides while its author is disqualified."""
    return int(league.db.value("SELECT status FROM versions WHERE id = ?", version.id))


def _restore(league: League, earlier: list[Version]) -> str:
    """Puts the latest replaced or retired version back into play. `earlier` is newest first."""
    if not (version := next((v for v in earlier if _stored_status(league, v) in (REPLACED, RETIRED)), None)):
        return "There is no earlier version to restore, so that bot is out of play."
    if not (version.is_remote or versions.upload_of(league, version)):
        return f"The upload of {version.label} has been pruned, so that bot is out of play."
    is_retired = _stored_status(league, version) == RETIRED  # Perhaps before its trial had ended.
    if (is_retired and not version.is_remote) or (
        version.manifest.build and not versions.build_of(league, version)
    ):
        versions.set_status(league, version, PENDING)
        return f"{version.label} goes back into play once it has passed another trial."
    versions.set_status(league, version, ACTIVE)
    return f"{version.label} is back in play."


def submit_for(league: League, author: str, bot: str, archive: bytes) -> str:
    """Stores an upload on an author's behalf, whatever the deadline. It uses none of their allowance.

    With no `bot`, it replaces the author's bot if they may have only one, and else has its bot.toml's name.
    """
    allowance.check_size(league, len(archive))
    snapshot, manifest = read_upload(archive)
    with league.db.transaction():
        number = authors.id_of(league, author)
        if league.db.value("SELECT is_disqualified FROM authors WHERE id = ?", number):
            raise InputError(f"{authors.name_of(league, number)} is disqualified. Undo that first.")
        playing = versions.select(league, "author = ? AND status IN (?, ?)", number, PENDING, ACTIVE)
        if not bot and playing and league.rules.bots_per_author == 1:
            bot = playing[0].bot
        version = versions.add(league, number, bot or manifest.name or "bot", manifest, snapshot)
        audit.record(league, "submit", author=number, version=version.id)
        said = f"Stored as {version.label}, with the digest {version.digest}. It awaits its trial."
        return said if league.season == pb.SEASON_OPEN else f"{said} {_AFTER_FINALS}"
