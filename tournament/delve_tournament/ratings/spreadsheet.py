"""Reads CSV files as spreadsheets and people save it."""

from __future__ import annotations

import csv
import difflib
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE, read_text

MAX_BYTES = 256 * MEGABYTE
MAX_TITLE_LINES = 100
_DELIMITERS = ",;\t|"
_INVISIBLE = "\ufeff\u200b"


class NoHeaderError(InputError):
    """The error for a file in which no line near the top has the columns that are needed."""


class Sheet:
    """A CSV file whose header has all the columns of one of `forms`, in any order, case and spacing.

    Raises:
        InputError: if the file cannot be read, or no such header is near its top.
    """

    def __init__(self, path: Path, forms: Sequence[tuple[str, ...]]) -> None:
        self.path = path
        self.cut_off: list[str] | None = None  # a last row that stops short, once `rows` has reached it
        self._text = read_text(path, max_bytes=MAX_BYTES)
        self._at_end = False
        self._header_line, self._delimiter, cells, self.form = self._find_header(forms)
        self.titles = list(map(clean, cells))  # the header's cells, as they are written
        self._header = list(map(column_name, cells))
        # The last line, if it has no line end, and so may be cut off.
        self.open_line = None if self._text.endswith("\n") else self._text.count("\n") + 1

    def column(self, name: str) -> int | None:
        """Returns the position of a column, or None if there is none."""
        if self._header.count(name) > 1:
            raise self.error(self._header_line, f"two columns are called {name!r}. Rename or remove one.")
        return self._header.index(name) if name in self._header else None

    def has_column(self, name: str) -> bool:
        return name in self._header

    def form_columns(self) -> list[int]:
        """Returns the positions of the columns of `form`."""
        return [position for name in self.form if (position := self.column(name)) is not None]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yields each row under the header with its line number, padded to the width of the header."""
        self._at_end = False
        lines = itertools.islice(self._lines(), self._header_line, None)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)
        width, narrowest, line = len(self._header), len(self._header), self._header_line + 1
        try:
            for cells in reader:
                if self._at_end and line != self.open_line:
                    raise self.error(line, "a quote opens here and never closes. Close or remove it.")
                if self._at_end or (line == self.open_line and len(cells) < narrowest):
                    self.cut_off = cells if self._at_end or not self.is_filler(cells) else None
                    return
                if len(cells) != width and cells:
                    narrowest = min(narrowest, len(cells))
                    cells = self._fit(line, cells)
                if cells:
                    yield line, cells
                line = self._header_line + reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"{error}. Is a quote left open?") from None

    def is_filler(self, cells: list[str]) -> bool:
        """Returns whether a row is blank, a comment, a Markdown fence, or the header again."""
        filled = [text for cell in cells if (text := clean(cell))]
        is_comment = len(filled) == 1 and clean(cells[0]).startswith(("#", "```"))
        return not filled or is_comment or set(self.form) <= set(map(column_name, filled))

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")

    def header_error(self, problem: str) -> InputError:
        return self.error(self._header_line, problem)

    def _fit(self, line: int, cells: list[str]) -> list[str]:
        width = len(self._header)
        if any(map(clean, cells[width:])):
            problem = f"{len(cells)} values under a header of {width}."
            raise self.error(line, f"{problem} Put quotes round any value that holds {self._delimiter!r}.")
        return cells[:width] + [""] * (width - len(cells))

    def _lines(self) -> Iterator[str]:
        """Yields the lines a block at a time, since a StringIO takes four bytes for each character."""
        start = 0
        while start < len(self._text):
            end = self._text.find("\n", start + MEGABYTE) + 1 or len(self._text)
            yield from io.StringIO(self._text[start:end])
            start = end
        self._at_end = True

    def _find_header(self, forms: Sequence[tuple[str, ...]]) -> tuple[int, str, list[str], tuple[str, ...]]:
        nearest, hint = 0, ""
        for line, text in enumerate(itertools.islice(self._lines(), MAX_TITLE_LINES + 1), start=1):
            for delimiter in _DELIMITERS:
                cells = next(csv.reader([text[: csv.field_size_limit()]], delimiter=delimiter))
                header = [column_name(cell) for cell in cells]
                for form in forms:
                    missing = [name for name in form if name not in header]
                    if not missing:
                        return line, delimiter, cells, form
                    if len(form) - len(missing) > nearest:
                        nearest = len(form) - len(missing)
                        others = [name for name in header if name not in form]
                        hint = _missing_column(line, missing[0], others)
        wanted = " or ".join(f"`{','.join(form)}`" for form in forms)
        raise NoHeaderError(f"{self.path} needs a header with the columns {wanted}.{hint}")


def clean(cell: str) -> str:
    """Returns a cell without the spaces and invisible marks around it."""
    return cell.strip().strip(_INVISIBLE).strip()


def column_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _missing_column(line: int, name: str, others: list[str]) -> str:
    close = difflib.get_close_matches(name, others, n=1)
    return f" Line {line} has no {name!r}." + (f" Is {close[0]!r} meant to be {name!r}?" if close else "")
