"""Reads results that have one row for each seat of a match."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import itemgetter

import numpy as np

from delve_games.wording import count_of
from delve_tournament.ratings.cells import (
    DID_NOT_FINISH,
    DID_NOT_START,
    BadCellError,
    PlayerNumbers,
    parse_count,
    parse_flag,
    parse_points,
    parse_rank,
)
from delve_tournament.ratings.layouts import RANKS, Layout
from delve_tournament.ratings.results import MAX_SEATS, Bools, Floats, Ints, Results
from delve_tournament.ratings.run_columns import Origin, RunColumns
from delve_tournament.ratings.spreadsheet import Sheet, clean

_CHECK_MATCH = "or name the columns that tell matches apart, as in --column match=season+round"


@dataclass(frozen=True, eq=False)
class _SeatRows:
    """A file's rows, sorted by match and then by seat."""

    labels: list[str]  # of the matches, in the order in which they first appear
    numbering: PlayerNumbers
    line: Ints
    match: Ints
    seat: Ints  # the line, in a file without seats
    player: Ints
    rank: Floats  # as `rank_reader` gives it
    fault: Bools


def read_seat_rows(sheet: Sheet, layout: Layout) -> tuple[Results, Origin | None]:
    of_run = RunColumns.of(sheet)
    rows = _read_rows(sheet, layout, of_run)
    has_seats = sheet.column("seat") is not None
    sizes = np.bincount(rows.match)
    first_player = rows.player[sizes.cumsum() - sizes]
    is_self_play = (sizes > 1) & (np.bincount(rows.match, rows.player != first_player[rows.match]) == 0)
    _refuse_duplicates(sheet, rows, has_seats, is_self_play)
    finished, unseen = _finished_matches(sheet, layout, rows, sizes)
    if (is_invalid := finished & ((sizes < 2) | (sizes > MAX_SEATS))).any():
        match = int(is_invalid.argmax())
        problem = f"match {rows.labels[match]!r} needs from 2 to {MAX_SEATS} rows, and has {sizes[match]}."
        raise sheet.error(rows.line[rows.match == match].min(), f"{problem} Check the match column.")

    started = rows.rank != DID_NOT_START
    starters = np.bincount(rows.match, started).astype(np.int64)
    finished &= (starters > 1) & (np.bincount(rows.match, np.isfinite(rows.rank)) > 0)
    rated = finished & ~is_self_play
    kept = rated[rows.match] & started
    rank = rows.rank[kept]
    # Rows in finishing order say nothing about seats. Rows in any other order are taken to be in seat order.
    in_finishing_order = bool(np.all((rank[1:] >= rank[:-1]) | (np.diff(rows.match[kept]) != 0)))
    notes = _notes(np.count_nonzero(rank == DID_NOT_FINISH), np.count_nonzero(rated[rows.match] & ~started))
    if layout.form != RANKS or not np.isfinite(rank).all() or np.any(rank % 1):
        rank = 1 + np.unique(rank, return_inverse=True)[1].astype(np.float64)
    names, player = rows.numbering.playing(rows.player[kept])
    results = Results(
        players=names,
        starts=np.append(0, starters[rated].cumsum()),
        player=player,
        rank=rank.astype(np.int64),
        seated=has_seats or not in_finishing_order,
        faults=None if sheet.column("fault") is None else rows.fault[kept],
        skipped=int(np.count_nonzero(~rated)) + unseen,
        self_play=int(np.count_nonzero(finished & is_self_play)),
        notes=notes,
    )
    return of_run.complete(results, rated, rows.numbering.names) if of_run else (results, None)


def rank_reader(sheet: Sheet, layout: Layout) -> Callable[[str], float]:
    """Returns what reads a cell of the layout's last column. The lowest is best, and NaN is unfinished."""
    if layout.form == RANKS:
        return parse_rank
    return lambda cell: parse_points(cell, has_decimal_commas=sheet.has_decimal_commas)


def _notes(not_finished: int | np.intp, not_started: int | np.intp) -> tuple[str, ...]:
    notes = []
    if not_finished:
        notes.append(
            f"Players who did not finish share the last place ({count_of(int(not_finished), 'row')})."
        )
    if not_started:
        notes.append(f"Players who did not start are left out ({count_of(int(not_started), 'row')}).")
    return tuple(notes)


def _label(layout: Layout, cells: list[str]) -> str:
    """Returns what tells a row's match from the others."""
    return " / ".join(filter(None, (clean(cells[at]) for at in layout.columns["match"])))


def _read_rows(sheet: Sheet, layout: Layout, of_run: RunColumns | None) -> _SeatRows:
    match_cells, player_at = itemgetter(*layout.columns["match"]), layout.at("player")
    rank_at, seat_at, fault_at = layout.at(layout.form[-1]), sheet.column("seat"), sheet.column("fault")
    numbering = PlayerNumbers()
    player_in, fault_in = cache(numbering.number), cache(parse_flag)
    rank_in = cache(rank_reader(sheet, layout))
    seat_in = cache(lambda cell: parse_count(cell, "seat"))
    labels: dict[str, int] = {}
    values = array("d")
    match_cell, match = None, 0
    for line, cells in sheet.rows():
        try:
            rank, player = rank_in(cells[rank_at]), player_in(cells[player_at])
            seat = line if seat_at is None else seat_in(cells[seat_at])
            if match_cells(cells) != match_cell:
                if not (label := _label(layout, cells)):
                    raise BadCellError("the match is empty. Give every row its match.")
                match_cell, match = match_cells(cells), labels.setdefault(label, len(labels))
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


def _refuse_duplicates(sheet: Sheet, rows: _SeatRows, has_seats: bool, is_self_play: Bools) -> None:
    """Raises InputError if a match id is used twice. A player may have two seats only with a seat column."""
    key = (rows.match << 32) + (rows.seat if has_seats else rows.player)
    order = np.argsort(key, kind="stable")
    duplicates = order[1:][np.diff(key[order]) == 0]
    if not has_seats:
        duplicates = duplicates[~is_self_play[rows.match[duplicates]]]
    if len(duplicates):
        row = duplicates[rows.line[duplicates].argmin()]
        what = f"seat {rows.seat[row]}" if has_seats else repr(rows.numbering.names[rows.player[row]])
        problem = f"match {rows.labels[rows.match[row]]!r} already has {what}."
        raise sheet.error(rows.line[row], f"{problem} Give each match its own id, {_CHECK_MATCH}.")


def _finished_matches(sheet: Sheet, layout: Layout, rows: _SeatRows, sizes: Ints) -> tuple[Bools, int]:
    """Returns which matches are whole, and 1 if a row that is cut off began another."""
    finished = np.ones(len(sizes), np.bool_)
    finished[rows.match[np.isnan(rows.rank)]] = False
    last = int(rows.match[rows.line.argmax()]) if len(sizes) else None
    unseen = 0
    if (cells := sheet.cut_off) is not None:
        is_label_whole = max(layout.columns["match"]) < len(cells) - 1  # The last cell may be cut.
        label = _label(layout, cells) if is_label_whole else None
        if label is not None and label in rows.labels:
            finished[rows.labels.index(label)] = False
        elif label is None and last is not None and sizes[last] < sizes[last - 1]:
            finished[last] = False
        else:
            unseen = 1
    if last is not None and sizes[last] == 1:
        finished[last] = False
    return finished, unseen
