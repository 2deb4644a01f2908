"""The round robin that closes a season, or a balanced sample of one that fits the time allowed.

It is played in passes, each balanced in itself, until there is no time for another. The chunks of a pass are
stored, so the finals go on after a restart.
"""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator, Sequence

from delve_arena.v1 import league_pb2 as pb
from delve_hub.league.folder import Ladder, League
from delve_hub.league.pairing import Contender, Pairings, contenders, round_seconds
from delve_hub.league.standings import rate
from delve_hub.league.versions import GREEDY, PENDING, with_status
from delve_tournament.schedule import Schedule

CHUNK_BOTS, CHUNK_SECONDS = 8, 60.0
START_SECONDS, BOT_START_SECONDS = 2.0, 0.6
"""About what it takes to open a chunk's match runner, and to start each of its bots."""
PASS_SHARE = 0.5
"""A pass aims to use this much of the time that is left, since its length can only be guessed."""
MAX_REPEATS, MAX_GROUPS = 500, 5000

Matchup = tuple[Contender, ...]
"""The bots that meet in one match."""


def waiting_chunks(league: League) -> list[tuple[int, Ladder, Pairings]]:
    ladders = {ladder.id: ladder for ladder in league.ladders}
    return [
        (number, ladders[ladder], Pairings(list(map(tuple, json.loads(groups))), repeats))
        for number, ladder, groups, repeats in league.db.rows("SELECT * FROM heats ORDER BY id")
        if ladder in ladders
    ]


def finish_chunk(league: League, chunk: int, seconds: float) -> None:
    """Removes a chunk that has been played, and charges `seconds` to the finals' time."""
    with league.db.transaction() as db:
        db.execute("DELETE FROM heats WHERE id = ?", [chunk])
        db.execute("UPDATE season SET spent = spent + ?", [seconds])


def advance(league: League, workers: int) -> None:
    """Stores the next pass, or freezes the standings if it would not fit. No chunk may be waiting."""
    budget, spent, passes = league.db.rows("SELECT budget, spent, passes FROM season")[0]
    left = ((budget or league.rules.finals_time) - spent) * workers
    share = PASS_SHARE * left / len(league.ladders)
    chunks = [(each, chunk) for each in league.ladders for chunk in plan_pass(league, each, passes, share)]
    is_over = not chunks or (passes > 0 and sum(seconds for _, (_, seconds) in chunks) > left)
    if is_over:
        chunks = []
        for ladder in league.ladders:
            rate(league, ladder, in_finals=True)
    with league.db.transaction() as db:
        if league.season == pb.SEASON_OPEN and with_status(league, PENDING):
            return  # An upload has come in at the last moment, and its trial goes first.
        db.execute(
            "UPDATE season SET stage = ?, passes = passes + ?, budget = coalesce(budget, ?)",
            (pb.SEASON_CLOSED if is_over else pb.SEASON_FINALS, not is_over, league.rules.finals_time),
        )
        for ladder, (pairings, _) in chunks:
            row = ladder.id, json.dumps(pairings.groups), pairings.repeats
            db.execute("INSERT INTO heats VALUES (NULL, ?, ?, ?)", row)


def plan_pass(league: League, ladder: Ladder, number: int, seconds: float) -> list[tuple[Pairings, float]]:
    """Returns chunks that should take about `seconds` in all, each with its estimated time."""
    field = [contender for contender in contenders(league, ladder) if not contender.is_remote]
    if len(field) < 2:
        return []
    most = MAX_GROUPS
    while True:
        chunks = list(_into_chunks(balanced_matchups(field, ladder.configuration.seats, number, most)))
        starting = sum(map(_start_seconds, chunks))
        playing = sum(round_seconds(matchup) for chunk in chunks for matchup in chunk)
        if starting + playing <= seconds or most <= len(field):
            break
        most = int(min(most, sum(map(len, chunks))) * min(0.8, seconds / (starting + playing)))
    restarting = starting / len(chunks) * playing / CHUNK_SECONDS * 2  # A long chunk is played in parts.
    repeats = min(max(int((seconds - starting) / (playing + restarting)), 1), MAX_REPEATS)
    return [part for chunk in chunks for part in _split(chunk, repeats)]


def balanced_matchups(field: Sequence[Contender], seats: int, number: int, most: int) -> list[Matchup]:
    """Returns every matchup, or a sample of about `most` in which all bots play equally often.

    With three seats or more, it is the authors who play equally often, and each one's bots take turns.
    """
    entrants: dict[object, list[Contender]] = {}
    for contender in field:
        entrants.setdefault(contender.version if seats == 2 else contender.author, []).append(contender)
    greedy = next(contender for contender in field if contender.version == GREEDY)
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


def _into_chunks(matchups: list[Matchup]) -> Iterator[list[Matchup]]:
    """Gathers matchups that share bots, since starting a bot takes longer than most matches."""
    waiting = [(matchup, frozenset(member.version for member in matchup)) for matchup in matchups]
    while waiting:
        members = waiting[0][1]
        for _, bots in sorted(waiting, key=lambda entry: len(entry[1] - waiting[0][1])):
            if len(members | bots) <= CHUNK_BOTS:
                members |= bots
        yield [matchup for matchup, bots in waiting if bots <= members]
        waiting = [(matchup, bots) for matchup, bots in waiting if not bots <= members]


def _start_seconds(chunk: Sequence[Matchup]) -> float:
    bots = {member.version for matchup in chunk for member in matchup}
    return START_SECONDS + BOT_START_SECONDS * len(bots)


def _split(chunk: Sequence[Matchup], repeats: int) -> Iterator[tuple[Pairings, float]]:
    """Splits a long chunk, so that the workers share it and a restart loses little."""
    once = sum(map(round_seconds, chunk))
    size = max(int(CHUNK_SECONDS / once), 1)
    for done in range(0, repeats, size):
        part = min(size, repeats - done)
        groups = [tuple(member.version for member in matchup) for matchup in chunk]
        yield Pairings(groups, part), _start_seconds(chunk) + part * once
