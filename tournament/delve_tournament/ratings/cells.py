"""What the cells of a results file may hold."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

import numpy as np

from delve_games.errors import InputError
from delve_games.spreadsheet_text import as_text, from_text
from delve_tournament.ratings.results import MAX_PLAYERS, Ints
from delve_tournament.ratings.spreadsheet import clean

_UNFINISHED = ("", "*")
_NO = ("", "0", "-", "no", "none", "false", "na", "n/a", "null")
_SPELT_RESULTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "0.5-0.5": 0.5, "1/2": 0.5}
_RESULT_SPELLING = str.maketrans({"½": "1/2", "–": "-", "−": "-", "—": "-", ":": "-", ",": ".", " ": None})
_DECIMAL = re.compile(r"\+?(\d+([.,]\d+)?|[.,]\d+)([eE][+-]?\d+)?")
_LARGEST_NUMBER = 10**9

_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class BadCellError(Exception):
    """The error for a cell that cannot be read. The code that catches it adds the line number."""


class PlayerNumbers:
    """The players of a file, numbered in the order in which they appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def number(self, cell: str) -> int:
        name = clean(cell)
        if not name:
            raise BadCellError("a player's name is empty. Fill it in, or remove the row.")
        if "\n" in name:
            raise BadCellError(f"the name {_quoted(name)} runs over several lines. Is a quote left open?")
        if _UNWRITABLE.search(name):
            raise BadCellError(f"the name {_quoted(name)} holds a tab or a control character. Remove it.")
        name = from_text(name)
        if name not in self._numbers and len(self._numbers) == MAX_PLAYERS:
            raise BadCellError(f"{_quoted(name)} is one player over the limit of {MAX_PLAYERS:,}.")
        return self._numbers.setdefault(name, len(self._numbers))

    def playing(self, numbers: Ints) -> tuple[tuple[str, ...], Ints]:
        """Returns the names that `numbers` uses, and `numbers` as indices into them."""
        used = np.bincount(numbers, minlength=len(self._numbers)) > 0
        names = tuple(name for name, number in self._numbers.items() if used[number])
        return names, (used.cumsum() - 1)[numbers]


def name_cell(name: str) -> str:
    """Returns the cell that holds `name` as text. Raises InputError if it would not be read back the same."""
    if not name or name != clean(name) or _UNWRITABLE.search(name):
        raise InputError(f"{name!r} cannot be a bot's name. Use one line of text, with no space at its ends.")
    return as_text(name)


def parse_result(cell: str) -> float | None:
    """Returns the first player's score, or None for an unfinished game."""
    text = _spelling(cell)
    if text in _UNFINISHED:
        return None
    score = _SPELT_RESULTS.get(text, _number(text))
    if score not in (0, 0.5, 1):
        raise BadCellError(f"{_quoted(cell)} is not a result. Use 1, 0.5, 0, 1-0, 1/2-1/2, 0-1 or *.")
    return score


def is_cut_result(cell: str, *, earlier: Iterable[str]) -> bool:
    """Returns whether a file's very last result is only the start of one, given the earlier results."""
    text = _spelling(cell)
    if text in ("0", "1"):
        others = {_spelling(other) for other in earlier}.difference(_UNFINISHED)
        return bool(others) and all("-" in other for other in others)
    is_whole = text in (*_SPELT_RESULTS, "0.5")
    return not is_whole and any(full.startswith(text) for full in (*_SPELT_RESULTS, "1.0"))


def parse_rank(cell: str) -> float:
    """Returns a rank, or NaN for an unfinished match."""
    if (text := clean(cell)) in _UNFINISHED:
        return math.nan
    if (rank := _number(text)) is None:
        raise BadCellError(f"{_quoted(cell)} is not a rank. Use a number, with 1 for the best.")
    return rank


def parse_count(cell: str, what: str) -> int:
    number = _number(clean(cell))
    if number is None or not number.is_integer():
        raise BadCellError(f"{_quoted(cell)} is not a {what}. Use a whole number from 0 up.")
    return int(number)


def parse_flag(cell: str) -> bool:
    """Returns whether a cell says yes. Any text does, such as a fault's name, but the usual words for no."""
    return clean(cell).casefold() not in _NO


def _spelling(cell: str) -> str:
    return clean(cell).removeprefix("'").translate(_RESULT_SPELLING)


def _number(text: str) -> float | None:
    """Reads a number from 0 up, with a decimal point, a decimal comma or neither."""
    text = text.removeprefix("'")
    number = float(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else math.inf
    return number if number <= _LARGEST_NUMBER else None


def _quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}...")
