"""Ratings and runs, printed for the terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.table import Table

from delve_clients import phrases
from delve_clients.terminal import console, plain, show
from delve_games.durations import format_duration
from delve_games.wording import count_of, percent
from delve_tournament.command_line import command_line

if TYPE_CHECKING:
    from rich.console import JustifyMethod

    from delve_tournament.ratings import Ratings
    from delve_tournament.runs.faults import Fault
    from delve_tournament.runs.summary import Summary

MAX_COLUMNS = 10
"""With more bots, the head-to-head is left to the report."""
_TEXT_WIDTH = 100
_COLUMN_GAP = 2
_LONGEST_UNBROKEN = 30
"""A longer word in a column of text may be continued on the next line."""


def show_ratings(ratings: Ratings) -> None:
    show(count_of(ratings.matches, "match"), "bold")
    faults = [f"{standing.faults:,}" for standing in ratings.standings]
    rated = {standing.bot for standing in ratings.standings}
    unrated = [bot for bot in ratings.withdrawn if bot not in rated]
    has_faults = unrated or any(standing.faults for standing in ratings.standings)
    _show_standings(ratings, unrated, [*faults, *["withdrawn"] * len(unrated)] if has_faults else None)
    notes = list(ratings.notes)
    if ratings.advantage:
        notes.append(f"The first seat is worth {phrases.elo_interval(ratings.advantage)} Elo.")
    _show_notes(notes)
    _show_luck(ratings)


def show_summary(summary: Summary) -> None:
    show(phrases.setting(summary), "bold")
    show(phrases.extent(summary))
    unrated = [conduct.bot for conduct in summary.unrated]
    _show_standings(summary.ratings, unrated, [phrases.faults(conduct) for conduct in summary.conduct])
    _show_notes([*summary.ratings.notes, *summary.notes, *phrases.edge(summary)])
    _show_luck(summary.ratings)
    if 0 < len(summary.standings) <= MAX_COLUMNS:
        _show_head_to_head(summary)
    _show_play(summary)
    _show_faults(summary)
    show(f"\nThe run is in {summary.folder}. For charts: {command_line('report', summary.folder)}")
    if summary.comparison:
        answer, *reasons = phrases.verdict(summary.comparison)
        show(f"\n{answer}", "bold")
        for reason in reasons:
            show(reason)


def _show_standings(ratings: Ratings, unrated: Sequence[str], faults: Sequence[str] | None) -> None:
    """`faults` has a cell for each standing, and then for each unrated bot."""
    rows = []
    for standing in ratings.standings:
        place = ratings.groups[standing.group].index(standing.bot) + 1
        label = f"{_group_letter(standing.group)}{place}" if len(ratings.groups) > 1 else str(place)
        rows.append([label, standing.bot, *phrases.standing_cells(standing)])
    rows += [["-", bot, *phrases.UNRATED_CELLS] for bot in unrated]
    if faults:
        rows = [[*row, cell] for row, cell in zip(rows, faults, strict=True)]
    headings = ["#", "Bot", *phrases.STANDING_HEADINGS]
    show_columns([*headings, "Faults"] if faults else headings, rows, name_column=1)


def _show_luck(ratings: Ratings) -> None:
    if rows := phrases.luck_rows(ratings.standings):
        show_columns(phrases.LUCK_HEADINGS, rows)


def _group_letter(group: int) -> str:
    return chr(ord("A") + group) if group < 26 else f"{group + 1}."


def _show_head_to_head(summary: Summary) -> None:
    bots = [standing.bot for standing in summary.standings]
    by_name = sum(len(bot) + 3 for bot in bots) + max(map(len, bots)) < 70
    places = 1 if by_name else 0
    headings = bots if by_name else [f"#{place}" for place in range(1, len(bots) + 1)]
    rows = []
    for bot, heading in zip(bots, headings, strict=True):
        scores = (percent(summary.head_to_head.between(bot, other), places) or "-" for other in bots)
        rows.append([bot if by_name else f"{heading} {bot}", *scores])
    show_columns(["Score against", *headings], rows)


def _show_play(summary: Summary) -> None:
    roles = (summary.roles or ()) if summary.standings else ()
    rows = []
    for conduct in summary.conduct:
        scores = map(percent, summary.seat_scores.of(conduct.bot)[: len(roles)])
        seconds = conduct.move_seconds, conduct.longest_seconds
        times = map(format_duration, seconds) if conduct.moves else ("-", "-")
        rows.append([conduct.bot, *scores, f"{conduct.moves:,}", *times])
    show_columns(["Bot", *(f"As {role}" for role in roles), "Moves", "Time a move", "Longest"], rows)


def _show_faults(summary: Summary) -> None:
    firsts: dict[tuple[str, str], Fault] = {}
    for fault in summary.faults:
        firsts.setdefault((fault.bot, fault.kind), fault)
    for fault in firsts.values():
        show(f"\n{fault.describe()}")
    for conduct in summary.conduct:
        if conduct.withdrawn_after is not None:
            show(f"\n{phrases.withdrawal(conduct)}", "bold")
    if len(summary.faults) > len(firsts):
        show(f"\nEvery fault is listed in {summary.folder / 'faults.txt'}.")


def _show_notes(notes: Sequence[str]) -> None:
    if notes:
        show()
    for note in notes:
        width = min(console().width, _TEXT_WIDTH)
        show(textwrap.fill(note, width, break_long_words=False, break_on_hyphens=False))


def show_columns(headings: Sequence[str], rows: Iterable[Sequence[str]], name_column: int = 0) -> None:
    """Prints rows under headings, with every cell whole at any terminal width.

    The name column wraps between words. Columns that still do not fit are printed in further blocks below,
    each of which repeats the name column.
    """
    columns = [[plain(cell) for cell in column] for column in zip(headings, *rows, strict=True)]
    widths = [max(cell.cell_len for cell in column) for column in columns]
    longest_word = max(cell_len(word) for cell in columns[name_column] for word in ["", *cell.plain.split()])
    full_name_width, widths[name_column] = widths[name_column], min(longest_word, _LONGEST_UNBROKEN)

    def width_of(part: Sequence[int]) -> int:
        return sum(widths[column] + _COLUMN_GAP for column in part) - _COLUMN_GAP

    parts = [[name_column]]
    for column in range(len(columns)):
        if column != name_column:
            if len(parts[-1]) > 1 and width_of([*parts[-1], column]) > console().width:
                parts.append([name_column])
            parts[-1].append(column)

    for part in map(sorted, parts):
        spare = max(min(console().width - width_of(part), full_name_width - widths[name_column]), 0)
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        grid.width = width_of(part) + spare
        for column in part:
            is_name = column == name_column
            justify: JustifyMethod = "left" if is_name or headings[column] == "Faults" else "right"
            grid.add_column(columns[column][0], justify=justify, no_wrap=not is_name, overflow="fold")
        for row in zip(*(columns[column][1:] for column in part), strict=True):
            grid.add_row(*row)
        show()
        console().print(grid, crop=False)
