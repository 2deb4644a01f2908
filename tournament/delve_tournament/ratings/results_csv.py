"""Results as CSV: one row for each seat, or one row for each match of two players.

Each distinct cell is converted once, which makes a million rows quick to read.
"""

from __future__ import annotations

import csv
import io
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from delve_games.errors import DelveError
from delve_games.files import replacing
from delve_games.wording import join_words
from delve_tournament.ratings.cells import BadCellError, name_cell
from delve_tournament.ratings.layout_help import unclear_columns
from delve_tournament.ratings.layouts import POINTS, RANKS, RESULT, Layout, check_roles, find_layouts
from delve_tournament.ratings.match_rows import outcome_reader, read_match_rows
from delve_tournament.ratings.results import Results
from delve_tournament.ratings.run_columns import Origin
from delve_tournament.ratings.seat_rows import rank_reader, read_seat_rows
from delve_tournament.ratings.spreadsheet import NoHeaderError, Sheet, column_name

_ROWS_TRIED = 200
_WRITTEN = ("match", "seat", "player", "rank", "points", "fault")


def write_results_csv(
    path: str | os.PathLike[str], rows: Iterable[Sequence[Any]], more_columns: Sequence[str] = ()
) -> None:
    """Writes rows of match, seat, player, rank, points and fault, and then `more_columns`, as UTF-8.

    The file is replaced whole or not at all.

    Raises:
        InputError: if a name would not be read back the same.
        DelveError: if the file cannot be written.
    """
    cell_of = cache(name_cell)
    try:
        with replacing(Path(path)) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            writer = csv.writer(text, lineterminator="\n")
            writer.writerow([*_WRITTEN, *more_columns])
            writer.writerows((match, seat, cell_of(player), *rest) for match, seat, player, *rest in rows)
            text.detach()
    except OSError as error:
        raise DelveError(f"Cannot write {path}: {error.strerror}. Check the folder and the disk.") from None


def read_results_csv(path: str | os.PathLike[str], columns: Mapping[str, str] | None = None) -> Results:
    """Reads results in any of the forms of docs/ratings.md. `columns` gives a role's header if it is unusual.

    Unfinished matches, those of a player against itself, and the match of a cut-off last row are left out and
    counted in `skipped`. A run's file also gives what its folder would, but for the luck.

    Raises:
        InputError: if the columns are unclear, the file is over a limit, or it has a bad row, which is named
            by its line.
    """
    return read_results_file(Path(path), columns or {})[0]


def read_results_file(path: Path, columns: Mapping[str, str]) -> tuple[Results, Origin | None]:
    """Like `read_results_csv`, but also returns what the run that wrote the file, if any, says of itself."""
    check_roles(columns)
    try:
        sheet = Sheet(path, lambda titles: bool(find_layouts(titles, columns)))
    except NoHeaderError as error:
        raise unclear_columns(path, error.table, columns) from None
    layouts = find_layouts(sheet.titles, columns)
    layout = next((each for each in layouts if _reads_most_rows(sheet, each)), layouts[0])
    _refuse_unclear(sheet, layout, columns)
    if "match" in layout.form:
        results, origin = read_seat_rows(sheet, layout)
    else:
        results, origin = read_match_rows(sheet, layout), None
    return replace(results, notes=(*_layout_notes(path, layout, columns), *results.notes)), origin


def _reads_most_rows(sheet: Sheet, layout: Layout) -> bool:
    """Whether a layout fits the first rows. A column headed `result` may hold a margin, for example."""
    read = _row_check(sheet, layout)
    return sum(1 if read(cells) else -1 for _, cells in islice(sheet.rows(), _ROWS_TRIED)) >= 0


def _row_check(sheet: Sheet, layout: Layout) -> Callable[[list[str]], bool]:
    """Returns a test of whether a row says who won in a way that can be read."""
    outcome = None if "match" in layout.form else outcome_reader(sheet, layout)

    def can_read(cells: list[str]) -> bool:
        try:
            if outcome:
                outcome(cells)
            else:
                rank_reader(sheet, layout)(cells[layout.at(layout.form[-1])])
        except BadCellError:
            return False
        return True

    return can_read


def _refuse_unclear(sheet: Sheet, layout: Layout, given: Mapping[str, str]) -> None:
    """Raises InputError if a role's header is there twice, two roles share a column, or it is no header."""
    for role in layout.form:
        title = layout.title(role)
        if role not in given:
            sheet.column(column_name(title))
        elif sheet.titles.count(title) > 1 and not given[role].strip().isdecimal():
            raise sheet.header_error(
                f"two columns are called {title!r}. Give the number of one, as in "
                f"--column {role}={layout.at(role) + 1}."
            )
        other = next(each for each in layout.form if layout.columns[each] == layout.columns[role])
        if other != role:
            raise sheet.header_error(
                f"{title!r} cannot be both {other} and {role}. Give each its own column."
            )
    if len(given) == len(layout.form) > 2 and _row_check(sheet, layout)(sheet.titles):
        raise sheet.header_error(
            "this looks like a result, and not a header. Put a line of headers above it."
        )


def _layout_notes(path: Path, layout: Layout, given: Mapping[str, str]) -> list[str]:
    notes = []
    guessed = [role for role in layout.form if role not in given]
    if guessed and not (layout.is_standard and layout.form in (RANKS, RESULT, POINTS)):
        read = join_words([f"{role} from {layout.title(role)!r}" for role in layout.form])
        notes.append(f"In {path.name}, read {read}. --column ROLE=HEADER reads another column.")
    if layout.form == POINTS:
        flag = shlex.quote(f"rank={layout.title('points')}")
        notes.append(f"In {path.name}, the most points win. If the fewest do, use --column {flag}.")
    return notes
