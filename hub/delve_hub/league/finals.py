"""The round robin that closes a season, or a balanced sample of one that fits the time allowed.

It is played in passes, each balanced in itself, until there is no time for another. The heats of a pass are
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

HEAT_BOTS, HEAT_SECONDS = 8, 60.0
START_SECONDS, BOT_START_SECONDS = 2.0, 0.6
"""About what it takes to open a heat, and to start each of its bots."""
PASS_SHARE = 0.5
"""A pass aims to use this much of the time that is left, since its length can only be guessed."""
MAX_REPEATS, MAX_GROUPS = 500, 5000

Table = tuple[Contender, ...]


def waiting_heats(league: League) -> list[tuple[int, Ladder, Pairings]]:
    ladders = {ladder.id: ladder for ladder in league.ladders}
    return [
        (
            row["id"],
            ladders[row["ladder"]],
            Pairings(list(map(tuple, json.loads(row["groups"]))), row["repeats"]),
        )
        for row in league.db.rows("SELECT * FROM heats ORDER BY id")
        if row["ladder"] in ladders
    ]


def strike_heat(league: League, heat: int, seconds: float) -> None:
    """`seconds` is the part of the finals' time that it took."""
    with league.db.transaction() as db:
        db.execute("DELETE FROM heats WHERE id = ?", [heat])
        db.execute("UPDATE season SET spent = spent + ?", [seconds])


def advance(league: League, workers: int) -> None:
    """With no heat waiting: stores the next pass, or if it would not fit, freezes the standings."""
    budget, spent, passes = league.db.rows("SELECT budget, spent, passes FROM season")[0]
    left = ((budget or league.rules.finals_time) - spent) * workers
    share = PASS_SHARE * left / len(league.ladders)
    heats = [(ladder, heat) for ladder in league.ladders for heat in plan_pass(league, ladder, passes, share)]
    is_over = not heats or (passes > 0 and sum(seconds for _, (_, seconds) in heats) > left)
    for ladder in league.ladders if is_over else ():
        rate(league, ladder, in_finals=True)
    with league.db.transaction() as db:
        if league.season == pb.SEASON_OPEN and with_status(league, PENDING):
            return  # An upload has come in at the last moment, and its trial goes first.
        db.execute(
            "UPDATE season SET stage = ?, passes = passes + ?, budget = coalesce(budget, ?)",
            (pb.SEASON_CLOSED if is_over else pb.SEASON_FINALS, not is_over, league.rules.finals_time),
        )
        for ladder, (pairings, _) in () if is_over else heats:
            row = ladder.id, json.dumps(pairings.groups), pairings.repeats
            db.execute("INSERT INTO heats VALUES (NULL, ?, ?, ?)", row)


def plan_pass(league: League, ladder: Ladder, number: int, seconds: float) -> list[tuple[Pairings, float]]:
    """Returns heats that should take about so long in all, each with its own time."""
    field = [contender for contender in contenders(league, ladder) if not contender.is_remote]
    if len(field) < 2:
        return []
    most = MAX_GROUPS
    while True:
        heats = list(_into_heats(balanced_tables(field, ladder.configuration.seats, number, most)))
        starting = sum(map(_start_seconds, heats))
        playing = sum(round_seconds(table) for heat in heats for table in heat)
        if starting + playing <= seconds or most <= len(field):
            break
        most = int(min(most, sum(map(len, heats))) * min(0.8, seconds / (starting + playing)))
    restarting = starting / len(heats) * playing / HEAT_SECONDS * 2  # A long heat is played in parts.
    repeats = min(max(int((seconds - starting) / (playing + restarting)), 1), MAX_REPEATS)
    return [part for heat in heats for part in _cut_short(heat, repeats)]


def balanced_tables(field: Sequence[Contender], seats: int, number: int, most: int) -> list[Table]:
    """Returns every table, or a sample of about `most` at which all sit equally often.

    With three seats or more, it is the authors who sit equally often, and each one's bots take turns.
    """
    teams: dict[object, list[Contender]] = {}
    for contender in field:
        teams.setdefault(contender.version if seats == 2 else contender.author, []).append(contender)
    greedy = next(contender for contender in field if contender.version == GREEDY)
    listed = [*teams.values(), *[[greedy]] * (seats - len(teams))]
    schedule = Schedule(
        names=tuple(map(str, range(len(listed)))),
        seats=seats,
        rounds=number + 1,
        seed=0,
        founders=len(listed),
        max_groups=max(most, 2 * len(listed)),  # A thinner sample might not join everyone up.
    )
    groups = list(schedule.groups(number).values())
    turns = [itertools.cycle(team[number % len(team) :] + team[: number % len(team)]) for team in listed]
    laps = math.ceil(max(map(len, listed)) * len(listed) / (seats * len(groups)))  # So that every bot plays.
    return [tuple(next(turns[team]) for team in group) for _ in range(laps) for group in groups]


def _into_heats(tables: list[Table]) -> Iterator[list[Table]]:
    """Gathers tables that share bots, since starting a bot takes longer than most matches."""
    waiting = [(table, frozenset(member.version for member in table)) for table in tables]
    while waiting:
        members = waiting[0][1]
        for _, bots in sorted(waiting, key=lambda entry: len(entry[1] - waiting[0][1])):
            if len(members | bots) <= HEAT_BOTS:
                members |= bots
        yield [table for table, bots in waiting if bots <= members]
        waiting = [(table, bots) for table, bots in waiting if not bots <= members]


def _start_seconds(heat: Sequence[Table]) -> float:
    return START_SECONDS + BOT_START_SECONDS * len({member.version for table in heat for member in table})


def _cut_short(heat: Sequence[Table], repeats: int) -> Iterator[tuple[Pairings, float]]:
    """Splits a long heat, so that the workers share it and a restart loses little."""
    once = sum(map(round_seconds, heat))
    size = max(int(HEAT_SECONDS / once), 1)
    for done in range(0, repeats, size):
        part = min(size, repeats - done)
        groups = [tuple(member.version for member in table) for table in heat]
        yield Pairings(groups, part), _start_seconds(heat) + part * once
