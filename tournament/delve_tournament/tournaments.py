"""Runs a tournament or a comparison, from its settings to its summary."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from delve_games.errors import InputError
from delve_runner.packaging.private_files import with_private_files
from delve_runner.processes.confinement import require_sandbox
from delve_tournament.adjudicator import Adjudicator
from delve_tournament.driver import Driver, Progress, RunInterrupted
from delve_tournament.plan import Plan, plan_comparison, plan_tournament
from delve_tournament.resuming import check_sandbox_kept, edited, extend, game_notices
from delve_tournament.revisions import outdated, succession_notes, with_successors
from delve_tournament.runs.folder import (
    FAULTS_FILE,
    LOCK,
    RESULTS,
    claim,
    make_private,
    new_folder,
    write_files,
)
from delve_tournament.runs.logs import LOGS
from delve_tournament.runs.results import read_results
from delve_tournament.runs.store import FILE, Store
from delve_tournament.runs.summary import Summary, summarise
from delve_tournament.spec import CompareSpec, RunSpec, TournamentSpec

PathLike = str | os.PathLike[str]
_RESUME_SETTINGS = {"out", "resume", "workers", "batch", "ray_address", "rounds", "sandbox"}


def run_tournament(
    bots: Sequence[PathLike] | None = None,
    *,
    spec: PathLike | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> Summary:
    """Plays a tournament, writes its folder, and returns the results.

    The settings are the flags of `delve tournament`, as in `rounds=50, move_time="200ms"`. They win over
    those of a `spec` file. Several workers run on Ray: this process's own, if it has one running.

    Raises:
        InputError: if a setting is wrong, or the folder cannot be used.
        DelveError: if a bot cannot be built or started, or the run cannot go on.
        RunInterrupted: on Ctrl-C.
    """
    gathered = TournamentSpec.gather(spec, {"bots": bots or None, **settings})
    return _run(gathered, lambda: plan_tournament(gathered), (), progress or Progress())


def compare(
    new: PathLike | None = None,
    old: PathLike | None = None,
    *,
    spec: PathLike | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> Summary:
    """Plays until it is clear whether `new` is stronger than `old`. The answer is the summary's `comparison`.

    It is otherwise like `run_tournament`. `rounds` is the cap, and `bots` is the field, if there is one.
    """
    gathered = CompareSpec.gather(spec, settings)
    rivals = [os.fspath(bot) for bot in (new, old) if bot is not None]

    def make_plan() -> Plan:
        if len(rivals) < 2:
            raise InputError("Name two bots to compare, as in: delve compare ./mybot greedy")
        return plan_comparison(gathered, *rivals)

    return _run(gathered, make_plan, rivals, progress or Progress())


def _run(spec: RunSpec, make_plan: Callable[[], Plan], rivals: Sequence[str], progress: Progress) -> Summary:
    if spec.resume and spec.out is None:
        raise InputError("--resume needs the run's folder. Give it with --out DIR.")
    plan = None if spec.out and (spec.out / FILE).exists() else _start(spec, make_plan, rivals, progress)
    folder = spec.out or new_folder(plan.configuration.game.name if plan else "")
    with claim(folder), contextlib.ExitStack() as afterwards, Store(folder, writable=True) as store:
        make_private(folder)
        # A run that was killed before its first match starts over, so that a bot can be mended meanwhile.
        is_new = not store.holds_run or (not store.matches and _says_what_to_play(spec, rivals))
        if is_new and store.holds_run:
            check_sandbox_kept(store.plan, spec)
        if is_new:
            store.save_plan(plan or _start(spec, make_plan, rivals, progress))
        else:
            store.use_plan(_resume(store.plan(), spec, rivals, progress))
            _replace_outdated(store, progress)
        driver = Driver(store, spec, progress)
        try:
            driver.run()
        finally:
            if is_new and not driver.has_begun:
                afterwards.callback(_discard, folder)
        if driver.has_begun:
            write_files(store)
        if driver.is_interrupted:
            raise RunInterrupted(folder, store.matches, has_begun=driver.has_begun)
        return summarise(store, read_results(store))


def _says_what_to_play(spec: RunSpec, rivals: Sequence[str]) -> bool:
    return not spec.resume or bool(rivals or spec.model_fields_set - _RESUME_SETTINGS)


def _start(spec: RunSpec, make_plan: Callable[[], Plan], rivals: Sequence[str], progress: Progress) -> Plan:
    """Returns a new run's plan. With --resume, a command killed before it stored anything starts over."""
    missing = f"{spec.out} holds no run to resume."
    if not _says_what_to_play(spec, rivals) or (spec.resume and len(spec.bots) == 1 and not rivals):
        raise InputError(f"{missing} Check the path.")
    for name in (RESULTS, FAULTS_FILE):
        if spec.out and (spec.out / name).exists():
            raise InputError(f"{spec.out} already holds a {name}. Choose another --out.")
    plan = prepare_bots(make_plan(), progress)
    if spec.resume:
        progress.notice(f"{missing} A new one starts there.")
    return plan


def _resume(earlier: Plan, spec: RunSpec, rivals: Sequence[str], progress: Progress) -> Plan:
    if not spec.resume:
        raise InputError(
            f"{spec.out} already holds a run. Add --resume to go on with it, or choose another --out."
        )
    plan = prepare_bots(extend(earlier, spec, rivals), progress)
    for name in edited(earlier):
        progress.notice(
            f"{name} has changed since the run began. The run goes on with the copy that it took."
        )
    for notice in game_notices(earlier, spec):
        progress.notice(notice)
    return plan


def _replace_outdated(store: Store, progress: Progress) -> None:
    """Gives each built-in bot that an upgrade has changed a successor, if there is anything left to play."""
    if not outdated(store.plan()):
        return
    adjudicator = Adjudicator(store)
    adjudicator.catch_up()
    if adjudicator.is_decided or store.matches == len(store.plan().schedule):
        return
    played = set(store.records()["seats"]["bot"].ravel().tolist())
    store.use_plan(with_successors(store.plan(), played=played, withdrawn=adjudicator.withdrawn))
    for note in succession_notes(store.plan()):
        progress.notice(note)


def prepare_bots(plan: Plan, progress: Progress) -> Plan:
    """Gives the bots their private files, and checks that they can play the game."""
    if plan.sandbox:
        require_sandbox()
    plan = replace(plan, entries=tuple(map(with_private_files, plan.entries)))
    for warning in plan.check_bots():
        progress.notice(warning)
    return plan


def _discard(folder: Path) -> None:
    """Removes the files of a run that has no match, and its folder if that is then empty."""
    with contextlib.suppress(OSError):
        (folder / FILE).unlink()
        (folder / LOCK).unlink()
        for log in (folder / LOGS).glob("*.log"):
            if not log.stat().st_size:
                log.unlink()
        (folder / LOGS).rmdir()
        folder.rmdir()
