"""The report on a league: each ladder's standings, and who beat whom. It shows only what is public."""

from __future__ import annotations

from collections.abc import Iterator

import htpy as h

from delve_clients import phrases
from delve_clients.league import display
from delve_clients.report.markup import html_table, note
from delve_clients.report.rating_charts import head_to_head_map, ratings_chart
from delve_hub.league import League, versions
from delve_hub.league.folder import Ladder
from delve_hub.league.standings import standings
from delve_hub.league.tally import read_tally, shown_finals
from delve_tournament.ratings import head_to_head


def league_sections(league: League) -> Iterator[h.Node]:
    yield h.p[f"A league with {phrases.clock(league.rules.clock())}."]
    for ladder in league.ladders:
        yield _ladder(league, ladder)


def _ladder(league: League, ladder: Ladder) -> Iterator[h.Node]:
    reply, finals = standings(league, ladder), shown_finals(league)
    rows = [
        [f"{place}. {name}" if place.isdigit() else name, *rest] for place, name, *rest in display.rows(reply)
    ]
    yield h.h2[display.title(reply)]
    yield html_table(display.STANDING_HEADINGS[1:], rows)
    yield map(note, display.notes([reply]))
    tally = read_tally(league, ladder, finals).named(league)
    in_play = {version.id for version in versions.in_play(league, finals)}
    names = {
        name
        for name, version in zip(tally.results.players, tally.versions, strict=True)
        if version in in_play
    }
    if names:
        shown = [standing for standing in tally.fit().standings if standing.bot in names]
        yield h.h3["Ratings"]
        yield ratings_chart(shown, "Raw")
        yield h.h3["Head to head"]
        yield head_to_head_map(
            [standing.bot for standing in shown], head_to_head(tally.results, tally.counts)
        )
