"""Chooses who plays next: the bot whose rating a second of play would tell us most about, and its rivals."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from delve_hub.league import versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.versions import ACTIVE, GREEDY
from delve_tournament.schedule import Group

HEAT_SECONDS, HEAT_MATCHES, HEAT_BOTS = 8.0, 300, 4
"""A heat is a few bots, started once for many matches. It is short, so that no newcomer waits long."""
FIRST_MATCHES = 20
ANCHOR_SHARE = 1 / 3
"""Of the heats, that greedy plays in. Its error is in everyone's interval."""
WIDEST_ERROR = 1000.0
"""Over the root of a bot's matches: three times the usual. A perfect score's error never shrinks."""
NEAR_ELO = 200.0
USUAL_SECONDS, LEAST_SECONDS = 0.05, 0.01
"""What a bot is taken to cost in a match, before it has been timed, and at the least."""


@dataclass(frozen=True)
class Contender:
    version: int
    author: int | None
    matches: int = 0
    seconds: float = USUAL_SECONDS
    elo: float | None = None
    error: float = math.inf
    is_remote: bool = False

    @property
    def urgency(self) -> float:
        """The variance that a second of its play would take off its rating."""
        if not self.matches:
            return math.inf
        return min(self.error**2, WIDEST_ERROR**2 / self.matches) / self.matches / self.seconds


class Pairings(NamedTuple):
    """Each group plays so many times in each rotation of its seats."""

    groups: list[Group]
    repeats: int

    @property
    def members(self) -> list[int]:
        return sorted({version for group in self.groups for version in group})


def contenders(league: League, ladder: Ladder, booked: Mapping[int, int] | None = None) -> list[Contender]:
    """Returns the versions in play, greedy first. `booked` is the matches that each has in hand."""
    sql = (
        "SELECT version, records.matches, seconds / timed AS pace, elo, error, ratings.matches AS rated "
        "FROM records LEFT JOIN ratings USING (ladder, finals, version) WHERE ladder = ? AND finals = 0"
    )
    records = {row["version"]: row for row in league.db.rows(sql, ladder.id)}
    found = []
    for version in versions.with_status(league, ACTIVE):
        row = dict(records.get(version.id, {}))
        matches = row.get("matches", 0) + (booked or {}).get(version.id, 0)
        error = math.inf if row.get("elo") is None else row["error"] * math.sqrt(row["rated"] / matches)
        pace = max(row.get("pace", USUAL_SECONDS), LEAST_SECONDS)
        if version.plays(ladder):
            found.append(
                Contender(version.id, version.author, matches, pace, row.get("elo"), error, version.is_remote)
            )
    return found


def choose_rivals(
    focus: Contender, field: Sequence[Contender], seats: int, size: int, dice: random.Random
) -> list[Contender]:
    """Returns from `seats` to `size` bots, `focus` first. Greedy takes any seat that nobody else may."""
    greedy = next(contender for contender in field if contender.version == GREEDY)
    chosen = [focus, greedy] if focus.elo is None or dice.random() < ANCHOR_SHARE else [focus]
    while len(chosen) < size and (
        others := [c for c in field if not (c.is_remote or c in chosen) and may_sit(c, chosen, seats)]
    ):
        chosen += dice.choices(others, [_interest(other, focus) for other in others])
    return chosen + [greedy] * (seats - len(chosen))


def may_sit(newcomer: Contender, table: Sequence[Contender], seats: int) -> bool:
    """With three seats or more, one of an author's bots could help another."""
    return seats == 2 or all(other.author != newcomer.author for other in table)


def _interest(other: Contender, focus: Contender) -> float:
    """Matches tell most between equals, and about bots that have played few."""
    gap = 0.0 if other.elo is None or focus.elo is None else other.elo - focus.elo
    return 1 / (1 + (gap / NEAR_ELO) ** 2) / math.sqrt((other.matches + FIRST_MATCHES) * other.seconds)


def draw_heat(focus: Contender, field: Sequence[Contender], seats: int, dice: random.Random) -> Pairings:
    members = choose_rivals(focus, field, seats, max(seats, HEAT_BOTS), dice)
    groups = list(itertools.combinations(members, seats))
    if not focus.matches or sum(map(round_seconds, groups)) > HEAT_SECONDS:
        groups = groups[:1]
    most = HEAT_MATCHES if focus.matches else FIRST_MATCHES
    repeats = min(HEAT_SECONDS // sum(map(round_seconds, groups)), most // (seats * len(groups)))
    return Pairings([tuple(member.version for member in group) for group in groups], max(int(repeats), 1))


def round_seconds(group: Sequence[Contender]) -> float:
    """Returns the time that a group should take to play once in each rotation."""
    return len(group) * sum(member.seconds for member in group)
