"""Chooses who plays next: the bot whose rating a second of play would tell us most about, and its rivals."""

from __future__ import annotations

import itertools
import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from delve_hub.league import versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.versions import GREEDY
from delve_tournament.schedule import Group

LADDER_JOB_SECONDS, LADDER_JOB_MATCHES, LADDER_JOB_BOTS = 8.0, 300, 4
"""The limits of a job in the open season. It is short, so that no new bot waits."""
FIRST_MATCHES = 20
ANCHOR_SHARE = 1 / 3
"""The share of jobs that greedy plays in, since its error is part of every bot's interval."""
MAX_ERROR = 1000.0
"""An error is capped at this over the root of the bot's matches, since a perfect score's never shrinks."""
NEAR_ELO = 200.0
DEFAULT_SECONDS, MIN_SECONDS = 0.05, 0.01
"""The time that a bot is assumed to take in a match before it has been timed, and the least ever assumed."""


@dataclass(frozen=True)
class Contender:
    """A version that is in play on a ladder, with its rating and its time for one match."""

    version: int
    author: int | None
    matches: int = 0
    seconds: float = DEFAULT_SECONDS
    elo: float | None = None
    error: float = math.inf
    is_remote: bool = False

    @property
    def urgency(self) -> float:
        """The variance that a second of its play would take off its rating."""
        if not self.matches:
            return math.inf
        return min(self.error**2, MAX_ERROR**2 / self.matches) / self.matches / self.seconds


class Pairings(NamedTuple):
    """Groups of versions, each of which plays `repeats` times in each rotation of its seats."""

    groups: list[Group]
    repeats: int

    @property
    def members(self) -> list[int]:
        return sorted({version for group in self.groups for version in group})

    @property
    def matches(self) -> int:
        return self.repeats * sum(map(len, self.groups))

    @property
    def matches_of_each(self) -> Counter[int]:
        """The matches that each version plays. One that has several seats in a match counts for each."""
        seats = Counter(version for group in self.groups for version in group * len(group))
        return Counter({version: count * self.repeats for version, count in seats.items()})

    def after(self, played: int) -> Pairings:
        """Returns what is left once this many matches have been played, which is in whole repeats."""
        return Pairings(self.groups, self.repeats - played // sum(map(len, self.groups)))


def contenders(
    league: League, ladder: Ladder, booked: Mapping[int, int] | None = None, *, finals: int = 0
) -> list[Contender]:
    """Returns the versions in play, or those of the finals with this number, greedy first.

    Their figures are those of the open season. `booked` counts each one's matches in running jobs.
    """
    sql = (
        "SELECT version, records.matches, seconds / timed AS pace, elo, error, ratings.matches AS rated "
        "FROM records LEFT JOIN ratings USING (ladder, finals, version) WHERE ladder = ? AND finals = 0"
    )
    records = {row["version"]: row for row in league.db.rows(sql, ladder.id)}
    found = []
    for version in versions.in_play(league, finals):
        row = dict(records.get(version.id, {}))
        matches = row.get("matches", 0) + (booked or {}).get(version.id, 0)
        error = math.inf if row.get("elo") is None else row["error"] * math.sqrt(row["rated"] / matches)
        pace = max(row.get("pace", DEFAULT_SECONDS), MIN_SECONDS)
        if version.plays(ladder):
            found.append(
                Contender(version.id, version.author, matches, pace, row.get("elo"), error, version.is_remote)
            )
    return found


def choose_rivals(
    focus: Contender, field: Sequence[Contender], seats: int, size: int, rng: random.Random
) -> list[Contender]:
    """Returns from `seats` to `size` bots, `focus` first. Greedy takes any seat that nobody else may."""
    greedy = next(contender for contender in field if contender.version == GREEDY)
    chosen = [focus, greedy] if focus.elo is None or rng.random() < ANCHOR_SHARE else [focus]
    while len(chosen) < size and (
        others := [c for c in field if not (c.is_remote or c in chosen) and _may_meet(c, chosen, seats)]
    ):
        chosen += rng.choices(others, [_weight(other, focus) for other in others])
    return chosen + [greedy] * (seats - len(chosen))


def _may_meet(newcomer: Contender, chosen: Sequence[Contender], seats: int) -> bool:
    """With three seats or more, an author's bots never meet, since one could help another."""
    return seats == 2 or all(other.author != newcomer.author for other in chosen)


def _weight(other: Contender, focus: Contender) -> float:
    """Returns a rival's weight, which is greater if it is near in rating, has played little, or is quick."""
    gap = 0.0 if other.elo is None or focus.elo is None else other.elo - focus.elo
    return 1 / (1 + (gap / NEAR_ELO) ** 2) / math.sqrt((other.matches + FIRST_MATCHES) * other.seconds)


def draw_pairings(focus: Contender, field: Sequence[Contender], seats: int, rng: random.Random) -> Pairings:
    members = choose_rivals(focus, field, seats, max(seats, LADDER_JOB_BOTS), rng)
    groups = list(itertools.combinations(members, seats))
    if sum(map(round_seconds, groups)) > LADDER_JOB_SECONDS:
        groups = groups[:1]
    in_time = LADDER_JOB_SECONDS // sum(map(round_seconds, groups))
    repeats = min(in_time, LADDER_JOB_MATCHES // (seats * len(groups)))
    return Pairings([tuple(member.version for member in group) for group in groups], max(int(repeats), 1))


def round_seconds(group: Sequence[Contender]) -> float:
    """Returns the time that a group should take to play once in each rotation."""
    return len(group) * sum(member.seconds for member in group)
