"""Joins the results of several runs and files, so that each match counts once and each name is one bot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from delve_games.errors import InputError
from delve_games.wording import count_of, join_words
from delve_tournament.ratings.results import UNKNOWN, Bools, Ints, Results, distinct_lines
from delve_tournament.ratings.run_columns import Origin

_AGREEMENT = 0.9
"""Two runs are one if this share of the matches that both have went alike. A timeout can change a few."""
_MIN_COPIED, _MIN_VARIETY = 10, 3
"""Fewer matches than this may agree by chance, and so may the start of a file with fewer kinds of result."""


@dataclass(frozen=True)
class Source:
    """The results of one run or file."""

    path: Path
    results: Results
    origin: Origin | None  # None for a file that no run wrote

    @property
    def programs(self) -> dict[str, str]:
        return self.origin.programs if self.origin else {}


def merge(sources: Sequence[Source]) -> tuple[Results, list[str]]:
    """Returns the results together, and notes on what was done to join them.

    Raises:
        InputError: if runs differ in their game, options or components.
    """
    if len(sources) < 2:
        return Results.concatenate([source.results for source in sources]), []
    _check_setups(sources)
    # Of two copies, prefer one with luck, then one that a run wrote, then the longer.
    ordered = sorted(sources, key=lambda s: (s.results.luck is None, s.origin is None, -s.results.matches))
    parts, notes = [], []
    for source, copied in zip(ordered, _copied_matches(ordered), strict=True):
        if copied.any():
            notes.append(copy_note(source.path, count_of(int(copied.sum()), "match")))
        if not (copied.all() and copied.any()):
            parts.append(replace(source, results=source.results.select(~copied)))
    apart, renamed = _tell_programs_apart(parts)
    return Results.concatenate([source.results for source in apart]), [*notes, *renamed]


def copy_note(path: Path, matches: str) -> str:
    return f"Another path given already has {matches} of {path}, so each is counted once."


def _check_setups(sources: Sequence[Source]) -> None:
    runs = [(source.path, source.origin) for source in sources if source.origin]
    if len(games := {origin.game for _, origin in runs}) > 1:
        raise InputError(f"These runs are of {join_words(sorted(games))}. Rate each game by itself.")
    for (one, first), (other, second) in pairwise(runs):
        if first.setup != second.setup:
            raise InputError(
                f"{one} and {other} were played with different options, components or rules, or with other "
                "openings, so their results do not share a scale. An upgrade can change a game's own "
                "components. Rate each by itself."
            )


def _tell_programs_apart(sources: Sequence[Source]) -> tuple[list[Source], list[str]]:
    """Renames bots that share a name but not a program, by the path at which each is first found.

    A file with no origin may be from before a built-in bot was revised, so there it is another program.
    """
    revised = {name for source in sources if source.origin for name in source.origin.revised}

    def programs(source: Source) -> dict[str, str]:
        return source.programs or dict.fromkeys(revised.intersection(source.results.players), "")

    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for source in sources:
        for name, program in programs(source).items():
            found[name].setdefault(program, f"{name} ({source.path})")
    shared = {name: labels for name, labels in found.items() if len(labels) > 1}

    def relabel(source: Source) -> Source:
        labels = {name: shared[name][program] for name, program in programs(source).items() if name in shared}
        players, withdrawn = (
            tuple(labels.get(name, name) for name in names)
            for names in (source.results.players, source.results.withdrawn)
        )
        return replace(source, results=replace(source.results, players=players, withdrawn=withdrawn))

    notes = [
        f"{name} {'may not be' if '' in labels else 'is not'} the same program in every run, "
        f"so it is rated as {join_words([*labels.values()])}."
        for name, labels in sorted(shared.items())
    ]
    return list(map(relabel, sources)), notes


def _copied_matches(sources: Sequence[Source]) -> Iterator[Bools]:
    """Yields, for each source, which of its matches an earlier source has too."""
    whole = Results.concatenate([source.results for source in sources])
    unknown = np.full(whole.matches, UNKNOWN)
    rounds, plays = (
        np.unique(unknown if column is None else column, return_inverse=True)[1]
        for column in (whole.round, whole.play)
    )
    seating = whole.kinds(whole.player)
    result = _joint(seating, whole.kinds(whole.rank))
    fixture, game = _joint(seating, rounds), _joint(result, plays)
    ends = np.cumsum([source.results.matches for source in sources])
    spans = [slice(start, end) for start, end in pairwise([0, *ends])]

    for index, (source, own) in enumerate(zip(sources, spans, strict=True)):
        copied = np.zeros(source.results.matches, np.bool_)
        for earlier, span in zip(sources[:index], spans, strict=False):
            if source.origin and earlier.origin:
                if any(earlier.programs.get(name, code) != code for name, code in source.programs.items()):
                    continue
                _, here, there = np.intersect1d(fixture[own], fixture[span], return_indices=True)
                alike = game[own][here] == game[span][there]
                if alike.sum() >= _AGREEMENT * len(alike):
                    copied[here[alike]] = True
            else:
                copied[: _copied_start(result[own], result[span])] = True
        yield copied


def _copied_start(one: Ints, other: Ints) -> int:
    """Returns the length of the shorter list of results if it is the start of the longer, and otherwise 0."""
    length = min(len(one), len(other))
    if length < _MIN_COPIED or not np.array_equal(one[:length], other[:length]):
        return 0
    return length if len(one) == len(other) or len(np.unique(one[:length])) >= _MIN_VARIETY else 0


def _joint(first: Ints, second: Ints) -> Ints:
    return distinct_lines(np.column_stack([first, second]))[1]
