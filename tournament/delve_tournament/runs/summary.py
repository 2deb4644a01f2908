"""What a run's results come to."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from delve_games.replay import Replay
from delve_games.results import Forfeit
from delve_server.clock import Clock
from delve_tournament.comparison import Comparison, Tally
from delve_tournament.fixtures import BEFORE_ALL, as_replay
from delve_tournament.ratings import (
    EloInterval,
    HeadToHead,
    Ratings,
    Results,
    SeatScores,
    Standing,
    fit_ratings,
    head_to_head,
    seat_scores,
)
from delve_tournament.runs.faults import FAULTS, Fault, list_faults
from delve_tournament.runs.logs import log_paths
from delve_tournament.runs.store import KEY, Store

HISTORY_POINTS = 25
FAULTS_KEPT = 20
"""For each bot, in a summary. The run's faults.txt has them all."""


@dataclass(frozen=True)
class Conduct:
    """How one bot behaved."""

    bot: str
    source: str
    hash: str | None
    """Of the copy of its folder that played."""
    moves: int
    move_seconds: float
    """The mean, by the server's clock."""
    longest_seconds: float
    faults: dict[str, int]
    """By kind, in the matches that it played."""
    withdrawn_after: int | None
    """If it was withdrawn, how many matches in a row it had failed."""
    forfeited: int
    """The matches that it lost unplayed, once withdrawn."""
    log: Path


@dataclass(frozen=True)
class Summary:
    folder: Path
    game: str
    title: str
    seats: int
    roles: tuple[str, ...] | None
    """What each seat plays, where sides are unequal."""
    seed: int
    fresh_seeds: bool
    clock: Clock
    scheduled: int
    decisions: int
    seconds: float
    """Spent playing, without start-up."""
    ratings: Ratings
    edge: EloInterval | None
    """Of the first seat."""
    head_to_head: HeadToHead
    seat_scores: SeatScores
    conduct: tuple[Conduct, ...]
    """In the order of the standings."""
    faults: tuple[Fault, ...]
    comparison: Comparison | None

    @property
    def standings(self) -> tuple[Standing, ...]:
        return self.ratings.standings

    @property
    def matches(self) -> int:
        return self.ratings.matches

    @property
    def is_finished(self) -> bool:
        return self.matches == self.scheduled or bool(
            self.comparison and (self.comparison.verdict != "undecided" or self.comparison.withdrawn)
        )

    def to_json(self) -> dict[str, Any]:
        data = {
            "game": self.game,
            "decisions": self.decisions,
            "seconds": self.seconds,
            **self.ratings.to_json(),
            "advantage": self.edge and asdict(self.edge),
            "seats": self.seats,
            "roles": self.roles,
            "seed": str(self.seed),
            "scheduled": self.scheduled,
            "folder": str(self.folder),
            "faults": [asdict(fault) | {"log": str(fault.log)} for fault in self.faults],
        }
        for line, conduct in zip(data["standings"], self.conduct, strict=True):
            bot = conduct.bot
            line |= {key: value for key, value in asdict(conduct).items() if key != "faults"}
            line |= {"log": str(conduct.log), "faults_by_kind": conduct.faults}
            line["seat_scores"] = self.seat_scores.of(bot)
            line["against"] = {
                s.bot: self.head_to_head.between(bot, s.bot) for s in self.standings if s.bot != bot
            }
        if comparison := self.comparison:
            data |= {
                key: getattr(comparison, key) for key in ("new", "old", "verdict", "llr", "rounds", "counts")
            }
            data |= asdict(comparison.test) | {"gap": asdict(comparison.gap)}
            data |= {"raw_gap": asdict(comparison.raw_gap), "variance_saved": comparison.variance_saved}
            data["bounds"] = [comparison.test.lower, comparison.test.upper]
        return data


def read_run(folder: str | os.PathLike[str]) -> Summary:
    """Sums up a run, finished or not. Raises InputError if the folder holds none, or it has no match yet."""
    with Store.read(Path(folder)) as store:
        return summarise(store, read_results(store))


def read_replays(folder: str | os.PathLike[str], number: int | None = None) -> Iterator[tuple[int, Replay]]:
    """Yields each match of a run with its number, in schedule order, or just the one with that number."""
    with Store.read(Path(folder)) as store:
        plan = store.plan()
        for played in store.played(store.keys(BEFORE_ALL) if number is None else [store.key_of(number)]):
            yield plan.schedule.number(played.key), as_replay(played, plan.configuration, plan.names)


def read_results(store: Store) -> Results:
    plan = store.plan()
    seats, rows = plan.configuration.seats, store.matches * plan.configuration.seats
    cursor = store.query(f"SELECT round, grouping, bot, rank, forfeit, luck FROM seats ORDER BY {KEY}, seat")
    kinds = [
        ("round", "i4"),
        ("group", "i8"),
        ("bot", "i2"),
        ("rank", "i1"),
        ("forfeit", "i1"),
        ("luck", "f4"),
    ]
    table = np.fromiter(cursor, np.dtype(kinds), rows)
    # Or those who met a withdrawn bot late would gain on those who met it early.
    table["rank"][np.isin(table["bot"], list(store.withdrawals()))] = seats + 1
    first = table[::seats]
    new_seed = np.diff(first["round"], prepend=-1) != 0
    if not plan.schedule.against_field:
        new_seed |= np.diff(first["group"], prepend=-1) != 0
    return Results(
        players=plan.names,
        starts=np.arange(0, rows + 1, seats),
        player=table["bot"],
        rank=table["rank"],
        cluster=new_seed.cumsum() if plan.secret is None else None,
        faults=np.isin(table["forfeit"], FAULTS),
        luck=table["luck"].astype(np.float64) if plan.luck else None,
    )


def has_unequal_sides(store: Store) -> bool:
    configuration = store.plan().configuration
    return configuration.game.roles(configuration) is not None


def summarise(store: Store, results: Results) -> Summary:
    """Only unequal sides put the seat's edge into the ratings. Rotation cancels any other."""
    plan = store.plan()
    configuration = plan.configuration
    with_edge = fit_ratings(results, advantage=True)
    ratings = with_edge if has_unequal_sides(store) else fit_ratings(results)
    conduct = _conduct(store)
    return Summary(
        folder=store.folder,
        game=configuration.game.name,
        title=configuration.game.title,
        seats=configuration.seats,
        roles=configuration.game.roles(configuration),
        seed=plan.seed,
        fresh_seeds=plan.secret is not None,
        clock=plan.clock,
        scheduled=len(plan.schedule),
        decisions=store.value("SELECT sum(decisions) FROM matches"),
        seconds=store.value("SELECT seconds FROM run"),
        ratings=ratings,
        edge=with_edge.advantage,
        head_to_head=head_to_head(results),
        seat_scores=seat_scores(results),
        conduct=tuple(conduct[standing.bot] for standing in ratings.standings),
        faults=tuple(_first_faults(store)),
        comparison=_comparison(store) if plan.test else None,
    )


def rating_history(store: Store, results: Results) -> list[Ratings]:
    """Returns the ratings at even steps through the run, each at the end of a round, and last at its end."""
    per_round = store.plan().schedule.matches_per_round
    step = per_round * math.ceil(results.matches / per_round / HISTORY_POINTS)
    advantage = has_unequal_sides(store)
    return [
        fit_ratings(results.head(end), advantage=advantage)
        for end in range(step, results.matches + step, step)
    ]


def _conduct(store: Store) -> dict[str, Conduct]:
    plan, withdrawals = store.plan(), store.withdrawals()
    logs = log_paths(store.folder, plan.names)
    counts = "".join(f", sum(forfeit = {kind.value} AND NOT withdrawn)" for kind in FAULTS)
    sql = (
        f"SELECT bot, sum(moves), sum(seconds), max(longest), sum(withdrawn){counts} FROM seats GROUP BY bot"
    )
    found = {}
    for bot, moves, seconds, longest, forfeited, *faults in store.query(sql):
        entry = plan.entries[bot]
        found[entry.name] = Conduct(
            bot=entry.name,
            source=entry.source,
            hash=entry.snapshot.digest if entry.snapshot else None,
            moves=moves,
            move_seconds=seconds / max(moves, 1),
            longest_seconds=longest,
            faults={Forfeit(kind).word: count for kind, count in zip(FAULTS, faults, strict=True)},
            withdrawn_after=withdrawals[bot].faults if bot in withdrawals else None,
            forfeited=forfeited,
            log=logs[bot],
        )
    return found


def _first_faults(store: Store) -> Iterator[Fault]:
    seen: Counter[str] = Counter()
    for fault in list_faults(store):
        seen[fault.bot] += 1
        if seen[fault.bot] <= FAULTS_KEPT:
            yield fault


def _comparison(store: Store) -> Comparison:
    tally = Tally(store.plan())
    for _, seats in store.unbroken():
        tally.add(seats)
    return replace(tally.comparison, withdrawn=tuple(store.plan().names[bot] for bot in store.withdrawals()))
