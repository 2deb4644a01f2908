"""The charts that the reports on a run and on a league share, each under the note that explains it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import htpy as h

from delve_clients import phrases
from delve_clients.report.charts import Axis, Range, heat_cell, range_chart
from delve_clients.report.markup import html_table, note
from delve_games.wording import count_of, percent
from delve_tournament.ratings import HeadToHead, Standing

MAX_HEAT = 40
"""The most bots in the heat map."""


def ratings_chart(standings: Sequence[Standing], kind: str) -> Iterator[h.Node]:
    """`kind` is "Raw" or "Adjusted"."""
    # A bound may be far from the rest, and would squeeze their intervals to nothing.
    scaled = [s for s in standings if not s.is_bound] or standings
    ends = [end for s in scaled for end in (s.low, s.high) if end is not None] or [standings[0].elo]
    ranges = []
    for s in standings:
        value, caption = (None, phrases.interval(s)) if s.is_bound else (s.elo, f"{s.elo:.0f}")
        ranges.append(Range(s.bot, value, s.low, s.high, caption))
    yield note(f"{kind} Elo, with 95% intervals. A bar that fades has no end, and an arrow is off the scale.")
    yield range_chart(ranges, Axis.around(ends, "{:.0f}".format))


def head_to_head_map(best_first: Sequence[str], meetings: HeadToHead) -> Iterator[h.Node]:
    bots, counts = best_first[:MAX_HEAT], meetings.count
    is_small = len(bots) <= 8

    def cell(bot: str, other: str) -> h.Element:
        score = meetings.between(bot, other)
        met = count_of(int(counts[meetings.players.index(bot), meetings.players.index(other)]), "match")
        return heat_cell(score, percent(score, int(is_small)), f"{bot} against {other}, in {met}")

    places = [str(place) for place in range(1, len(bots) + 1)]
    rows: list[list[str | h.Element]] = [
        [bot if is_small else f"{place}. {bot}", *(cell(bot, other) for other in bots)]
        for place, bot in zip(places, bots, strict=True)
    ]
    cut = f" The best {MAX_HEAT} are shown." if len(best_first) > MAX_HEAT else ""
    yield note(
        f"Raw scores: how often the row's bot finished ahead of the column's, with a tie as half.{cut}"
    )
    yield html_table(["Bot", *(bots if is_small else places)], rows, "heat")
