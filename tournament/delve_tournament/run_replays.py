"""Reads, verifies and exports the matches of a stored run."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from delve_games.errors import DelveError, InputError
from delve_games.recorded.exporter import Exporter
from delve_games.recorded.verifying import Claim, confirm, verify_quickly
from delve_games.replay import Replay
from delve_runner.matches.fixtures import BEFORE_ALL, PlayedMatch, as_replay, unpack_actions, unpack_notes
from delve_tournament.driver import Progress
from delve_tournament.plan import Plan
from delve_tournament.runs.store import Store

_CONFIRMED_AT_ONCE = 512
_PROGRESS_SECONDS = 0.2
_DAMAGE = zlib.error, ValueError, TypeError, LookupError, AttributeError
"""What is raised by unpacking a match that is damaged."""


def read_replays(folder: str | os.PathLike[str], number: int | None = None) -> Iterator[tuple[int, Replay]]:
    """Yields each match of a run with its number, in schedule order, or just the one with that number."""
    with Store.read(Path(folder)) as store:
        for played in store.played(store.keys(BEFORE_ALL) if number is None else [store.key_of(number)]):
            yield _numbered_replay(store, played)


def verify_run(folder: str | os.PathLike[str], *, progress: Progress | None = None) -> int:
    """Checks that the rules allow every action of a run, and give its results. Returns its number of matches.

    Raises:
        DelveError: naming the first match that differs from the rules, and where it does.
    """
    with Store.read(Path(folder)) as store:
        plan, matches = store.plan(), _all_matches(store, progress or Progress())
        if plan.configuration.game.is_compiled:
            matches = _unconfirmed(plan, matches)
        for played in matches:
            number, replay = _numbered_replay(store, played)
            with _naming_match(folder, number):
                verify_quickly(replay)
        return store.matches


def export_run(folder: str | os.PathLike[str], *, progress: Progress | None = None) -> Iterator[str]:
    """Verifies each match of a run, in schedule order, and yields its lines of JSON as one text.

    Raises:
        DelveError: as `verify_run` does, once it has yielded the matches before that one.
    """
    with Store.read(Path(folder)) as store:
        exporter = Exporter(store.plan().configuration)
        for played in _all_matches(store, progress or Progress()):
            number, replay = _numbered_replay(store, played)
            with _naming_match(folder, number):
                lines = exporter.export(replay, number)
            yield lines


def _all_matches(store: Store, progress: Progress) -> Iterator[PlayedMatch]:
    """Raises InputError if any stored match has no place of its own in the schedule."""
    schedule, total, due, done, last = store.plan().schedule, store.matches, 0.0, 0, BEFORE_ALL
    for played in store.played(store.keys(BEFORE_ALL)):
        round_number, group, rotation = played.key
        if (
            played.key == last
            or group not in schedule.groups(round_number)
            or not 0 <= rotation < schedule.seats
        ):
            break
        if (now := time.monotonic()) >= due:
            progress.playing(done, total, None)
            due = now + _PROGRESS_SECONDS
        yield played
        done, last = done + 1, played.key
    if done < total:
        raise InputError(
            f"{store.folder} is damaged: a match is not in its schedule. Restore the run from a copy."
        )
    if total:
        progress.playing(total, total, None)


def _unconfirmed(plan: Plan, matches: Iterator[PlayedMatch]) -> Iterator[PlayedMatch]:
    """Checks the matches of a compiled game in bulk, and yields those that need a check of their own."""
    while some := list(itertools.islice(matches, _CONFIRMED_AT_ONCE)):
        claims = {played.key: claim for played in some if (claim := _claim_of(played, len(plan.entries)))}
        confirmed = set(itertools.compress(claims, confirm(plan.configuration, list(claims.values()))))
        yield from (played for played in some if played.key not in confirmed)


def _claim_of(played: PlayedMatch, bots: int) -> Claim | None:
    """Returns None if a seat left the match, or if it is damaged."""
    try:
        unpack_notes(played.notes)
        seats = [seat for seat in played.seats if not seat.forfeit and 0 <= seat.bot < bots]
        actions = unpack_actions(played.actions)
    except _DAMAGE:
        return None
    if len(seats) < len(played.seats):
        return None
    return Claim(played.seed, actions, [seat.rank for seat in seats], [seat.points for seat in seats])


def _numbered_replay(store: Store, played: PlayedMatch) -> tuple[int, Replay]:
    plan = store.plan()
    number = plan.schedule.number(played.key)
    try:
        return number, as_replay(played, plan.configuration, plan.names)
    except _DAMAGE:
        raise InputError(
            f"{store.folder}, match {number}: it is damaged. Restore the run from a copy."
        ) from None


@contextlib.contextmanager
def _naming_match(folder: str | os.PathLike[str], number: int) -> Iterator[None]:
    try:
        yield
    except DelveError as error:
        raise DelveError(f"{folder}, match {number}: {error}") from None
