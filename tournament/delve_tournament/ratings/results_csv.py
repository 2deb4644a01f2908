"""Results as CSV: one row for each seat, or one row for each game of two players.

Each distinct cell is converted once, which makes a million rows quick to read.
"""

from __future__ import annotations

import csv
import io
import os
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from delve_games.errors import DelveError
from delve_games.files import replacing
from delve_tournament.ratings.cells import (
    BadCellError,
    PlayerNumbers,
    is_cut_result,
    name_cell,
    parse_count,
    parse_flag,
    parse_rank,
    parse_result,
)
from delve_tournament.ratings.results import MAX_SEATS, Bools, Floats, Ints, Results
from delve_tournament.ratings.run_columns import Origin, RunColumns
from delve_tournament.ratings.spreadsheet import Sheet, clean

_LONG_FORM = ("match", "player", "rank")
_TWO_PLAYER_FORM = ("player1", "player2", "result")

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


def read_results_csv(path: str | os.PathLike[str]) -> Results:
    """Reads `match,player,rank` (with `seat` and `fault` if they are there) or `player1,player2,result`.

    Unfinished matches, and the match of a cut-off last row, are left out and counted in `skipped`. A run's
    file also gives what its folder would, but for the luck.

    Raises:
        InputError: if the file is over a limit or has a bad row, which is named by its line.
    """
    return read_results_file(Path(path))[0]


def read_results_file(path: Path) -> tuple[Results, Origin | None]:
    """Like `read_results_csv`, but also returns what the run that wrote the file, if any, says of itself."""
    sheet = Sheet(path, (_LONG_FORM, _TWO_PLAYER_FORM))
    return _read_long_form(sheet) if sheet.form == _LONG_FORM else (_read_two_player_form(sheet), None)


def _read_two_player_form(sheet: Sheet) -> Results:
    first_at, second_at, result_at = sheet.form_columns()
    numbering, result_cells = PlayerNumbers(), set[str]()
    player_in, score_in = cache(numbering.number), cache(parse_result)
    player, scores, skipped = array("q"), array("d"), 0
    for line, cells in sheet.rows():
        if line == sheet.open_line and is_cut_result(cells[result_at], earlier=result_cells):
            skipped += not sheet.is_filler(cells)
            continue
        try:
            score = score_in(cells[result_at])
            result_cells.add(cells[result_at])
            first, second = player_in(cells[first_at]), player_in(cells[second_at])
            if first == second:
                raise BadCellError(f"{clean(cells[first_at])!r} plays itself. Give each entry its own name.")
        except BadCellError as problem:
            if sheet.is_filler(cells):
                continue
            raise sheet.error(line, str(problem)) from None
        if score is None:
            skipped += 1
        else:
            player.append(first)
            player.append(second)
            scores.append(score)
    first_score = np.array(scores)
    rank = 1 + np.column_stack([first_score < 0.5, first_score > 0.5]).ravel()
    names, index = numbering.playing(np.array(player))
    skipped += sheet.cut_off is not None
    return Results(names, np.arange(0, len(player) + 1, 2), index, rank, skipped=skipped)


@dataclass(frozen=True, eq=False)
class _SeatRows:
    """The rows of the long form, sorted by match and then by seat."""

    labels: list[str]  # of the matches, in the order in which they first appear
    numbering: PlayerNumbers
    line: Ints
    match: Ints
    seat: Ints  # the line, in a file without seats
    player: Ints
    rank: Floats  # NaN in an unfinished match
    fault: Bools


def _read_long_form(sheet: Sheet) -> tuple[Results, Origin | None]:
    of_run = RunColumns.of(sheet)
    rows = _read_seat_rows(sheet, of_run)
    has_seats = sheet.column("seat") is not None
    _refuse_duplicates(sheet, rows, has_seats)
    sizes = np.bincount(rows.match)
    finished, skipped = _finished_matches(sheet, rows, sizes)
    if (is_invalid := finished & ((sizes < 2) | (sizes > MAX_SEATS))).any():
        match = int(is_invalid.argmax())
        problem = f"match {rows.labels[match]!r} needs from 2 to {MAX_SEATS} rows, and has {sizes[match]}."
        raise sheet.error(rows.line[rows.match == match].min(), f"{problem} Check the match column.")

    kept = finished[rows.match]
    rank = rows.rank[kept]
    # Rows in finishing order say nothing about seats. Rows in any other order are taken to be in seat order.
    in_finishing_order = bool(np.all((np.diff(rank) >= 0) | (np.diff(rows.match[kept]) != 0)))
    if np.any(rank % 1):
        rank = 1 + np.unique(rank, return_inverse=True)[1].astype(np.float64)
    names, player = rows.numbering.playing(rows.player[kept])
    results = Results(
        players=names,
        starts=np.append(0, sizes[finished].cumsum()),
        player=player,
        rank=rank.astype(np.int64),
        seated=has_seats or not in_finishing_order,
        faults=None if sheet.column("fault") is None else rows.fault[kept],
        skipped=skipped,
    )
    return of_run.complete(results, finished, rows.numbering.names) if of_run else (results, None)


def _read_seat_rows(sheet: Sheet, of_run: RunColumns | None) -> _SeatRows:
    match_at, player_at, rank_at = sheet.form_columns()
    seat_at, fault_at = sheet.column("seat"), sheet.column("fault")
    numbering = PlayerNumbers()
    player_in, rank_in, fault_in = cache(numbering.number), cache(parse_rank), cache(parse_flag)
    seat_in = cache(lambda cell: parse_count(cell, "seat"))
    labels: dict[str, int] = {}
    values = array("d")
    match_cell, match = None, 0
    for line, cells in sheet.rows():
        try:
            rank, player = rank_in(cells[rank_at]), player_in(cells[player_at])
            seat = line if seat_at is None else seat_in(cells[seat_at])
            if cells[match_at] != match_cell:
                if not (label := clean(cells[match_at])):
                    raise BadCellError("the match is empty. Give every row its match.")
                match_cell, match = cells[match_at], labels.setdefault(label, len(labels))
            if of_run:
                of_run.add(cells, match, player)
        except BadCellError as problem:
            if sheet.is_filler(cells):
                continue
            raise sheet.error(line, str(problem)) from None
        values.fromlist([line, match, seat, player, rank, fault_at is not None and fault_in(cells[fault_at])])

    matrix = np.frombuffer(values).reshape(-1, 6)
    order = np.argsort((matrix[:, 1].astype(np.int64) << 32) + matrix[:, 2].astype(np.int64), kind="stable")
    lines, matches, places, numbers = (matrix[order, column].astype(np.int64) for column in range(4))
    return _SeatRows(
        list(labels), numbering, lines, matches, places, numbers, matrix[order, 4], matrix[order, 5] > 0
    )


def _refuse_duplicates(sheet: Sheet, rows: _SeatRows, has_seats: bool) -> None:
    """Raises InputError if a match id is used twice. A player may have two seats only with a seat column."""
    key = (rows.match << 32) + (rows.seat if has_seats else rows.player)
    order = np.argsort(key, kind="stable")
    duplicates = order[1:][np.diff(key[order]) == 0]
    if len(duplicates):
        row = duplicates[rows.line[duplicates].argmin()]
        what = f"seat {rows.seat[row]}" if has_seats else repr(rows.numbering.names[rows.player[row]])
        problem = f"match {rows.labels[rows.match[row]]!r} already has {what}. Give each match its own id."
        raise sheet.error(rows.line[row], problem)


def _finished_matches(sheet: Sheet, rows: _SeatRows, sizes: Ints) -> tuple[Bools, int]:
    """Returns which matches to keep, and how many are unfinished or cut off."""
    finished = np.ones(len(sizes), np.bool_)
    finished[rows.match[np.isnan(rows.rank)]] = False
    last = int(rows.match[rows.line.argmax()]) if len(sizes) else None
    unseen = 0
    if (cells := sheet.cut_off) is not None:
        match_at = sheet.form_columns()[0]
        label = clean(cells[match_at]) if match_at < len(cells) - 1 else None  # the last cell may be cut
        if label is not None and label in rows.labels:
            finished[rows.labels.index(label)] = False
        elif label is None and last is not None and sizes[last] < sizes[last - 1]:
            finished[last] = False
        else:
            unseen = 1
    if last is not None and sizes[last] == 1:
        finished[last] = False
    return finished, int(np.count_nonzero(~finished)) + unseen
