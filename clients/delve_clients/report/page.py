"""The report's sections."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from delve_clients import figures
from delve_clients.report.charts import MAX_LINES, Axis, Range, heat_cell, line_chart, range_chart
from delve_clients.report.markup import Content, Html, document, table, tag
from delve_games.durations import format_duration
from delve_games.errors import InputError
from delve_games.text_files import check_unused
from delve_games.wording import count_of
from delve_tournament.ratings import Ratings, Standing
from delve_tournament.runs.results import read_results
from delve_tournament.runs.store import Store
from delve_tournament.runs.summary import FAULTS_KEPT, Summary, rating_history, summarise

MAX_HEAT = 40
"""The most bots in the heat map."""


def write_report(folder: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> Path:
    """Writes the page, by default as report.html in the run's folder, and returns its path."""
    with Store.read(Path(folder)) as store:
        results = read_results(store)
        summary, history = summarise(store, results), rating_history(store, results)
    path = Path(out or summary.folder / "report.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end its name with .html, not as in {path}.")
    title = f"{summary.title}: {summary.folder.resolve().name}"
    body: list[Content] = [
        tag("h1", title),
        tag("p", figures.setting(summary), Html("<br>"), figures.extent(summary)),
        _verdict(summary),
        _ratings(summary),
    ]
    if summary.standings:
        body += [_head_to_head(summary), _history(summary, history), _seats(summary)]
    body += [_think_times(summary), _faults(summary), _bots(summary)]
    page = document(title, body).encode(errors="replace")
    try:
        if not _is_report(path, page):
            check_unused(path)
        path.write_bytes(page)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
    return path


def _is_report(path: Path, page: bytes) -> bool:
    """Whether the file is an earlier report, which begins as this one does."""
    if not path.is_file():
        return False
    opening = page[: page.index(b"<title>")]
    with path.open("rb") as file:
        return file.read(len(opening)) == opening


def _note(text: str) -> Html:
    return tag("p", text, class_="note")


def _verdict(summary: Summary) -> Iterator[Content]:
    if summary.comparison:
        answer, *reasons = figures.verdict(summary.comparison)
        yield tag(
            "div", tag("p", tag("strong", answer)), (tag("p", line) for line in reasons), class_="panel"
        )


def _ratings(summary: Summary) -> Iterator[Content]:
    standings = summary.standings
    yield tag("h2", "Ratings")
    if standings:
        yield _note("Elo, with 95% intervals. A bar that fades has no end, and an arrow is off the scale.")
        yield _ratings_chart(standings)
    cells = [*map(figures.standing_cells, standings), *[figures.unrated_cells()] * len(summary.unrated)]
    rows = [
        [conduct.bot, *own, figures.faults(conduct)]
        for conduct, own in zip(summary.conduct, cells, strict=True)
    ]
    yield table(["Bot", *figures.STANDING_HEADINGS, "Faults"], rows)
    yield map(_note, summary.ratings.notes)
    if any(standing.adjusted_score is not None for standing in standings):
        yield table(["Bot", *figures.LUCK_HEADINGS], [[s.bot, *figures.luck_cells(s)] for s in standings])


def _ratings_chart(standings: Sequence[Standing]) -> Html:
    # A bound may be far from the rest, and would squeeze their intervals to nothing.
    scaled = [s for s in standings if not s.is_bound] or standings
    ends = [end for s in scaled for end in (s.low, s.high) if end is not None] or [standings[0].elo]
    ranges = [
        Range(
            s.bot,
            None if s.is_bound else s.elo,
            s.low,
            s.high,
            figures.interval(s) if s.is_bound else f"{s.elo:.0f}",
        )
        for s in standings
    ]
    return range_chart(ranges, Axis.around(ends, "{:.0f}".format))


def _head_to_head(summary: Summary) -> Iterator[Content]:
    meetings = summary.head_to_head
    bots, counts = [standing.bot for standing in summary.standings[:MAX_HEAT]], meetings.count
    is_small = len(bots) <= 8

    def cell(bot: str, other: str) -> Html:
        score = meetings.between(bot, other)
        met = count_of(int(counts[meetings.players.index(bot), meetings.players.index(other)]), "match")
        return heat_cell(score, figures.percent(score, int(is_small)), f"{bot} against {other}, in {met}")

    places = [str(place) for place in range(1, len(bots) + 1)]
    rows = [
        [bot if is_small else f"{place}. {bot}", *(cell(bot, other) for other in bots)]
        for place, bot in zip(places, bots, strict=True)
    ]
    yield tag("h2", "Head to head")
    cut = f" The best {MAX_HEAT} are shown." if len(summary.standings) > MAX_HEAT else ""
    yield _note(f"How often the row's bot finished ahead of the column's, with a tie as half.{cut}")
    yield table(["", *(bots if is_small else places)], rows, "heat")


def _history(summary: Summary, history: list[Ratings]) -> Iterator[Content]:
    points: dict[str, list[tuple[float, float]]] = {standing.bot: [] for standing in summary.standings}
    for ratings in history:
        for standing in ratings.standings:
            if not standing.is_bound:
                points[standing.bot].append((ratings.matches, standing.elo))
    lines = dict([(bot, line) for bot, line in points.items() if line][:MAX_LINES])
    yield tag("h2", "As the run went on")
    if not lines:
        yield _note("No rating has a whole interval, so there is no line to draw.")
        return
    cut = f" The best {MAX_LINES} are shown." if len(lines) == MAX_LINES < len(points) else ""
    yield _note(f"Elo after so many matches. A rating is left out while it is only a bound.{cut}")
    up = Axis.around((elo for line in lines.values() for _, elo in line), "{:.0f}".format)
    yield line_chart(lines, Axis.up_to(summary.ratings.matches), up, "Each bot's rating as the run went on")


def _seats(summary: Summary) -> Iterator[Content]:
    seats = summary.seat_scores.seats
    names = [figures.seat_name(summary, seat.seat) for seat in seats]
    ranges = [
        Range(name, s.score, s.low, s.high, figures.percent(s.score))
        for name, s in zip(names, seats, strict=True)
    ]
    ends = [0.5, *(end for seat in seats for end in (seat.low, seat.high))]
    yield tag("h2", "The edge of each seat")
    yield _note(
        " ".join(["Each seat's score, with 95% intervals. A fair seat scores 50%.", *figures.edge(summary)])
    )
    yield range_chart(ranges, Axis.around(ends, "{:.0%}".format, least_step=0.01))
    rows = [[s.bot, *map(figures.percent, summary.seat_scores.of(s.bot))] for s in summary.standings]
    yield table(["Bot", *names], rows)


def _think_times(summary: Summary) -> Iterator[Content]:
    ranges = []
    for conduct in summary.conduct:
        if conduct.move_seconds > 0:
            mean, longest = conduct.move_seconds, conduct.longest_seconds
            caption = f"{format_duration(mean)}, up to {format_duration(longest)}"
            ranges.append(
                Range(conduct.bot, math.log10(mean), math.log10(mean), math.log10(longest), caption)
            )
    yield tag("h2", "Think times")
    if not ranges:
        yield _note("No bot made a move.")
        return
    ends = [end for bot in ranges for end in (bot.low, bot.high) if end is not None]
    first, last = math.floor(min(ends)), math.ceil(max(ends))
    ticks = {float(power): format_duration(10.0**power) for power in range(first, last + 1)}
    yield _note(
        "The mean for a move, and a bar out to the longest. They include the trip to the bot and back."
    )
    yield range_chart(ranges, Axis(first - 0.1, last + 0.1, ticks))


def _faults(summary: Summary) -> Iterator[Content]:
    yield tag("h2", "Faults")
    faulty = [conduct for conduct in summary.conduct if any(conduct.faults.values())]
    if not faulty:
        yield tag("p", "No bot crashed, ran out of time or gave an illegal answer.")
        return
    rows = [[c.bot, *(f"{count:,}" for count in (*c.faults.values(), c.forfeited))] for c in faulty]
    yield table(["Bot", *map(str.title, faulty[0].faults), "Forfeited unplayed"], rows)
    for conduct in faulty:
        if conduct.withdrawn_after is not None:
            yield tag("p", figures.withdrawal(conduct))
    for conduct in faulty:
        faults = [
            tag("pre", f.describe(with_log=False), class_="panel")
            for f in summary.faults
            if f.bot == conduct.bot
        ]
        more = _note("The rest are in faults.txt.") if sum(conduct.faults.values()) > FAULTS_KEPT else ""
        yield tag("details", tag("summary", f"What went wrong with {conduct.bot}"), faults, more)


def _bots(summary: Summary) -> Iterator[Content]:
    yield tag("h2", "Who played")
    yield table(
        ["Bot", "Source", "Hash of its folder"],
        [[c.bot, c.source, c.hash or "built in"] for c in summary.conduct],
    )
