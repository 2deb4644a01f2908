"""Rates results: runs the fit, and turns it into standings with intervals and notes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from delve_games.errors import InputError, suggest
from delve_tournament.ratings.adjusted import adjusted_scores, fit_adjusted
from delve_tournament.ratings.centre import Centre, centre_on_anchor, choose_centre
from delve_tournament.ratings.elo import Z_95, Z_95_SEQUENTIAL, EloInterval
from delve_tournament.ratings.evidence import Links, edge_is_bounded, find_links
from delve_tournament.ratings.fit import DEFAULT_PRIOR, Fit, fit_strengths
from delve_tournament.ratings.notes import skipped_matches, write_notes
from delve_tournament.ratings.order import best_first
from delve_tournament.ratings.repeats import Repeats, find_repeats
from delve_tournament.ratings.results import Bools, Floats, Ints, Results
from delve_tournament.ratings.scores import head_to_head, require_seats, row_scores
from delve_tournament.ratings.seeds import shared_seeds
from delve_tournament.ratings.standings import Ratings, Standing

CENTRE_ELO = 1500.0
MAX_PRIOR = 1e6
MAX_ANCHOR = 1e6
MAX_ANCHOR_GAP = 4000

Anchors = tuple[str, float] | Mapping[str, float]


def fit_ratings(
    results: Results,
    *,
    prior: float = DEFAULT_PRIOR,
    advantage: bool = False,
    anchor: Anchors | None = None,
    counts: Ints | None = None,
) -> Ratings:
    """Rates every player who has a match: the Plackett-Luce fit on the Elo scale. Every number is finite.

    If the results know their luck, it is taken out wherever that makes the ratings surer. If a
    withdrawal has left no match, there are no standings.

    Args:
        prior: virtual draws for each bot; 0 is pure maximum likelihood wherever that is finite.
        advantage: whether to fit the first seat's edge.
        anchor: a bot and the rating to hold it at, or a mapping of several.
            Otherwise the bots that are not bounds average 1500.
        counts: how often each match happened, if the results are a tally. They can have no seeds or luck.

    Raises:
        InputError: if there is no match, the prior or the anchor is wrong, or the edge needs unknown seats.
    """
    results = _in_name_order(results)
    anchors = dict([anchor]) if isinstance(anchor, tuple | list) else dict(anchor or {})
    _check_request(results, prior, anchors)
    if results.matches == 0:
        empty = Ratings((), 0, int(results.skipped), (), None, False, (), withdrawn=results.withdrawn)
        return replace(empty, notes=tuple(write_notes(empty, results, anchors=(), edge_wanted=False)))
    if counts is not None and not (results.cluster is None and results.luck is None and counts.min() > 0):
        raise InputError("A tally needs counts from 1 up, and results with no shared seeds or luck.")
    edge_has_low = edge_has_high = False
    if advantage:
        require_seats(results)
        edge_has_low, edge_has_high = edge_is_bounded(results)
    if edge_has_low != edge_has_high:
        prior = max(prior, DEFAULT_PRIOR)
    edge = edge_has_low or edge_has_high

    meetings = head_to_head(results, counts)
    held = {results.players.index(name): float(elo) for name, elo in sorted(anchors.items())}
    links, seeds, points = find_links(meetings, list(held)), shared_seeds(results), meetings.points
    fit = fit_strengths(results, meetings, links, seeds, prior=prior, edge=edge, anchors=held, counts=counts)

    groups = [np.flatnonzero(links.group == label) for label in np.unique(links.group)]
    groups.sort(key=len, reverse=True)
    centres = [choose_centre(group, links, points, fit) for group in groups]
    repeated = find_repeats(results)
    raw_builder = builder = _Standings(results, links, points, fit, held, repeated, counts)
    saved = None
    if results.luck is not None:
        cores = [c.members[(c.has_low & c.has_high)[c.members]] for c in centres]
        adjusted = fit_adjusted(results, fit, cores, list(held), edge=edge_has_low and edge_has_high)
        if adjusted and adjusted[1] > 1:
            fit, saved = adjusted
            builder = _Standings(results, links, points, fit, held, repeated)

    lines = []
    for number, (group, centre) in enumerate(zip(groups, centres, strict=True)):
        standings = tuple(builder.standings(number, group, centre))
        if saved:
            raw = {
                s.bot: EloInterval(s.elo, s.low, s.high) for s in raw_builder.standings(number, group, centre)
            }
            standings = tuple(replace(standing, raw=raw[standing.bot]) for standing in standings)
        lines.append(standings)

    edge_margin = builder.z * math.sqrt(fit.covariance[-1, -1])
    if repeated and repeated.are_too_many_for(results):
        edge_has_low = edge_has_high = False
    ratings = Ratings(
        standings=tuple(standing for group_lines in lines for standing in group_lines),
        matches=results.matches if counts is None else int(counts.sum()),
        skipped=int(results.skipped),
        groups=tuple(tuple(standing.bot for standing in group_lines) for group_lines in lines),
        advantage=_interval(float(fit.elo[-1]), edge_margin, edge_has_low, edge_has_high) if edge else None,
        clustered=seeds is not None,
        notes=(),
        variance_saved=saved,
        withdrawn=results.withdrawn,
        repeats=repeated,
        surely_ahead=builder.surely_ahead,
    )
    notes = write_notes(ratings, results, anchors=sorted(anchors), edge_wanted=advantage)
    return replace(ratings, notes=tuple(notes))


class _Standings:
    """A builder of standings, which puts each player's rating beside its totals."""

    def __init__(
        self,
        results: Results,
        links: Links,
        points: Floats,
        fit: Fit,
        anchors: Mapping[int, float],
        repeated: Repeats | None,
        counts: Ints | None = None,
    ) -> None:
        self.z = Z_95_SEQUENTIAL if results.sequential else Z_95
        self._names, self._links, self._fit, self._anchors = results.players, links, fit, anchors
        self._points = points
        self._repeating = {self._names.index(bot) for bot in repeated.bots} if repeated else set()
        times = np.ones(len(results.player)) if counts is None else np.repeat(counts, results.sizes)
        self._matches = np.bincount(results.player, times).astype(np.float64)
        self._score = np.bincount(results.player, times * row_scores(results)) / self._matches
        self._adjusted: list[float | None] = [None] * len(self._names)
        if results.luck is not None:
            self._adjusted = (np.bincount(results.player, adjusted_scores(results)) / self._matches).tolist()
        self._faults = np.bincount(results.player, times * (0 if results.faults is None else results.faults))

    def standings(self, number: int, group: Ints, centre: Centre) -> Iterator[Standing]:
        """Yields a group's standings. Their order is found first, so that an anchor changes no place."""
        margins = self.z * self._fit.errors_from(centre.members)
        ranked = best_first(
            group, self._fit.elo[:-1], margins, self._matches, centre, self._points, self._links.tier
        )
        centre_elo, unmeasured = CENTRE_ELO, set(self._repeating)
        if (anchor := next((player for player in self._anchors if player in group), None)) is not None:
            centre, centre_elo = centre_on_anchor(anchor, self._links), self._anchors[anchor]
        elif len(centre.members) == 1:  # Its distance from itself has no error, which says nothing about it.
            unmeasured.add(int(centre.members[0]))
        elo = self._fit.elo - self._fit.elo[centre.members].mean() + centre_elo
        errors = self._fit.errors_from(centre.members)
        leads = self._leads(np.array(ranked[:-1], np.int64), np.array(ranked[1:], np.int64)).tolist()
        for player, lead in zip(ranked, [*leads, None], strict=True):
            error: float | None
            if player in self._anchors:
                error, interval = 0.0, _interval(self._anchors[player], 0.0, True, True)
            elif player in unmeasured:
                error, interval = None, EloInterval(float(elo[player]), None, None)
            else:
                error, ends = float(errors[player]), (centre.has_low[player], centre.has_high[player])
                interval = _interval(float(elo[player]), self.z * error, *ends)
            yield Standing(
                bot=self._names[player],
                elo=interval.elo,
                low=interval.low,
                high=interval.high,
                error=error,
                matches=int(self._matches[player]),
                score=float(self._score[player]),
                faults=int(self._faults[player]),
                better_than_next=None
                if lead is None or math.isnan(lead)
                else math.erfc(-lead / math.sqrt(2)) / 2,
                distinguishable=None if lead is None else lead > self.z,
                group=number,
                adjusted_score=self._adjusted[player],
            )

    def surely_ahead(self, bots: Sequence[str]) -> Bools:
        """Returns, for each of these bots (row), which others (column) it is ahead of at 95%."""
        index = {name: player for player, name in enumerate(self._names)}
        players = np.array([index[bot] for bot in bots], np.int64)
        return self._leads(players[:, None], players[None, :]) > self.z

    def _leads(self, ones: Ints, others: Ints) -> Floats:
        """Returns how many standard errors each player is ahead of the other, or NaN if that is unknown."""
        elo, held = self._fit.elo, np.array([self._anchors.get(at, np.nan) for at in range(len(self._names))])
        are_held = np.isfinite(held[ones] - held[others])
        gap = np.where(are_held, held[ones] - held[others], elo[ones] - elo[others])
        with np.errstate(divide="ignore", invalid="ignore"):
            lead = np.where(
                gap == 0, 0.0, gap / np.where(are_held, 0.0, self._fit.errors_of_gaps(ones, others))
            )
        repeating = list(self._repeating)
        is_linked = self._links.reaches[ones, others] | self._links.reaches[others, ones]
        return np.where(is_linked & ~np.isin(ones, repeating) & ~np.isin(others, repeating), lead, np.nan)


def _interval(elo: float, margin: float, has_low: bool, has_high: bool) -> EloInterval:
    return EloInterval(elo, elo - margin if has_low else None, elo + margin if has_high else None)


def _in_name_order(results: Results) -> Results:
    """Drops players who have no match and sorts the rest, so that the order of results decides nothing."""
    playing = sorted(np.flatnonzero(np.bincount(results.player)).tolist(), key=results.players.__getitem__)
    renumber = np.zeros(len(results.players), np.int64)
    renumber[playing] = np.arange(len(playing))
    names = tuple(results.players[player] for player in playing)
    return replace(results, players=names, player=renumber[results.player])


def _check_request(results: Results, prior: float, anchors: Mapping[str, float]) -> None:
    if results.matches == 0 and not results.withdrawn:
        skipped = f" (skipped {skipped_matches(results)})" if results.skipped else ""
        raise InputError(f"There are no finished matches to rate{skipped}.")
    if not 0 <= prior <= MAX_PRIOR:
        raise InputError(f"The prior must be from 0 to {MAX_PRIOR:,.0f} virtual draws, not {prior}.")
    for name, elo in anchors.items():
        if name not in results.players:
            if name in results.withdrawn:
                raise InputError(f"The anchor {name!r} was withdrawn, and is unrated. Choose another.")
            raise InputError(f"The anchor {name!r} played no match here. {suggest(name, results.players)}")
        if not abs(elo) <= MAX_ANCHOR:
            raise InputError(f"The anchor's rating must be a number such as 1500, not {elo}.")
    if anchors and max(anchors.values()) - min(anchors.values()) > MAX_ANCHOR_GAP:
        raise InputError(f"Anchors may be at most {MAX_ANCHOR_GAP:,} Elo apart. Check their ratings.")
