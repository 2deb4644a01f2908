"""Plans one ladder's finals: a round robin, or a balanced sample of one, cut into jobs for the workers.

Every bot plays the least number of matches, however long that takes. That number is then doubled for each bot
as often as its own pace fits in an equal share of the finals' time. So no bot's pace changes how many matches
another bot plays.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from delve_hub.league.pairing import Contender, Pairings, round_seconds
from delve_hub.league.versions import GREEDY
from delve_tournament.schedule import Schedule

PLANNED_JOB_BOTS, PLANNED_JOB_SECONDS = 8, 60.0
"""The limits of a job of the finals or the marks. It is short, so that a restart loses little."""
START_SECONDS, BOT_START_SECONDS = 2.0, 0.6
"""About what it takes to open a job's match runner, and to start each of its bots."""
MAX_FINALS_MATCHES, MAX_GROUPS = 10_000, 5000
"""Spare time gives a bot at most this many matches, and a ladder has at most this many different groups."""
GROUP_ROUNDS = 4
"""A large field is sampled so that each group plays about this many rounds, since starting bots is slow."""

Matchup = tuple[Contender, ...]
"""The bots that meet in one match."""


class PlannedJob(NamedTuple):
    """The matches of one job, with the time that they should take."""

    pairings: Pairings
    seconds: float


def plan_finals(field: Sequence[Contender], seats: int, least: int, seconds: float) -> list[PlannedJob]:
    """Returns jobs in which every bot plays `least` matches, and quick ones more within `seconds` of work.

    `field` includes greedy, which plays for as long as any other bot does.
    """
    rivals = [bot for bot in field if bot.version != GREEDY]
    if not rivals:
        return []
    starting = sum(map(_start_seconds, _sharing_bots(_matchups(field, seats, least, 0))))
    share = (seconds - starting) / len(field)
    quota = {bot.version: _affordable(bot, least, share) for bot in rivals}
    jobs: list[PlannedJob] = []
    for number, (done, wanted) in enumerate(itertools.pairwise([0, *sorted(set(quota.values()))])):
        playing = [bot for bot in field if quota.get(bot.version, wanted) >= wanted]
        jobs += _jobs(_matchups(playing, seats, wanted - done, number), wanted - done)
    return jobs


def _affordable(bot: Contender, least: int, seconds: float) -> int:
    matches = least
    while 2 * matches <= min(seconds / bot.seconds, MAX_FINALS_MATCHES):
        matches *= 2
    return matches


def _matchups(field: Sequence[Contender], seats: int, matches: int, number: int) -> list[Matchup]:
    groups_each = matches // (seats * GROUP_ROUNDS)
    return balanced_matchups(field, seats, number, min(groups_each * len(field) // seats, MAX_GROUPS))


def balanced_matchups(field: Sequence[Contender], seats: int, number: int, most: int) -> list[Matchup]:
    """Returns every matchup, or a sample of about `most` in which all bots play equally often.

    With three seats or more, it is the authors who play equally often, and each one's bots take turns.
    Each `number` gives another sample.
    """
    entrants: dict[tuple[str, int], list[Contender]] = {}
    for bot in field:
        key = ("version", bot.version) if seats == 2 or bot.author is None else ("author", bot.author)
        entrants.setdefault(key, []).append(bot)
    greedy = next(bot for bot in field if bot.version == GREEDY)
    listed = [*entrants.values(), *[[greedy]] * (seats - len(entrants))]
    schedule = Schedule(
        names=tuple(map(str, range(len(listed)))),
        seats=seats,
        rounds=number + 1,
        seed=0,
        initial_bots=len(listed),
        max_groups=max(most, 2 * len(listed)),  # A thinner sample might not connect all the bots.
    )
    groups = list(schedule.groups(number).values())
    turns = [itertools.cycle(bots[number % len(bots) :] + bots[: number % len(bots)]) for bots in listed]
    # The groups are repeated until every bot of the largest entrant has played.
    cycles = math.ceil(max(map(len, listed)) * len(listed) / (seats * len(groups)))
    return [tuple(next(turns[at]) for at in group) for _ in range(cycles) for group in groups]


def _jobs(matchups: list[Matchup], matches: int) -> Iterator[PlannedJob]:
    """Repeats all the matchups equally, until each bot has at least `matches`."""
    groups_each = Counter(version for matchup in matchups for version in {bot.version for bot in matchup})
    repeats = math.ceil(matches / (min(groups_each.values()) * len(matchups[0])))
    for sharing in _sharing_bots(matchups):
        for part in _within_a_job(sharing):
            once = sum(map(round_seconds, part))
            groups = [tuple(bot.version for bot in matchup) for matchup in part]
            size = max(int(PLANNED_JOB_SECONDS / once), 1)
            for done in range(0, repeats, size):
                rounds = min(size, repeats - done)
                yield PlannedJob(Pairings(groups, rounds), _start_seconds(part) + rounds * once)


def _sharing_bots(matchups: list[Matchup]) -> Iterator[list[Matchup]]:
    """Gathers matchups that share bots, since starting a bot takes longer than most matches."""
    waiting = [(matchup, frozenset(member.version for member in matchup)) for matchup in matchups]
    while waiting:
        members = waiting[0][1]
        for _, bots in sorted(waiting, key=lambda entry: len(entry[1] - waiting[0][1])):
            if len(members | bots) <= PLANNED_JOB_BOTS:
                members |= bots
        yield [matchup for matchup, bots in waiting if bots <= members]
        waiting = [(matchup, bots) for matchup, bots in waiting if not bots <= members]


def _within_a_job(matchups: list[Matchup]) -> list[list[Matchup]]:
    """Splits matchups, the quickest first, into parts whose one round fits in a job."""
    parts: list[list[Matchup]] = [[]]
    for matchup in sorted(matchups, key=round_seconds):
        if parts[-1] and sum(map(round_seconds, (*parts[-1], matchup))) > PLANNED_JOB_SECONDS:
            parts.append([])
        parts[-1].append(matchup)
    return parts


def _start_seconds(matchups: Sequence[Matchup]) -> float:
    bots = {member.version for matchup in matchups for member in matchup}
    return START_SECONDS + BOT_START_SECONDS * len(bots)
