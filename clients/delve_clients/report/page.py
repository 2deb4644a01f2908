"""The report's sections."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import htpy as h

from delve_clients import phrases
from delve_clients.report.charts import MAX_LINES, Axis, Range, line_chart, range_chart
from delve_clients.report.league import league_sections
from delve_clients.report.losses import DEFAULT_DECISIONS, losses_section
from delve_clients.report.markup import OPENING, document, html_table, note
from delve_clients.report.rating_charts import head_to_head_map, ratings_chart
from delve_games.durations import format_duration
from delve_games.errors import InputError
from delve_games.text_files import check_unused
from delve_games.wording import percent
from delve_hub.league import League
from delve_hub.league.database import holds_league
from delve_tournament.driver import Progress
from delve_tournament.ratings import Ratings
from delve_tournament.runs.results import read_results
from delve_tournament.runs.store import Store
from delve_tournament.runs.summary import FAULTS_KEPT, Summary, rating_history, summarise

_NAME = "report.html"
_ABOUT_ADJUSTED = (
    "Raw figures count the results as they fell. Adjusted ones have the luck of the cards and dice taken "
    "out: here the Elo, its interval, and the chance of being above the next bot."
)


def write_report(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    decisions: int = DEFAULT_DECISIONS,
    progress: Progress | None = None,
) -> Path:
    """Writes the page about a run or a league, by default as report.html in its folder. Returns its path.

    For a run, it judges this many `decisions` of each bot, to show where it loses. 0 leaves that out.
    """
    if decisions < 0:
        raise InputError(f"--decisions must be 0 or more, not {decisions}.")
    if out and Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end its name with .html, not as in {out}.")
    if holds_league(Path(folder)):
        league = League(folder)
        with contextlib.closing(league.db):
            return _write(Path(out or league.folder / _NAME), league.rules.name, league_sections(league))
    with Store.read(Path(folder)) as store:
        results = read_results(store)
        summary, history = summarise(store, results), rating_history(store, results)
    setting = h.p[phrases.setting(summary), h.br, phrases.extent(summary)]
    body: list[h.Node] = [setting, _verdict(summary), _ratings(summary)]
    if summary.standings:
        body += [_head_to_head(summary), _history(summary, history), _seats(summary)]
    if decisions:
        body.append(losses_section(summary, decisions, progress or Progress()))
    body += [_think_times(summary), _faults(summary), _bots(summary)]
    return _write(
        Path(out or summary.folder / _NAME), f"{summary.title}: {summary.folder.resolve().name}", body
    )


def _write(path: Path, title: str, body: h.Node) -> Path:
    try:
        if not _is_report(path):
            check_unused(path)
        path.write_bytes(document(title, body).encode(errors="replace"))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
    return path


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(OPENING)) == OPENING.encode()


def _verdict(summary: Summary) -> Iterator[h.Node]:
    if summary.comparison:
        answer, *reasons = phrases.verdict(summary.comparison)
        yield h.div(".panel")[h.p[h.strong[answer]], (h.p[reason] for reason in reasons)]


def _ratings(summary: Summary) -> Iterator[h.Node]:
    standings, is_adjusted = summary.standings, bool(summary.ratings.variance_saved)
    kind = "Adjusted" if is_adjusted else "Raw"
    yield h.h2["Ratings"]
    if standings:
        yield ratings_chart(standings, kind)
    cells = [*map(phrases.standing_cells, standings), *[phrases.UNRATED_CELLS] * len(summary.unrated)]
    rows = [[c.bot, *own, phrases.faults(c)] for c, own in zip(summary.conduct, cells, strict=True)]
    yield html_table(_qualified(["Bot", *phrases.STANDING_HEADINGS, "Faults"], kind), rows)
    if standings:
        yield note(_ABOUT_ADJUSTED if is_adjusted else "Raw figures count the results as they fell.")
    yield map(note, [*summary.ratings.notes, *summary.notes])
    if rows := phrases.luck_rows(standings):
        yield html_table(_qualified(phrases.LUCK_HEADINGS, kind), rows)


def _qualified(headings: Sequence[str], kind_of_elo: str) -> list[str]:
    """Returns the headings, with each rating and score called raw or adjusted."""
    longer = {"Elo": f"{kind_of_elo} Elo", "Score": "Raw score", "Without luck": "Adjusted score"}
    return [longer.get(heading, heading) for heading in headings]


def _head_to_head(summary: Summary) -> Iterator[h.Node]:
    yield h.h2["Head to head"]
    yield head_to_head_map([standing.bot for standing in summary.standings], summary.head_to_head)


def _history(summary: Summary, history: list[Ratings]) -> Iterator[h.Node]:
    points: dict[str, list[tuple[float, float]]] = {standing.bot: [] for standing in summary.standings}
    for ratings in history:
        for standing in ratings.standings:
            if not standing.is_bound:
                points[standing.bot].append((ratings.matches, (standing.raw or standing).elo))
    lines = dict([(bot, line) for bot, line in points.items() if line][:MAX_LINES])
    yield h.h2["As the run went on"]
    if not lines:
        yield note("No rating has a whole interval, so there is no line to draw.")
        return
    cut = f" The best {MAX_LINES} are shown." if len(lines) == MAX_LINES < len(points) else ""
    yield note(
        f"Raw Elo, against the number of matches played. A rating is left out while it is only a bound.{cut}"
    )
    up = Axis.around((elo for line in lines.values() for _, elo in line), "{:.0f}".format)
    yield line_chart(lines, Axis.up_to(summary.ratings.matches), up, "Each bot's rating as the run went on")


def _seats(summary: Summary) -> Iterator[h.Node]:
    seats = summary.seat_scores.seats
    names = summary.roles or [f"Seat {seat.seat}" for seat in seats]
    ranges = [Range(names[s.seat], s.score, s.low, s.high, percent(s.score)) for s in seats]
    ends = [0.5, *(end for seat in seats for end in (seat.low, seat.high))]
    yield h.h2["The edge of each seat"]
    explanation = "Each seat's raw score, with 95% intervals. A fair seat scores 50%."
    yield note(" ".join([explanation, *phrases.edge(summary)]))
    yield range_chart(ranges, Axis.around(ends, "{:.0%}".format, least_step=0.01))
    rows = [[s.bot, *map(percent, summary.seat_scores.of(s.bot))] for s in summary.standings]
    yield note("Each bot's raw score in each seat.")
    yield html_table(["Bot", *names], rows)


def _think_times(summary: Summary) -> Iterator[h.Node]:
    ranges = []
    for conduct in summary.conduct:
        if conduct.move_seconds > 0:
            mean, longest = conduct.move_seconds, conduct.longest_seconds
            caption = f"{format_duration(mean)}, up to {format_duration(longest)}"
            low, high = math.log10(mean), math.log10(longest)
            ranges.append(Range(conduct.bot, low, low, high, caption))
    yield h.h2["Think times"]
    if not ranges:
        yield note("No bot made a move.")
        return
    ends = [end for bot in ranges for end in (bot.low, bot.high) if end is not None]
    first, last = math.floor(min(ends)), math.ceil(max(ends))
    ticks = {float(power): format_duration(10.0**power) for power in range(first, last + 1)}
    yield note(
        "The mean for a move, and a bar out to the longest. They include the trip to the bot and back."
    )
    yield range_chart(ranges, Axis(first - 0.1, last + 0.1, ticks))


def _faults(summary: Summary) -> Iterator[h.Node]:
    yield h.h2["Faults"]
    faulty = [conduct for conduct in summary.conduct if any(conduct.faults.values())]
    if not faulty:
        yield h.p["No bot crashed, ran out of time or gave an illegal answer."]
        return
    rows = [[c.bot, *(f"{count:,}" for count in (*c.faults.values(), c.forfeited))] for c in faulty]
    yield html_table(["Bot", *map(str.title, faulty[0].faults), "Forfeited unplayed"], rows)
    for conduct in faulty:
        if conduct.withdrawn_after is not None:
            yield h.p[phrases.withdrawal(conduct)]
    for conduct in faulty:
        own = (fault for fault in summary.faults if fault.bot == conduct.bot)
        faults = [h.pre(".panel")[fault.describe(with_log=False)] for fault in own]
        more = note("The rest are in faults.txt.") if sum(conduct.faults.values()) > FAULTS_KEPT else ""
        yield h.details[h.summary[f"What went wrong with {conduct.bot}"], faults, more]


def _bots(summary: Summary) -> Iterator[h.Node]:
    yield h.h2["Who played"]
    rows = [[c.bot, c.source, c.hash or "built in"] for c in summary.conduct]
    yield html_table(["Bot", "Source", "Hash of its folder"], rows)
