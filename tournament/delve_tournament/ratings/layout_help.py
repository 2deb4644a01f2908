"""The message for a results file whose columns are unclear."""

from __future__ import annotations

import difflib
import itertools
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from delve_games.errors import InputError, suggest
from delve_games.wording import join_words
from delve_tournament.ratings import headers
from delve_tournament.ratings.cells import is_number
from delve_tournament.ratings.layouts import FORMS, WINNER_AND_SCORES, Form, find_columns, locate
from delve_tournament.ratings.spreadsheet import column_name

_MAX_COLUMNS = 60
_MAX_TITLE = 40


class NoSuchColumnError(InputError):
    """The error for a header that the user gave, and that a file does not have."""


def unclear_columns(path: Path, table: Sequence[Sequence[str]], given: Mapping[str, str]) -> InputError:
    """Returns the error to raise. `table` is the file's first rows, from the one that may be its header."""
    titles = list(table[0][:_MAX_COLUMNS]) if table else []
    listed = [repr(title[:_MAX_TITLE]) for title in titles if title]
    # An InputError cuts a long line short, so a wide file's columns take several.
    lines = (listed[start : start + 8] for start in range(0, len(listed), 8))
    columns = join_words(listed) if len(listed) <= 8 else ",\n  ".join(map(", ".join, lines))
    for role, header in given.items():
        if titles and locate(table[0], role, header) is None:
            advice = suggest(header, [title[:_MAX_TITLE] for title in table[0] if title.isprintable()])
            return NoSuchColumnError(f"{path} has no column {header[:80]!r}, for the role {role}. {advice}")
    problem = f"{path} needs a header that says who played, and who won."
    if not listed:
        return InputError(f"{problem} Start it with a line such as player1,player2,result.")

    forms = [form for form in FORMS if form != WINNER_AND_SCORES and given.keys() <= set(form)]
    found = {form: find_columns(titles, given, form) for form in forms}
    guessed = {form: _guess(titles, table[1:], form, found[form]) for form in forms}
    forms.sort(key=lambda form: (len(guessed[form]) < len(form), -len(found[form]), -len(guessed[form])))
    misspelt = [
        f" Is {titles[at[0]][:_MAX_TITLE]!r} meant to be {role!r}?"
        for role, at in guessed[forms[0]].items()
        if role not in found[forms[0]] and _misspelling(titles, role) == at[0]
    ]
    ways = "".join(f"\n  {_flags(titles, form, guessed[form])}" for form in forms)
    return InputError(
        f"{problem} Its columns are {columns}.{''.join(misspelt)}\n"
        f"Say which is which in one of these ways. Any header filled in here is only a guess.{ways}"
    )


def _flags(titles: Sequence[str], form: Form, columns: Mapping[str, tuple[int, ...]]) -> str:
    def header(at: int) -> str:
        title = titles[at]
        is_usable = title and title.isprintable() and len(title) <= _MAX_TITLE and titles.count(title) == 1
        return title if is_usable else str(at + 1)

    texts = {role: "+".join(map(header, columns[role])) if role in columns else "HEADER" for role in form}
    return " ".join(f"--column {shlex.quote(f'{role}={text}')}" for role, text in texts.items())


def _guess(
    titles: Sequence[str], rows: Sequence[Sequence[str]], form: Form, found: Mapping[str, tuple[int, ...]]
) -> dict[str, tuple[int, ...]]:
    """Adds to the columns that were found those that a near spelling, or their cells, point to."""
    guessed = dict(found)
    cells = [[row[at] if at < len(row) else "" for row in rows] for at in range(len(titles))]

    def free() -> list[int]:
        taken = set(itertools.chain(*guessed.values()))
        return [at for at in range(len(titles)) if at not in taken and any(cells[at])]

    def is_numeric(at: int) -> bool:
        return 2 * sum(map(is_number, cells[at])) > len(rows)

    def fill(roles: Sequence[str], positions: Sequence[int]) -> None:
        if len(positions) == len(roles) and all(role in form and role not in guessed for role in roles):
            guessed.update({role: (at,) for role, at in zip(roles, positions, strict=True)})

    for role in form:
        fill([role], [at for at in free() if at == _misspelling(titles, role)])
    parts = tuple(at for at in free() if column_name(titles[at]) in headers.MATCH_PARTS)
    if parts and "match" in form:
        guessed.setdefault("match", parts)
    # The two players' columns hold the same names, though not in the same rows.
    texts = [at for at in free() if not is_numeric(at)]
    pairs = (
        (one, other)
        for one, other in itertools.combinations(texts, 2)
        if set(cells[one]) & set(cells[other]) - {""}
        and 2 * sum(map(str.__eq__, cells[one], cells[other])) < len(rows)
    )
    fill(["player1", "player2"], next(pairs, ()))
    if guessed.keys() >= {"player1", "player2"}:
        players = [cells[guessed[role][0]] for role in ("player1", "player2")]
        named = {
            at: sum(cell in pair for cell, *pair in zip(cells[at], *players, strict=True)) for at in free()
        }
        fill(["winner"], [at for at, count in named.items() if 2 * count > len(rows)])
        numeric = [
            at for at in free() if is_numeric(at) and at > min(guessed["player1"] + guessed["player2"])
        ]
        is_in_order = guessed["player1"] < guessed["player2"]
        fill(["score1", "score2"], numeric if is_in_order else numeric[::-1])
    return guessed


def _misspelling(titles: Sequence[str], role: str) -> int | None:
    """Returns the position of a header that is nearly a role's name. A number in either must be the same."""
    alike = {column_name(t): at for at, t in enumerate(titles) if _digits(t) == _digits(role)}
    close = difflib.get_close_matches(role, alike, n=1, cutoff=0.75)
    return alike[close[0]] if close else None


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
