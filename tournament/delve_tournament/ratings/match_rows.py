"""Reads results that have one row for each match of two players."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from delve_tournament.ratings import headers
from delve_tournament.ratings.cells import (
    BadCellError,
    PlayerNumbers,
    is_cut_result,
    is_draw,
    is_missing,
    is_unfinished,
    parse_flag,
    parse_result,
    parse_score,
    quoted,
)
from delve_tournament.ratings.layouts import RESULT, SCORES, WINNER, WINNER_AND_LOSER, Layout
from delve_tournament.ratings.results import Results
from delve_tournament.ratings.spreadsheet import Sheet, clean, column_name

Outcome = Callable[[list[str]], float | None]
"""Returns the first player's score in a row, or None if the match is unfinished. Raises BadCellError."""


def read_match_rows(sheet: Sheet, layout: Layout) -> Results:
    first_at, second_at = (layout.at(role) for role in layout.form[:2])
    result_at = layout.at("result") if layout.form == RESULT else None
    outcome, numbering, result_cells = outcome_reader(sheet, layout), PlayerNumbers(), set[str]()
    player_in, first_title = cache(numbering.number), sheet.titles[first_at]
    player, scores, skipped, self_play = array("q"), array("d"), 0, 0
    for line, cells in sheet.rows():
        if result_at is not None:
            if line == sheet.open_line and is_cut_result(cells[result_at], earlier=result_cells):
                skipped += not sheet.is_filler(cells)
                continue
            result_cells.add(cells[result_at])
        elif clean(cells[first_at]) == first_title and sheet.is_filler(cells):
            continue  # A header that is repeated could pass for a winner and a loser.
        try:
            first, second = player_in(cells[first_at]), player_in(cells[second_at])
            score = outcome(cells)
        except BadCellError as problem:
            if sheet.is_filler(cells):
                continue
            raise sheet.error(line, str(problem)) from None
        if score is None or first == second:
            skipped += 1
            self_play += score is not None
        else:
            player.append(first)
            player.append(second)
            scores.append(score)
    first_score = np.array(scores)
    rank = 1 + np.column_stack([first_score < 0.5, first_score > 0.5]).ravel()
    names, index = numbering.playing(np.array(player))
    return Results(
        players=names,
        starts=np.arange(0, len(player) + 1, 2),
        player=index,
        rank=rank,
        seated=layout.form != WINNER_AND_LOSER,
        skipped=skipped + (sheet.cut_off is not None),
        self_play=self_play,
    )


def outcome_reader(sheet: Sheet, layout: Layout) -> Outcome:
    if layout.form == WINNER_AND_LOSER:
        return _by_order(sheet, layout)
    if layout.form == RESULT:
        return _by_result(sheet, layout)
    if layout.form == WINNER:
        return _by_winner(layout, "winner")
    by_scores = _by_scores(sheet, layout.at("score1"), layout.at("score2"))
    if layout.form == SCORES:
        return by_scores
    by_winner, winner_at = _by_winner(layout, "winner"), layout.at("winner")
    return lambda cells: by_scores(cells) if is_missing(cells[winner_at]) else by_winner(cells)


def _player_headers(layout: Layout) -> headers.Pair:
    return column_name(layout.title(layout.form[0])), column_name(layout.title(layout.form[1]))


def _by_order(sheet: Sheet, layout: Layout) -> Outcome:
    """The winner has won, unless a column marks a draw, or the two scores are equal."""
    if (
        draw_at := next((at for name in headers.DRAWS if (at := sheet.column(name)) is not None), None)
    ) is not None:
        return lambda cells: 0.5 if parse_flag(cells[draw_at]) else 1.0
    for pair in headers.score_pairs(_player_headers(layout)):
        first_at, second_at = map(sheet.column, pair)
        if first_at is not None and second_at is not None and pair != headers.RANKING_POINTS:
            return partial(_draw_or_win, _by_scores(sheet, first_at, second_at))
    return lambda _: 1.0


def _draw_or_win(by_scores: Outcome, cells: list[str]) -> float:
    try:
        return 0.5 if by_scores(cells) == 0.5 else 1.0
    except BadCellError:  # A score such as "walkover" does not change who won.
        return 1.0


def _side_letter(sheet: Sheet, layout: Layout) -> dict[str, float]:
    """Returns the score for W or L, if it stands for a side such as White or left, and not a win or a loss.

    Raises:
        InputError: if that changes the result, and the column's other letters do not tell which is meant.
    """
    sides = headers.winner_words(_player_headers(layout))
    for letter, opposite in (("w", "l"), ("l", "w")):
        if letter in sides and sides[letter] != parse_result(letter):
            used = {clean(cells[layout.at("result")]).casefold() for _, cells in sheet.rows()}
            has_other_side = any(side.isalpha() and len(side) == 1 for side in used & sides.keys() - {letter})
            if letter in used and has_other_side == (opposite in used):
                raise sheet.header_error(
                    f"the result {letter.upper()} could name a side, or say how the first player did. If it "
                    "names the winner's side, add --column winner=HEADER. If not, write 1 and 0."
                )
            return {letter: sides[letter]} if has_other_side else {}
    return {}


def _by_result(sheet: Sheet, layout: Layout) -> Outcome:
    result_at, by_winner, letters = (
        layout.at("result"),
        _by_winner(layout, "result"),
        _side_letter(sheet, layout),
    )

    @cache
    def score_in(cell: str) -> float | None:
        return letters.get(clean(cell).casefold(), parse_result(cell))

    def outcome(cells: list[str]) -> float | None:
        try:
            return score_in(cells[result_at])
        except BadCellError as problem:
            if clean(cells[result_at]).casefold() in ("x", "2"):  # In 1, X and 2, a 0 would be a draw.
                raise
            try:
                return by_winner(cells)
            except BadCellError:
                raise problem from None

    return outcome


def _by_winner(layout: Layout, role: str) -> Outcome:
    first_at, second_at, winner_at = layout.at("player1"), layout.at("player2"), layout.at(role)
    sides = headers.winner_words(_player_headers(layout))

    def outcome(cells: list[str]) -> float | None:
        winner, first, second = (clean(cells[at]) for at in (winner_at, first_at, second_at))
        if winner and winner in (first, second):
            return float(winner == first)
        if is_unfinished(winner):
            return None
        if (folded := winner.casefold()) in (first.casefold(), second.casefold()):
            return float(folded == first.casefold())
        if is_draw(winner):
            return 0.5
        if winner[0] in "-−" or (score := sides.get(column_name(winner))) is None:
            raise BadCellError(
                f"the winner {quoted(winner)} is neither {quoted(first)} nor {quoted(second)}. Write a "
                "player's name, or draw. If the column holds the first player's score, add "
                "--column result=HEADER."
            )
        return score

    return outcome


def _by_scores(sheet: Sheet, first_at: int, second_at: int) -> Outcome:
    score_in = cache(partial(parse_score, has_decimal_commas=sheet.has_decimal_commas))

    def outcome(cells: list[str]) -> float | None:
        first, second = score_in(cells[first_at]), score_in(cells[second_at])
        if first is None or second is None:
            return None
        return 0.5 if first == second else float(first > second)

    return outcome
