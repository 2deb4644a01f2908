"""What the cells of a results file may hold."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

import numpy as np

from delve_games.errors import InputError
from delve_games.spreadsheet_text import as_text, from_text
from delve_tournament.ratings.results import MAX_PLAYERS, Ints
from delve_tournament.ratings.spreadsheet import clean, column_name

DID_NOT_FINISH, DID_NOT_START = math.inf, -math.inf
"""These stand in for a rank."""

_UNFINISHED = ("", "*")
_MISSING = ("-", "–", "—", "?", "na", "n/a", "#n/a", "null", "none", "\\n")
"""What programs write for no value. A match of two is then unfinished, and in a race it is no place."""
_NOT_PLAYED = ("nan", "tbd", "tba", "postponed", "cancelled", "canceled", "abandoned", "no result", "void")
_NOT_FINISHED = (
    *("dnf", "didnotfinish", "ret", "retired", "nc", "notclassified", "otl"),
    *("dsq", "dq", "disq", "disqualified", "ex", "excluded", "forfeit"),
)
_NO_PLACE_LETTERS = ("r", "n", "d", "e")
"""These are short for some of the same, but only as a rank. As a score, E is golf's even par."""
_NOT_STARTED = ("dns", "didnotstart", "dnq", "dnpq", "didnotqualify", "dnp", "wd", "withdrawn", "scratched")
_DRAW = re.compile(r"(draw|drawn|tie|tied)( ?\(.*\))?|both[ _]?bad|d|x|t|=|½|0[.,]5|1/2")
_PLACE = re.compile(r"[t=p#]?(\d{1,6})(?:st|nd|rd|th|[.=t])?")
_SCORELINE = re.compile(r"(\d{1,9}(?:\.\d+)?)-(\d{1,9}(?:\.\d+)?)")
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?P<mark>[,. '\u00a0\u202f])\d{3}(?:(?P=mark)\d{3})*(?!(?P=mark))([.,]\d+)?"
)
_NO = ("", "0", "-", "no", "none", "false", "na", "n/a", "null")
_SPELT_RESULTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "0.5-0.5": 0.5, "1/2": 0.5}
_RESULT_WORDS = {"w": 1.0, "win": 1.0, "l": 0.0, "loss": 0.0}
_RESULT_SPELLING = str.maketrans({"½": "1/2", "–": "-", "−": "-", "—": "-", ":": "-", ",": ".", " ": None})
_DECIMAL = re.compile(r"\+?(\d+([.,]\d+)?|[.,]\d+)([eE][+-]?\d+)?")
_LARGEST_NUMBER, _LARGEST_POINTS = 10**9, 10**15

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
            raise BadCellError(f"the name {quoted(name)} runs over several lines. Is a quote left open?")
        if _UNWRITABLE.search(name):
            raise BadCellError(f"the name {quoted(name)} holds a tab or a control character. Remove it.")
        name = from_text(name)
        if name not in self._numbers and len(self._numbers) == MAX_PLAYERS:
            raise BadCellError(f"{quoted(name)} is one player over the limit of {MAX_PLAYERS:,}.")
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
    if is_unfinished(text):
        return None
    if scores := _SCORELINE.fullmatch(text):
        first, second = map(float, scores.groups())
        return 0.5 if first == second else float(first > second)
    score = _SPELT_RESULTS.get(text, _RESULT_WORDS.get(text.casefold(), _number(text)))
    if score not in (0, 0.5, 1):
        raise BadCellError(
            f"{quoted(cell)} is not a result. Use 1, 0.5 or 0, a score such as 2-1 or 1/2-1/2, "
            "the winner's name, draw, or * for a match that is unfinished."
        )
    return score


def is_unfinished(cell: str) -> bool:
    """Returns whether the result, the winner or a score of a match of two says that it has none."""
    return clean(cell).casefold() in (*_UNFINISHED, *_MISSING, *_NOT_PLAYED)


def is_missing(cell: str) -> bool:
    """Returns whether a cell has no value, and does not say why."""
    return clean(cell).casefold() in ("", "nan", *_MISSING)


def is_draw(cell: str) -> bool:
    return bool(_DRAW.fullmatch(clean(cell).casefold()))


def parse_score(cell: str, *, has_decimal_commas: bool) -> float | None:
    """Returns one side's score, or None for an unfinished match. One who did not finish has the least."""
    if is_unfinished(cell) or column_name(cell) in _NOT_STARTED:
        return None
    return -parse_points(cell, has_decimal_commas=has_decimal_commas)


def is_cut_result(cell: str, *, earlier: Iterable[str]) -> bool:
    """Returns whether a file's very last result is only the start of one, given the earlier results."""
    text = _spelling(cell)
    if text.isdecimal():
        others = {_spelling(other) for other in earlier}.difference(_UNFINISHED)
        return bool(others) and all("-" in other for other in others)
    if re.fullmatch(r"\d+-", text):
        return True
    is_whole = text in (*_SPELT_RESULTS, "0.5")
    return not is_whole and any(full.startswith(text) for full in (*_SPELT_RESULTS, "1.0"))


def parse_rank(cell: str) -> float:
    """Returns a rank, DID_NOT_FINISH, DID_NOT_START, or NaN for an unfinished match."""
    text = clean(cell)
    if (rank := _number(text)) is not None or (rank := _no_place(text)) is not None:
        return rank
    if text.casefold() in _NO_PLACE_LETTERS:
        return DID_NOT_FINISH
    if not (place := _PLACE.fullmatch(text.casefold().removeprefix("'"))):
        raise BadCellError(f"{quoted(cell)} is not a rank. Use a number, with 1 for the best, or DNF.")
    return float(place[1])


def parse_points(cell: str, *, has_decimal_commas: bool) -> float:
    """Returns what `parse_rank` does, for a cell in which the most is best."""
    text = clean(cell).removeprefix("'")
    if (rank := _no_place(text)) is not None:
        return rank
    is_negative = text[:1] in ("-", "−", "–")
    digits = text[1:] if is_negative else text
    if grouped := _GROUPED.fullmatch(digits):
        if digits.count(grouped["mark"]) > 1 or grouped[2] or grouped["mark"] not in ".,":
            digits = digits.replace(grouped["mark"], "")
        elif (grouped["mark"] == ",") != has_decimal_commas:
            raise BadCellError(
                f"{quoted(cell)} could be in thousands, or have decimals. Save the numbers with no mark "
                f"between thousands, and with a decimal {'comma' if has_decimal_commas else 'point'}."
            )
    if (points := _number(digits, largest=_LARGEST_POINTS)) is None:
        raise BadCellError(f"{quoted(cell)} is not a score. Use a number, or DNF.")
    return points if is_negative else -points


def is_number(cell: str) -> bool:
    return _number(clean(cell).removeprefix("-")) is not None


def _no_place(text: str) -> float | None:
    """Returns what stands in for a rank, if the text says that there is none."""
    if text in _UNFINISHED:
        return math.nan
    if text.casefold() in _MISSING or column_name(text) in _NOT_FINISHED:
        return DID_NOT_FINISH
    return DID_NOT_START if column_name(text) in _NOT_STARTED else None


def parse_count(cell: str, what: str) -> int:
    number = _number(clean(cell))
    if number is None or not number.is_integer():
        raise BadCellError(f"{quoted(cell)} is not a {what}. Use a whole number from 0 up.")
    return int(number)


def parse_flag(cell: str) -> bool:
    """Returns whether a cell says yes. Any text does, such as a fault's name, but the usual words for no."""
    return clean(cell).casefold() not in _NO


def _spelling(cell: str) -> str:
    return clean(cell).removeprefix("'").translate(_RESULT_SPELLING)


def _number(text: str, largest: float = _LARGEST_NUMBER) -> float | None:
    """Reads a number from 0 up, with a decimal point, a decimal comma or neither."""
    text = text.removeprefix("'")
    number = float(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else math.inf
    return number if number <= largest else None


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}...")
