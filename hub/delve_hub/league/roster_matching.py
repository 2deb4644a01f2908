"""Matches a roster with the league's members. A person is known by their ID or address, and else by name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from delve_games.errors import InputError
from delve_hub.league.members import Member, match_key
from delve_hub.league.roster import RosterRow


def match_rows(people: Sequence[RosterRow], members: Sequence[Member]) -> tuple[dict[int, Member], set[int]]:
    """Returns the member that each known row is, by its position, and the rows that only a name matched.

    Raises:
        InputError: if it is not clear who someone is.
    """
    identified = _by_id_or_address(people, members)
    by_name = _by_name(people, members, identified)
    return identified | by_name, set(by_name)


def row_of(member: Member) -> RosterRow:
    return RosterRow(member.roster_name, member.email, member.roster_id, member.roster_team)


def _index(members: Sequence[Member], field: str) -> dict[str, list[Member]]:
    index = defaultdict(list)
    for member in members:
        if text := getattr(member, field):
            index[match_key(text)].append(member)
    return index


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and match_key(one) != match_key(other)


def _by_id_or_address(people: Sequence[RosterRow], members: Sequence[Member]) -> dict[int, Member]:
    """Returns the member that each row is, by its position. Of name, address and ID, one may have changed."""
    by_id, by_email = _index(members, "person_id"), _index(members, "email")
    found: dict[int, Member] = {}
    rows: dict[Member, RosterRow] = {}
    for at, person in enumerate(people):
        sharing = by_email.get(match_key(person.email), [])
        namesakes = [member for member in sharing if not _differ(member.name, person.name)]
        candidates = list(dict.fromkeys([*by_id.get(match_key(person.id), []), *(namesakes or sharing)]))
        if not candidates:
            continue
        member = found[at] = candidates[0]
        if len(candidates) > 1 or sum(map(_differ, person[:3], row_of(member)[:3])) > 1:
            raise InputError(
                f"{_describe(person)} shares an ID or an address with "
                f"{' and '.join(_describe(row_of(other)) for other in candidates)}, but differs in the rest. "
                "Correct the row, one detail at a time. If the IDs are only row numbers, give --column id="
            )
        if (other_row := rows.setdefault(member, person)) != person:
            raise InputError(
                f"{_describe(other_row)} and {_describe(person)} both match the author "
                f"{member.author_name!r}. Remove one, or correct its ID or address."
            )
    return found


def _by_name(
    people: Sequence[RosterRow], members: Sequence[Member], identified: dict[int, Member]
) -> dict[int, Member]:
    """Matches each other row with a member of its name, unless an ID or an address tells them apart."""
    taken = set(identified.values())
    free = [member for member in members if member not in taken]
    by_name = _index(free, "name") | _index(free, "roster_name")  # The organiser may have renamed someone.
    found: dict[int, Member] = {}
    rows: dict[Member, RosterRow] = {}
    for at, person in enumerate(people):
        candidates = [
            member
            for member in by_name.get(match_key(person.name), [])
            if not (_differ(member.roster_id, person.id) or _differ(member.email, person.email))
        ]
        if at in identified or not candidates:
            continue
        if len(candidates) > 1:
            others = " or ".join(_describe(row_of(other)) for other in candidates)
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
