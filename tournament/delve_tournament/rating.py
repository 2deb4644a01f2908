"""Ratings from run folders and CSV files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from delve_games.errors import InputError
from delve_games.wording import join_words
from delve_tournament.ratings import DEFAULT_PRIOR, Ratings, Results, fit_ratings, read_results_csv

PathLike = str | os.PathLike[str]


def rate(
    *paths: PathLike | Iterable[PathLike],
    prior: float = DEFAULT_PRIOR,
    advantage: bool | None = None,
    anchor: tuple[str, float] | None = None,
    luck: bool = True,
) -> Ratings:
    """Rates the matches of run folders and CSV files together. Equal names are one bot.

    Args:
        prior: virtual draws for each bot; 0 is pure maximum likelihood.
        advantage: whether to fit the first seat's edge. By default it is, for runs with unequal sides.
        anchor: a bot and the rating to hold it at. Otherwise the bots that are not bounds average 1500.
        luck: whether to take the luck out, if every run measured it. It stays in with any other `prior`.

    Raises:
        InputError: if a path cannot be read, a row is bad, or there is nothing to rate.
    """
    listed = [Path(p) for item in paths for p in ([item] if isinstance(item, str | os.PathLike) else item)]
    sources = _Sources()
    parts = [sources.read(path) for path in {os.path.realpath(path): path for path in listed}.values()]
    if len(sources.games) > 1:
        raise InputError(f"These runs are of {join_words(sorted(sources.games))}. Rate each game by itself.")
    wanted = sources.have_unequal_sides if advantage is None else advantage
    results = Results.concatenate(parts)
    if not luck or prior != DEFAULT_PRIOR:
        results = replace(results, luck=None)
    ratings = fit_ratings(results, prior=prior, advantage=wanted, anchor=anchor)
    notes = [
        f"{name} is not the same program in every run, but is rated as one. "
        "To keep them apart, enter each as NAME=BOT."
        for name, versions in sources.versions.items()
        if len(versions) > 1
    ]
    return replace(ratings, notes=(*ratings.notes, *notes))


class _Sources:
    """Reads results, and notes what the runs among them say about themselves."""

    def __init__(self) -> None:
        self.games: set[str] = set()
        self.versions: dict[str, set[str]] = {}
        self.have_unequal_sides = False

    def read(self, path: Path) -> Results:
        if path.is_dir() and not (path / "results.db").exists() and (path / "results.csv").exists():
            return read_results_csv(path / "results.csv")
        if not path.is_dir() and path.name != "results.db":
            return read_results_csv(path)
        from delve_tournament.runs.store import Store
        from delve_tournament.runs.summary import has_unequal_sides, read_results

        with Store.read(path) as store:
            self.games.add(store.plan().configuration.game.name)
            self.have_unequal_sides |= has_unequal_sides(store)
            for entry in store.plan().entries:
                program = entry.snapshot.digest if entry.snapshot else entry.built_in
                self.versions.setdefault(entry.name, set()).add(f"{program} {sorted(entry.options.items())}")
            return read_results(store)
