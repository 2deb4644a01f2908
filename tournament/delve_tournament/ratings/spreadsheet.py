"""Reads CSV files as spreadsheets and people save it."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE, read_text

MAX_BYTES = 256 * MEGABYTE
MAX_TITLE_LINES = 100
_DELIMITERS = ",;\t|"
_INVISIBLE = "\ufeff\u200b"


class NoHeaderError(InputError):
    """The error for a file in which no line near the top has the columns that are needed."""

    def __init__(self, path: Path, table: list[list[str]]) -> None:
        super().__init__(f"{path} needs a header.")
        self.table = table
        """The file's first rows, from the one that looks most like a header."""


class Sheet:
    """A CSV file whose header is the first line with cells that `is_header` accepts.

    Raises:
        InputError: if the file cannot be read, or no such header is near its top.
    """

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool]) -> None:
        self.path, self._is_header = path, is_header
        self.cut_off: list[str] | None = None  # a last row that stops short, once `rows` has reached it
        self._text = read_text(path, max_bytes=MAX_BYTES)
        self._at_end = False
        self._header_line, self._delimiter, self.titles = self._find_header()
        self._header = list(map(column_name, self.titles))
        # The last line, if it has no line end, and so may be cut off.
        self.open_line = None if self._text.endswith("\n") else self._text.count("\n") + 1

    def column(self, name: str) -> int | None:
        """Returns the position of a column, or None if there is none."""
        if self._header.count(name) > 1:
            raise self.error(self._header_line, f"two columns are called {name!r}. Rename or remove one.")
        return self._header.index(name) if name in self._header else None

    def has_column(self, name: str) -> bool:
        return name in self._header

    @property
    def has_decimal_commas(self) -> bool:
        """Spreadsheets part cells with semicolons where the comma is the decimal mark."""
        return self._delimiter == ";"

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
        return not filled or is_comment or self._is_header(list(map(clean, cells)))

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

    def _find_header(self) -> tuple[int, str, list[str]]:
        """Returns the header's line, the delimiter, and the header's cells."""
        tables: dict[str, list[list[str]]] = {delimiter: [] for delimiter in _DELIMITERS}
        for line, text in enumerate(itertools.islice(self._lines(), MAX_TITLE_LINES + 1), start=1):
            for delimiter, table in tables.items():
                text = text[: csv.field_size_limit()]
                cells = list(map(clean, next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))))
                if self._is_header(cells):
                    return line, delimiter, cells
                if any(cells):
                    table.append(cells)
        raise NoHeaderError(self.path, max(map(_without_title, tables.values()), key=_count_delimiters))


def clean(cell: str) -> str:
    """Returns a cell without the spaces and invisible marks around it."""
    return cell.strip().strip(_INVISIBLE).strip()


def column_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _without_title(table: list[list[str]]) -> list[list[str]]:
    """Drops the first rows, up to one of the usual width that has most of its cells filled."""
    widths = Counter(len(cells) for cells in table if len(cells) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    return list(itertools.dropwhile(lambda row: len(row) < usual or 2 * sum(map(bool, row)) <= usual, table))


def _count_delimiters(table: list[list[str]]) -> int:
    return sum(len(cells) - 1 for cells in table)
