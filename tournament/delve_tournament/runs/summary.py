"""Summarises a stored run."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from delve_games.wording import count_of
from delve_server.clock import Clock
from delve_tournament.comparison import Comparison, Tally
from delve_tournament.plan import Plan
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
from delve_tournament.revisions import succession_notes
from delve_tournament.runs.blocks import Records, seat_results
from delve_tournament.runs.faults import FAULTS, Fault, list_faults
from delve_tournament.runs.logs import log_paths
from delve_tournament.runs.results import origin_of, read_results
from delve_tournament.runs.store import Store

HISTORY_POINTS = 25
FAULTS_KEPT = 20
"""The most faults that a summary lists for each bot. The run's faults.txt has them all."""


@dataclass(frozen=True)
class Conduct:
    """One bot's record in a run: its thinking times, its faults and any withdrawal."""

    bot: str
    source: str
    hash: str | None
    """The hash of the copy of its folder that played."""
    moves: int
    move_seconds: float
    """Its mean time for a move, by the server's clock."""
    longest_seconds: float
    faults: dict[str, int]
    """The number of each kind of fault, in the matches that it played."""
    withdrawn_after: int | None
    """If it was withdrawn, how many matches in a row it had failed."""
    forfeited: int
    """The matches that it lost unplayed, once withdrawn."""
    log: Path


@dataclass(frozen=True)
class Summary:
    """A run's settings, ratings, scores and faults."""

    folder: Path
    game: str
    title: str
    seats: int
    roles: tuple[str, ...] | None
    """What each seat plays, where sides are unequal."""
    seed: int
    fresh_seeds: bool
    opening: int
    """The number of random actions with which each match began."""
    clock: Clock
    scheduled: int
    matches: int
    """The number of matches stored. The ratings leave out any in which a withdrawn bot sat."""
    decisions: int
    seconds: float
    """The time spent playing, without start-up."""
    ratings: Ratings
    edge: EloInterval | None
    """The first seat's advantage, in Elo."""
    is_edge_adjusted: bool
    """Whether `edge` has the luck taken out."""
    head_to_head: HeadToHead
    seat_scores: SeatScores
    conduct: tuple[Conduct, ...]
    """In the order of the standings, and then the unrated bots."""
    faults: tuple[Fault, ...]
    comparison: Comparison | None
    notes: tuple[str, ...] = ()
    """Sentences on the run, beside those of `ratings`: its opening, its luck, and bots that have changed."""

    @property
    def standings(self) -> tuple[Standing, ...]:
        return self.ratings.standings

    @property
    def unrated(self) -> tuple[Conduct, ...]:
        """The bots that were withdrawn, or that have no match without one that was."""
        return self.conduct[len(self.standings) :]

    @property
    def is_finished(self) -> bool:
        return self.matches == self.scheduled or bool(self.comparison and self.comparison.is_over)

    def to_json(self) -> dict[str, Any]:
        data = {
            "game": self.game,
            "decisions": self.decisions,
            "seconds": self.seconds,
            **self.ratings.to_json(),
            "notes": [*self.ratings.notes, *self.notes],
            "matches": self.matches,
            "unrated": [_conduct_json(conduct) for conduct in self.unrated],
            "advantage": self.edge and asdict(self.edge),
            "seats": self.seats,
            "roles": self.roles,
            "opening": self.opening,
            "seed": str(self.seed),
            "scheduled": self.scheduled,
            "folder": str(self.folder),
            "faults": [asdict(fault) | {"log": str(fault.log)} for fault in self.faults],
        }
        for line, conduct in zip(data["standings"], self.conduct, strict=False):
            bot = conduct.bot
            line |= _conduct_json(conduct)
            line["seat_scores"] = self.seat_scores.of(bot)
            line["against"] = {
                s.bot: self.head_to_head.between(bot, s.bot) for s in self.standings if s.bot != bot
            }
        if comparison := self.comparison:
            keys = "new", "old", "verdict", "llr", "rounds", "counts", "variance_saved"
            data |= {key: getattr(comparison, key) for key in keys}
            data |= asdict(comparison.test) | {"gap": asdict(comparison.gap)}
            data["raw_gap"] = asdict(comparison.raw_gap)
            data["bounds"] = [comparison.test.lower, comparison.test.upper]
        return data


def _conduct_json(conduct: Conduct) -> dict[str, Any]:
    fields = {key: value for key, value in asdict(conduct).items() if key != "faults"}
    return fields | {"log": str(conduct.log), "faults_by_kind": conduct.faults}


def read_run(folder: str | os.PathLike[str]) -> Summary:
    """Sums up a run, finished or not. Raises InputError if the folder holds none, or it has no match yet."""
    with Store.read(Path(folder)) as store:
        return summarise(store, read_results(store))


def summarise(store: Store, results: Results) -> Summary:
    """Summarises a run. The ratings allow for the first seat's edge only if the sides are unequal."""
    plan = store.plan()
    configuration = plan.configuration
    with_edge = fit_ratings(results, advantage=True)
    ratings = with_edge if origin_of(plan).has_roles else fit_ratings(results)
    records = store.records()
    edge, conduct = with_edge.advantage, _conduct(store, records["seats"].ravel())
    rated = [conduct.pop(standing.bot) for standing in ratings.standings]
    return Summary(
        folder=store.folder,
        game=configuration.game.name,
        title=configuration.game.title,
        seats=configuration.seats,
        roles=configuration.game.roles(configuration),
        seed=plan.seed,
        fresh_seeds=plan.secret is not None,
        opening=configuration.opening,
        clock=plan.clock,
        scheduled=len(plan.schedule),
        matches=store.matches,
        decisions=int(records["decisions"].sum()),
        seconds=store.value("SELECT seconds FROM run"),
        ratings=ratings,
        edge=edge,
        is_edge_adjusted=bool(with_edge.variance_saved and edge and None not in (edge.low, edge.high)),
        head_to_head=head_to_head(results),
        seat_scores=seat_scores(results),
        conduct=(*rated, *conduct.values()),
        faults=tuple(_first_faults(store)),
        comparison=_comparison(store, ratings) if plan.test else None,
        notes=(*succession_notes(plan), *_chance_notes(plan)),
    )


def _chance_notes(plan: Plan) -> Iterator[str]:
    if opening := plan.configuration.opening:
        shared = "of its own" if plan.secret is not None else "that its seed's other matches share"
        yield f"Each match began with an opening {shared}: {count_of(opening, 'random action')} (--opening)."
    if plan.luck_choice:
        yield plan.luck_choice.reason


def rating_history(store: Store, results: Results) -> list[Ratings]:
    """Returns the ratings at even steps through the run, each at the end of a round, and last at its end."""
    if results.round is None or results.matches == 0:
        return []
    rounds = int(results.round[-1])
    step = math.ceil(rounds / HISTORY_POINTS)
    ends = {int(results.round.searchsorted(last, "right")) for last in range(step, rounds + step, step)}
    advantage = origin_of(store.plan()).has_roles
    return [fit_ratings(results.head(end), advantage=advantage) for end in sorted(ends - {0})]


def _conduct(store: Store, seats: Records) -> dict[str, Conduct]:
    plan, withdrawals = store.plan(), store.withdrawals()
    logs = log_paths(store.folder, plan.names)
    order = seats["bot"].argsort(kind="stable")
    bots, starts = np.unique(seats["bot"][order], return_index=True)
    found = {}
    for bot, places in zip(bots.tolist(), np.split(order, starts[1:]), strict=False):
        own = seats.take(places)
        moves, forfeits = int(own["moves"].sum()), own["forfeit"][~own["withdrawn"]]
        entry = plan.entries[bot]
        found[entry.name] = Conduct(
            bot=entry.name,
            source=entry.source,
            hash=entry.snapshot.digest if entry.snapshot else None,
            moves=moves,
            move_seconds=float(own["seconds"].sum()) / max(moves, 1),
            longest_seconds=float(own["longest"].max()),
            faults={kind.word: int((forfeits == kind).sum()) for kind in FAULTS},
            withdrawn_after=withdrawals[bot].faults if bot in withdrawals else None,
            forfeited=int(own["withdrawn"].sum()),
            log=logs[bot],
        )
    return found


def _first_faults(store: Store) -> Iterator[Fault]:
    seen: Counter[str] = Counter()
    for fault in list_faults(store):
        seen[fault.bot] += 1
        if seen[fault.bot] <= FAULTS_KEPT:
            yield fault


def _comparison(store: Store, ratings: Ratings) -> Comparison:
    tally = Tally(store.plan())
    for page in store.pages_in_order():
        for seats in seat_results(page):
            tally.add(seats)
    comparison, repeats = tally.comparison, ratings.repeats
    if repeats and {comparison.new, comparison.old} & set(repeats.bots):
        comparison = replace(comparison, repeats=repeats)
    return replace(comparison, withdrawn=ratings.withdrawn)
