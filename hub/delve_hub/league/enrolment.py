"""Brings a league's people and teams into line with a roster.

Only what differs from the last roster is applied. So a move or a rename by the organiser outlasts an import.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from delve_games.errors import InputError
from delve_hub.league import audit, authors, members, teams, versions
from delve_hub.league.folder import League
from delve_hub.league.members import Member, match_key
from delve_hub.league.roster import RosterRow
from delve_hub.league.roster_matching import match_rows, row_of

_DETAILS = ("name", "address", "ID")


class Enrolled(NamedTuple):
    """What became of one row of a roster."""

    member: Member
    token: str | None
    """Their new token, or None if the league knew them already."""
    by_name_alone: bool
    """Whether they were matched with a member by their name, with no ID or address to compare."""


class Enrolment(NamedTuple):
    """What importing a roster did, or would do."""

    people: list[Enrolled]
    changes: list[str]
    """A sentence for each change to a person or a team that the league knew already."""
    absent: list[Member]
    """The members who are not on the roster. They stay as they are."""


def preview(league: League, people: Sequence[RosterRow]) -> Enrolment:
    """Returns what `enrol` would do, and changes nothing. The tokens in it do not work."""
    with league.db.transaction() as db:
        db.execute("SAVEPOINT preview")
        enrolment = enrol(league, people)
        db.execute("ROLLBACK TO preview")
    return enrolment


def enrol(league: League, people: Sequence[RosterRow]) -> Enrolment:
    """Issues a token to each new person. The others keep their tokens, and their details are updated.

    An empty cell changes nothing.

    Raises:
        InputError: with nothing changed, if it is not clear who someone is, or a team's name is private.
    """
    with league.db.transaction():
        before = members.listed(league)
        known, by_name_alone = match_rows(people, before)
        _check_teams(people, before)
        # This comes first, so that a newcomer can have a name that is given up.
        changes = [line for at, member in known.items() for line in _update(league, member, people[at])]
        joining: defaultdict[str, list[int]] = defaultdict(list)
        for at, person in enumerate(people):
            if person.team and (
                at not in known or match_key(known[at].roster_team) != match_key(person.team)
            ):
                joining[match_key(person.team)].append(at)
        team_of: dict[int, int] = {}
        listed = {match_key(person.team) for person in people}
        for rows in joining.values():
            movers = [known[at] for at in rows if at in known]
            team, said = _find_or_make_team(league, people[rows[0]].team, movers, listed)
            team_of |= dict.fromkeys(rows, team)
            changes += said
        numbers = {at: member.id for at, member in known.items()}
        tokens: dict[int, str] = {}
        for at, person in enumerate(people):
            if at not in known:
                numbers[at] = _add(league, person, team_of.get(at))
                tokens[at] = authors.new_token(league, numbers[at])
                changes += teams.resume(league, team_of[at]) if at in team_of else []
            elif at in team_of and team_of[at] != known[at].author:
                changes += teams.move(league, members.by_id(league, numbers[at]), team_of[at])
        for author in sorted({known[at].author for at in team_of if at in known}):
            changes += teams.retire_if_empty(league, author)
        enrolled = [
            Enrolled(members.by_id(league, numbers[at]), tokens.get(at), at in by_name_alone)
            for at in range(len(people))
        ]
        present = set(numbers.values())
        return Enrolment(enrolled, changes, [member for member in before if member.id not in present])


def _check_teams(people: Sequence[RosterRow], known: Sequence[Member]) -> None:
    ids = {match_key(person.id) for person in (*people, *map(row_of, known))}
    if team := next((person.team for person in people if members.reveals(person.team, ids)), None):
        raise InputError(
            f"The team {team!r} has an address or an ID in its name, which is public. Rename the team."
        )


def _store(league: League, member: int, person: RosterRow) -> None:
    sql = "UPDATE members SET roster_name = ?, email = ?, roster_id = ?, roster_team = ? WHERE id = ?"
    league.db.write(sql, *person, member)


def _add(league: League, person: RosterRow, team: int | None) -> int:
    _store(league, member := authors.add_member(league, person.name, team, person.id), person)
    audit.record(league, "enrol", author=members.by_id(league, member).author, member=member)
    return member


def _update(league: League, member: Member, person: RosterRow) -> list[str]:
    old = row_of(member)
    if person.id == member.person_id:  # It may be the ID that the league gave, as in a file of invitations.
        person = person._replace(id=old.id)
    new = RosterRow(*(given or kept for given, kept in zip(person, old, strict=True)))
    _store(league, member.id, new)
    changed = [
        f"the {detail} changes from {was} to {now}" if was else f"the {detail} is {now}"
        for detail, was, now in zip(_DETAILS, old, new, strict=False)
        if was != now
    ]
    if not changed:
        return []
    if new.name != old.name:
        league.db.write("UPDATE members SET name = ? WHERE id = ?", new.name, member.id)
        if not member.is_in_team and _has_rosters_name_in_public(member):
            authors.rename(league, member.author, members.public_name(new.name, new.id))
            changed.append(f"the standings show {authors.name_of(league, member.author)}")
    audit.record(league, "update", "; ".join(changed), author=member.author, member=member.id)
    return [f"{member.describe()}: {'; '.join(changed)}."]


def _has_rosters_name_in_public(member: Member) -> bool:
    """It is false once the organiser has chosen another name for them, such as a pseudonym."""
    shown = {member.author_name, re.sub(r" \(\d+\)$", "", member.author_name)}
    return not shown.isdisjoint(
        [member.roster_name, members.public_name(member.roster_name, member.roster_id)]
    )


def _find_or_make_team(
    league: League, name: str, movers: Sequence[Member], listed: set[str]
) -> tuple[int, list[str]]:
    """Returns the team that a roster means by this name, and a sentence if an author was renamed to be it.

    `movers` are the known people who join it, and `listed` has the keys of all the roster's teams.
    """
    said: list[str] = []
    team = league.db.value("SELECT id FROM authors WHERE roster_key = ?", match_key(name))
    if not (team := team or _team_named(league, name, movers)):
        if whole := _author_that_moves_whole(league, movers, listed):
            team, former = whole.author, authors.name_of(league, whole.author)
            authors.rename(league, team, name)
            member, now = None if whole.is_in_team else whole.id, authors.name_of(league, team)
            audit.record(league, "rename", f"from {former} to {now}", author=team, member=member)
            said.append(f"{former} is now called {now}, and keeps its bots.")
        else:
            team = authors.add_author(league, name)
    league.db.write("UPDATE authors SET roster_key = ?, person = NULL WHERE id = ?", match_key(name), team)
    return team, said


def _team_named(league: League, name: str, movers: Sequence[Member]) -> int | None:
    """Returns the author of this name, unless it is a person of some roster who is not joining the team."""
    if not (author := authors.named(league, name)):
        return None
    staying = {m.id for m in members.listed(league, author.id) if m.email or m.roster_id}
    return author.id if author.is_team or staying <= {member.id for member in movers} else None


def _author_that_moves_whole(league: League, movers: Sequence[Member], listed: set[str]) -> Member | None:
    """Returns a member of the author that a new team takes over: all its members join the team.

    That is a team, or a person with a bot in play. One with a bot in play comes first.
    """
    moving = {member.id for member in movers}
    candidates: list[tuple[bool, Member]] = []
    for member in movers:
        playing = bool(versions.select(league, "author = ? AND status = ?", member.author, versions.ACTIVE))
        is_whole = all(other.id in moving for other in members.listed(league, member.author))
        is_wanted = league.db.value("SELECT roster_key FROM authors WHERE id = ?", member.author) in listed
        if is_whole and not is_wanted and (playing or member.is_in_team):
            candidates.append((not playing, member))
    return min(candidates)[1] if candidates else None
