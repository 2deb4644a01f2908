"""Ratings from run folders and CSV files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from delve_games.errors import InputError
from delve_tournament.ratings import DEFAULT_PRIOR, Anchors, Ratings, fit_ratings
from delve_tournament.ratings.layout_help import NoSuchColumnError
from delve_tournament.ratings.merging import Source, copy_note, merge
from delve_tournament.ratings.results_csv import read_results_file

PathLike = str | os.PathLike[str]
_DATABASE, _CSV = "results.db", "results.csv"


def rate(
    *paths: PathLike | Iterable[PathLike],
    prior: float = DEFAULT_PRIOR,
    advantage: bool | None = None,
    anchor: Anchors | None = None,
    luck: bool = True,
    columns: Mapping[str, str] | None = None,
) -> Ratings:
    """Rates the matches of run folders and CSV files together.

    Equal names are one bot, unless runs show that they are different programs. A match counts once, however
    many of the paths hold it.

    Args:
        prior: virtual draws for each bot; 0 is pure maximum likelihood.
        advantage: whether to fit the first seat's edge. By default it is, for runs with unequal sides.
        anchor: a bot and the rating to hold it at, or a mapping of several. Otherwise the bots that are not
            bounds average 1500.
        luck: whether to take the luck out, if every run measured it. It stays in with any other `prior`.
        columns: the header for each role whose column is unclear. It is for the CSV files that have them all.

    Raises:
        InputError: if a path cannot be read, a row is bad, there is nothing to rate, or runs differ in their
            game, options or components.
    """
    listed = [Path(p) for item in paths for p in ([item] if isinstance(item, str | os.PathLike) else item)]
    by_file = {Path(os.path.realpath(_file_of(path))): path for path in listed}
    exports = [file for file in by_file if file.name == _CSV and file.with_name(_DATABASE) in by_file]
    sources = _read_all([path for file, path in by_file.items() if file not in exports], columns or {})
    results, notes = merge(sources)
    notes += [copy_note(by_file[file], "the matches") for file in exports]
    if advantage is None:
        advantage = any(source.origin and source.origin.has_roles for source in sources)
    if not luck or prior != DEFAULT_PRIOR:
        results = replace(results, luck=None)
    ratings = fit_ratings(results, prior=prior, advantage=advantage, anchor=anchor)
    return replace(ratings, notes=(*ratings.notes, *notes))


def _file_of(path: Path) -> Path:
    """Returns the file to read. For a folder that is its database, or if it has none, its CSV file."""
    if not path.is_dir():
        return path
    return path / (_CSV if (path / _CSV).exists() and not (path / _DATABASE).exists() else _DATABASE)


def _read_all(paths: Sequence[Path], columns: Mapping[str, str]) -> list[Source]:
    """Reads a file that lacks the columns by its own header, so long as another file has them."""
    files = [path for path in paths if _file_of(path).name != _DATABASE]
    if columns and not files:
        raise InputError(
            "--column names the columns of a CSV file, and a run's folder needs none. Leave it out."
        )
    sources: dict[Path, Source] = {}
    lacking: list[NoSuchColumnError] = []
    for path in paths:
        try:
            sources[path] = _read(path, columns)
        except NoSuchColumnError as error:
            lacking.append(error)
    if lacking and len(lacking) == len(files):
        raise lacking[0]
    return [sources.get(path) or _read(path, {}) for path in paths]


def _read(path: Path, columns: Mapping[str, str]) -> Source:
    if (file := _file_of(path)).name != _DATABASE:
        return Source(path, *read_results_file(file, columns))
    from delve_tournament.runs.results import origin_of, read_results
    from delve_tournament.runs.store import Store

    with Store.read(path, loads_game=False) as store:
        return Source(path, read_results(store), origin_of(store.plan()))
