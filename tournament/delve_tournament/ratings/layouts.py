"""Works out which column of a results file has which role."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from delve_games.errors import InputError, suggest
from delve_games.wording import join_words
from delve_tournament.ratings import headers
from delve_tournament.ratings.spreadsheet import clean, column_name

Form = tuple[str, ...]
RANKS: Form = ("match", "player", "rank")
RESULT: Form = ("player1", "player2", "result")
WINNER_AND_SCORES: Form = ("player1", "player2", "winner", "score1", "score2")
WINNER: Form = ("player1", "player2", "winner")
SCORES: Form = ("player1", "player2", "score1", "score2")
WINNER_AND_LOSER: Form = ("winner", "loser")
POINTS: Form = ("match", "player", "points")
FORMS = (RANKS, RESULT, WINNER_AND_SCORES, WINNER, SCORES, WINNER_AND_LOSER, POINTS)
"""The sets of roles from which results can be read. A file that has several is read by the first."""
ROLES = tuple(dict.fromkeys(role for form in FORMS for role in form))


@dataclass(frozen=True)
class Layout:
    """One way to read a file: a form, and the column for each of its roles."""

    form: Form
    columns: Mapping[str, tuple[int, ...]]
    """Only `match` may have more than one."""
    titles: Sequence[str]

    def at(self, role: str) -> int:
        return self.columns[role][0]

    def title(self, role: str) -> str:
        return "+".join(self.titles[at] for at in self.columns[role])

    @property
    def is_standard(self) -> bool:
        """Whether each column is headed by its role."""
        return all(column_name(self.title(role)) == role for role in self.form)


def check_roles(given: Mapping[str, str]) -> None:
    """Raises InputError unless each role has a header, and some form has them all."""
    for role, header in given.items():
        if role not in ROLES:
            raise InputError(
                f"A column of results cannot have the role {role[:40]!r}. {suggest(role, ROLES)}"
            )
        if not header.strip():
            raise InputError(f"--column {role}= needs the header of a column after its equals sign.")
    if not any(given.keys() <= set(form) for form in FORMS):
        ways = "; ".join(", ".join(form) for form in FORMS if form != WINNER_AND_SCORES)
        raise InputError(
            f"The roles {join_words([*given])} do not go together. Use one set of these: {ways}."
        )


def find_layouts(titles: Sequence[str], given: Mapping[str, str]) -> list[Layout]:
    """Returns each way to read a file with this header, the likeliest first. `given` is by role."""
    if any(locate(titles, role, header) is None for role, header in given.items()):
        return []
    found = ((form, find_columns(titles, given, form)) for form in FORMS if given.keys() <= set(form))
    layouts = [Layout(form, columns, titles) for form, columns in found if len(columns) == len(form)]
    return sorted(layouts, key=lambda layout: not (layout.is_standard and layout.form in (RANKS, RESULT)))


def locate(titles: Sequence[str], role: str, header: str) -> tuple[int, ...] | None:
    """Finds a column that a user has named: by its header, or by its number from 1.

    The columns that together tell a match are joined by plus signs.
    """
    header, names = clean(header), [column_name(title) for title in titles]
    if header in titles:
        return (titles.index(header),)
    if role == "match" and "+" in header:
        parts = [locate(titles, "", part) for part in header.split("+")]
        return tuple(part[0] for part in parts if part) if all(parts) else None
    if (name := column_name(header)) and name in names:
        return (names.index(name),)
    if header.isdecimal() and len(header) < 6 and 1 <= int(header) <= len(titles):
        return (int(header) - 1,)
    return None


def find_columns(titles: Sequence[str], given: Mapping[str, str], form: Form) -> dict[str, tuple[int, ...]]:
    """Returns the columns of those roles of a form that are given, or that have a usual header."""
    names = [column_name(title) for title in titles]
    present = set(names)
    found = {role: at for role, header in given.items() if (at := locate(titles, role, header))}
    free = {name: at for at, name in enumerate(names) if not any(at in taken for taken in found.values())}

    def take(roles: tuple[str, ...], choices: Iterable[tuple[str, ...]]) -> None:
        """Finds the first choice of headers that the file has, and that agrees with what is found."""
        if not set(roles) <= set(form):
            return
        for choice in (choice for choice in choices if choice[0] in present):
            wanted = dict(zip(roles, choice, strict=True))
            if all(names[found[r][0]] == name if r in found else name in free for r, name in wanted.items()):
                found.update({role: (free.pop(name),) for role, name in wanted.items() if role not in found})
                return

    parts = [name for name in headers.MATCH_PARTS if name in free]
    take(("match",), _singly([*headers.MATCH_IDS, *(parts if len(parts) == 1 else ())]))
    take(("player",), _singly(headers.PLAYERS))
    take(("rank",), _singly(headers.RANKS))
    take(("points",), _singly(headers.POINTS))
    take(("winner", "loser"), headers.winner_pairs())
    take(("player1", "player2"), headers.player_pairs())
    if found.keys() >= {"player1", "player2"}:
        first, second = found["player1"][0], found["player2"][0]
        is_numbered = (names[first], names[second]) == ("player1", "player2")
        take(("score1", "score2"), headers.score_pairs((names[first], names[second])))
        take(("winner",), _singly(headers.WINNERS))
        if first < second or is_numbered or given:  # Under "Away, Home", nothing says whose score is first.
            take(("result",), _singly(headers.RESULTS))
    return {role: found[role] for role in form if role in found}


def _singly(names: Iterable[str]) -> Iterator[tuple[str]]:
    return ((name,) for name in names)
