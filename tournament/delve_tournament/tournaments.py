"""Runs a tournament or a comparison, from its settings to its summary."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from delve_games.errors import DelveError, InputError
from delve_tournament.driver import Driver, Progress, RunInterrupted
from delve_tournament.plan import Plan, plan_comparison, plan_tournament
from delve_tournament.resuming import edited, extend
from delve_tournament.runs.folder import RESULTS, claim, new_folder, write_files
from delve_tournament.runs.store import FILE, Store
from delve_tournament.runs.summary import Summary, read_results, summarise
from delve_tournament.spec import CompareSpec, RunSpec, TournamentSpec

PathLike = str | os.PathLike[str]
_SAY_NOTHING_OF_THE_RUN = {"out", "resume", "workers", "batch", "ray_address"}


def run_tournament(
    bots: Sequence[PathLike] | None = None,
    *,
    spec: PathLike | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> Summary:
    """Plays a tournament on Ray, writes its folder, and returns the results.

    The settings are the flags of `delve tournament`, as in `rounds=50, move_time="200ms"`. They win over
    those of a `spec` file. If this process has a Ray running, that is used.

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
    plan = None if spec.out and (spec.out / FILE).exists() else _start(spec, make_plan, rivals)
    folder = spec.out or new_folder(plan.configuration.game.name if plan else "")
    with claim(folder), contextlib.ExitStack() as afterwards, Store(folder, writable=True) as store:
        earlier = store.plan() if store.holds_run else None
        if earlier and not spec.resume:
            raise InputError(
                f"{folder} already holds a run. Add --resume to go on with it, or choose another --out."
            )
        store.save_plan(extend(earlier, spec, rivals) if earlier else plan or _start(spec, make_plan, rivals))
        for name in edited(earlier) if earlier else ():
            progress.notice(
                f"{name} has changed since the run began. The run goes on with the copy that it took."
            )
        driver = Driver(store, spec, progress)
        try:
            driver.run()
        except DelveError:
            # A bot that never started is not kept, so that the same command works once it is mended.
            if not driver.has_begun and earlier:
                store.save_plan(earlier)
            elif not driver.has_begun:
                afterwards.callback(_discard, folder)
            raise
        write_files(store)
        if driver.is_interrupted:
            raise RunInterrupted(folder, store.matches)
        return summarise(store, read_results(store))


def _start(spec: RunSpec, make_plan: Callable[[], Plan], rivals: Sequence[str]) -> Plan:
    """A command killed before it stored anything can be given again with --resume, and starts over."""
    if spec.resume and not rivals and spec.model_fields_set <= _SAY_NOTHING_OF_THE_RUN:
        raise InputError(f"{spec.out} holds no run to resume. Check the path.")
    if spec.out and (spec.out / RESULTS).exists():
        raise InputError(f"{spec.out} already holds a {RESULTS}. Choose another --out.")
    return make_plan()


def _discard(folder: Path) -> None:
    """Removes a run that has no match, and nothing else."""
    with contextlib.suppress(OSError):
        (folder / FILE).unlink()
        for log in folder.glob("logs/*.log"):
            if not log.stat().st_size:
                log.unlink()
        (folder / "logs").rmdir()
        folder.rmdir()
