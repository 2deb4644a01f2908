"""Matches a roster with the league's members. A person is known by their ID or address, and else by name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from delve_games.errors import InputError
from delve_hub.league import authors
from delve_hub.league.folder import League
from delve_hub.league.roster import RosterRow, match_key


class Enrolled(NamedTuple):
    """What became of one row of a roster."""

    person: RosterRow
    author: str
    """Their name in public, which has a number if a namesake came first."""
    token: str | None
    """Their new token, or None if the league knew them already."""
    former_author: str | None
    """Their name in public until now, if the league knew them already."""
    by_name_alone: bool
    """Whether they were matched with a member by their name, with no ID or address to compare."""


class _Member(NamedTuple):
    id: int
    author: int
    author_name: str
    person: RosterRow


def enrol(league: League, people: Sequence[RosterRow]) -> list[Enrolled]:
    """Issues a token to each new person. The others keep their tokens, and their details are updated.

    Raises:
        InputError: with nothing changed, if it is not clear who someone is.
    """
    with league.db.transaction() as db:
        sql = (
            "SELECT members.id, author, authors.name, members.name, email, roster_id, team "
            "FROM members JOIN authors ON authors.id = author ORDER BY members.id"
        )
        members = [_Member(row[0], row[1], row[2], RosterRow(*row[3:])) for row in league.db.rows(sql)]
        identified = _by_id_or_address(people, members)
        known = identified | _by_name(people, members, identified)
        for at, member in known.items():  # First, so that a newcomer can have a name that is given up.
            if people[at].name != member.person.name:
                authors.rename(league, member.author, people[at].name)
        enrolled = []
        for at, person in enumerate(people):
            if old := known.get(at):
                number, token = old.id, None
                person = RosterRow(*(new or kept for new, kept in zip(person, old.person, strict=True)))
            else:
                token = authors.new_token(league, number := authors.add_member(league, person.name))
            db.execute(
                "UPDATE members SET name = ?, email = ?, roster_id = ?, team = ? WHERE id = ?",
                (person.name, person.email, person.id, person.team, number),
            )
            sql = "SELECT name FROM authors WHERE id = (SELECT author FROM members WHERE id = ?)"
            former = old.author_name if old else None
            by_name_alone = at in known and at not in identified
            enrolled.append(Enrolled(person, league.db.value(sql, number), token, former, by_name_alone))
        return enrolled


def _index(members: Sequence[_Member], field: str) -> dict[str, list[_Member]]:
    index = defaultdict(list)
    for member in members:
        if text := getattr(member.person, field):
            index[match_key(text)].append(member)
    return index


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and match_key(one) != match_key(other)


def _by_id_or_address(people: Sequence[RosterRow], members: Sequence[_Member]) -> dict[int, _Member]:
    """Returns the member that each row is, by its position. Of name, address and ID, one may have changed."""
    by_id, by_email = _index(members, "id"), _index(members, "email")
    found: dict[int, _Member] = {}
    rows: dict[_Member, RosterRow] = {}
    for at, person in enumerate(people):
        sharing = by_email.get(match_key(person.email), [])
        namesakes = [member for member in sharing if not _differ(member.person.name, person.name)]
        candidates = list(dict.fromkeys([*by_id.get(match_key(person.id), []), *(namesakes or sharing)]))
        if not candidates:
            continue
        member = found[at] = candidates[0]
        if len(candidates) > 1 or sum(map(_differ, person[:3], member.person[:3])) > 1:
            raise InputError(
                f"{_describe(person)} shares an ID or an address with "
                f"{' and '.join(_describe(other.person) for other in candidates)}, but differs in the rest. "
                "Correct the row, one detail at a time. If the IDs are only row numbers, give --column id="
            )
        if (other_row := rows.setdefault(member, person)) != person:
            raise InputError(
                f"{_describe(other_row)} and {_describe(person)} both match the author "
                f"{member.author_name!r}. Remove one, or correct its ID or address."
            )
    return found


def _by_name(
    people: Sequence[RosterRow], members: Sequence[_Member], identified: dict[int, _Member]
) -> dict[int, _Member]:
    """Matches each other row with a member of its name, unless an ID or an address tells them apart."""
    taken = set(identified.values())
    by_name = _index([member for member in members if member not in taken], "name")
    found: dict[int, _Member] = {}
    rows: dict[_Member, RosterRow] = {}
    for at, person in enumerate(people):
        candidates = [
            member
            for member in by_name.get(match_key(person.name), [])
            if not (_differ(member.person.id, person.id) or _differ(member.person.email, person.email))
        ]
        if at in identified or not candidates:
            continue
        if len(candidates) > 1:
            others = " or ".join(_describe(other.person) for other in candidates)
            raise InputError(f"{_describe(person)} could be {others}. Add the ID or address that says which.")
        member = found[at] = candidates[0]
        if (other_row := rows.setdefault(member, person)) != person:
            raise InputError(
                f"The author {member.author_name!r} could be {_describe(other_row)} or {_describe(person)}. "
                "First import a roster that lists only the right one, and then this one again."
            )
    return found


def _describe(person: RosterRow) -> str:
    details = ", ".join(filter(None, (person.email, person.id and f"ID {person.id}")))
    return f"{person.name!r} ({details})" if details else repr(person.name)
