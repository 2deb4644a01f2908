"""Keeps a spreadsheet from running users' text as a formula."""

from __future__ import annotations

import re

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Text that already has
# apostrophes there gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*[=+\-@]")


def as_text(text: str) -> str:
    """Returns the cell that holds `text`."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
