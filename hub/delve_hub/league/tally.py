"""Reads a ladder's tally as results, and fits ratings to it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_hub.league import versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.versions import ACTIVE, GREEDY
from delve_tournament.ratings import DEFAULT_PRIOR, MAX_PLAYERS, Anchors, Ratings, Results, fit_ratings
from delve_tournament.ratings.results import Ints

ANCHOR_ELO = 1500.0
PAST_VERSIONS = 500
"""How many of the latest versions that have left play are still rated. Older ones keep their rating."""


@dataclass(frozen=True, eq=False)
class Tally:
    """The results that count on one ladder, in the open season or in one of the finals."""

    ladder: Ladder
    versions: list[int]
    """The version that each of the results' players is."""
    results: Results
    """Each different result, once. Players are named by their version's id, unless `named` is used."""
    counts: Ints
    """How often each of the results has come up."""
    matches: dict[int, int]
    """The matches that count, for every version that has a record."""
    void: dict[int, int]
    """The matches that count for nobody, since a disqualified bot sat in them."""
    faults: dict[int, int]

    def named(self, league: League) -> Tally:
        """Returns it with each player under its name in a match. Long names may need an id to differ."""
        labels = [versions.by_id(league, version).label for version in self.versions]
        uses = Counter(labels)
        pairs = zip(labels, self.versions, strict=True)
        names = tuple(label if uses[label] == 1 else f"{label} #{version}" for label, version in pairs)
        return replace(self, results=replace(self.results, players=names))

    def fit(
        self, *, prior: float = DEFAULT_PRIOR, advantage: bool | None = None, anchor: Anchors | None = None
    ) -> Ratings:
        """Rates the results. By default greedy is the anchor, and unequal seats have their edge fitted."""
        configuration = self.ladder.configuration
        version_of = dict(zip(self.results.players, self.versions, strict=True))
        if not anchor and GREEDY in self.versions:
            anchor = self.results.players[self.versions.index(GREEDY)], ANCHOR_ELO
        if advantage is None:
            advantage = configuration.game.roles(configuration) is not None
        ratings = fit_ratings(
            self.results, prior=prior, advantage=advantage, anchor=anchor, counts=self.counts
        )
        with_faults = (replace(each, faults=self.faults[version_of[each.bot]]) for each in ratings.standings)
        return replace(ratings, standings=tuple(with_faults))


def read_tally(league: League, ladder: Ladder, finals: int) -> Tally:
    """Returns the tally of the finals with this number, or for 0 that of the open season."""
    key, where = (ladder.id, finals), "WHERE ladder = ? AND finals = ?"
    disqualified, seats = versions.disqualified(league), ladder.configuration.seats
    rows = league.db.rows(f"SELECT result, count FROM tallies {where}", *key)
    records = league.db.rows(f"SELECT version, matches, faults FROM records {where}", *key)
    stored = np.frombuffer(b"".join(row[0] for row in rows), "<i4").astype(np.int64).reshape(-1, seats, 2)
    players, ranks, counts = stored[:, :, 0], stored[:, :, 1], np.array([row[1] for row in rows], np.int64)
    is_void = np.isin(players, list(disqualified)).any(axis=1)
    lost = np.bincount(players[is_void].ravel(), np.repeat(counts[is_void], seats))
    void = {version: int(matches) for version, matches in enumerate(lost.tolist()) if matches}
    rated = _still_rated(league, {row["version"] for row in records} - disqualified, is_final=finals > 0)
    kept = np.isin(players, rated).all(axis=1)
    present, player = np.unique(players[kept].ravel(), return_inverse=True)
    starts = np.arange(0, len(player) + 1, seats)
    return Tally(
        ladder=ladder,
        versions=present.tolist(),
        results=Results(tuple(map(str, present.tolist())), starts, player, ranks[kept].ravel()),
        counts=counts[kept],
        matches={row["version"]: row["matches"] - void.get(row["version"], 0) for row in records},
        void=void,
        faults={row["version"]: row["faults"] for row in records},
    )


def _still_rated(league: League, played: set[int], *, is_final: bool) -> list[int]:
    """Returns those of the versions that are still rated. Every finalist is."""
    in_play = {row[0] for row in league.db.rows("SELECT id FROM versions WHERE status = ?", ACTIVE)}
    active = played if is_final else played & in_play
    past = sorted(played - active, reverse=True)[:PAST_VERSIONS]
    return [*sorted(active), *past][:MAX_PLAYERS]


def shown_finals(league: League) -> int:
    """Returns the number of the finals whose results are the present standings, or 0 for the open season."""
    return league.finals if league.season == pb.SEASON_CLOSED else 0


def rate_ladder(
    league: League,
    ladder: str = "",
    *,
    prior: float = DEFAULT_PRIOR,
    advantage: bool | None = None,
    anchor: Anchors | None = None,
) -> Ratings:
    """Rates the matches behind a ladder's standings, as `delve_tournament.rate` rates a run's.

    Raises:
        InputError: if the ladder has no matches yet, or the prior or the anchor is wrong.
    """
    chosen, finals = league.ladder(ladder), shown_finals(league)
    tally = read_tally(league, chosen, finals).named(league)
    if not tally.versions:
        raise InputError(
            f"The ladder {chosen.name} has no matches to rate. They are played by `delve serve`."
        )
    ratings = tally.fit(prior=prior, advantage=advantage, anchor=anchor)
    part = "the finals" if finals else "the open season, with the versions that have left play"
    note = f"These are the matches on {chosen.name} in {part}."
    if not ladder and (others := [each.name for each in league.ladders[1:]]):
        note += f" --ladder chooses another: {', '.join(others)}."
    return replace(ratings, notes=(*ratings.notes, note))
