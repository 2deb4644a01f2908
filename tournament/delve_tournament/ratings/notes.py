"""The sentences that go under a table of ratings."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from delve_tournament.ratings.standings import Ratings, Standing

_MAX_LISTED = 8


def write_notes(ratings: Ratings, *, anchor: str | None, edge_wanted: bool) -> Iterator[str]:
    """Yields what a reader should know before trusting the table."""
    if len(ratings.groups) > 1:
        groups = _listed([f"({_listed(group)})" for group in ratings.groups])
        yield f"These groups never met, so ratings compare only within a group: {groups}."
    yield from _bounds(ratings.standings, anchor)
    if close := [
        f"{one.bot} from {other.bot}"
        for one, other in pairwise(ratings.standings)
        if one.distinguishable is False
    ]:
        yield f"These results cannot tell {_listed(close, 'or')}."
    if ratings.variance_saved:
        yield f"The luck is taken out, which is worth {ratings.variance_saved:.1f} times as many matches."
    elif ratings.standings[0].adjusted_score is not None:
        yield "The luck is left in: taking it out needs 30 seeds for each bot, and bots of like strength."
    if edge_wanted:
        yield from _edge(ratings)
    if ratings.skipped:
        yield f"Skipped {ratings.skipped:,} unfinished {'match' if ratings.skipped == 1 else 'matches'}."
    yield from _lookalikes([standing.bot for standing in ratings.standings])


def _bounds(standings: Sequence[Standing], anchor: str | None) -> Iterator[str]:
    anchored = next((standing.group for standing in standings if standing.bot == anchor), None)
    bots = defaultdict(list)
    for standing in standings:
        if standing.is_bound:
            reference = f"the anchor ({anchor})" if standing.group == anchored else "the rest"
            bots[standing.low is not None, standing.high is not None, reference].append(standing.bot)
    for (has_low, has_high, reference), names in bots.items():
        if has_low:
            yield f"Only a lower bound is given for {_listed(names)}: too few losses to {reference}."
        elif has_high:
            yield f"Only an upper bound is given for {_listed(names)}: too few wins over {reference}."
        else:
            yield f"No interval is given for {_listed(names)}: no chain of wins leads to or from {reference}."


def _edge(ratings: Ratings) -> Iterator[str]:
    if ratings.advantage is None:
        yield "The first seat's edge is left out: it cannot be told from the strength of those who sat there."
    elif ratings.advantage.low is None or ratings.advantage.high is None:
        yield "The first seat's edge is only a bound: no result limits it, so the ratings lean on the prior."


def _lookalikes(bots: Sequence[str]) -> Iterator[str]:
    spellings = defaultdict(list)
    for bot in bots:
        spellings[" ".join(unicodedata.normalize("NFKC", bot).casefold().split())].append(repr(bot))
    if alike := [" / ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"These names look alike, and are rated as different bots: {_listed(alike)}."


def _listed(items: Sequence[str], last_word: str = "and") -> str:
    if len(items) > _MAX_LISTED:
        items = [*items[: _MAX_LISTED - 1], f"{len(items) - _MAX_LISTED + 1} more"]
    return f"{', '.join(items[:-1])} {last_word} {items[-1]}" if len(items) > 1 else items[0]
