"""Runs a tuning, from its settings to its result."""

from __future__ import annotations

import os
from dataclasses import replace

from pydantic import Field

from delve_bots.learned.weights import fitting
from delve_games.errors import InputError
from delve_games.wording import join_words
from delve_runner.packaging.entries import read_entries
from delve_tournament.chunk_jobs import StartBots
from delve_tournament.driver import Progress, RunInterrupted
from delve_tournament.plan import Plan, plan_rivals
from delve_tournament.resuming import check_sandbox_kept, difference, edited, game_notices
from delve_tournament.revisions import outdated
from delve_tournament.runs.folder import claim, new_folder
from delve_tournament.runs.store import FILE as RUN_FILE
from delve_tournament.schedule import NEW, OLD
from delve_tournament.spec import CompareSpec, PlaySpec
from delve_tournament.tournaments import prepare_bots
from delve_tournament.tuning.generations import Generation, fit_surface, least_budget, next_generation
from delve_tournament.tuning.playing import BrokenBotError, GenerationPlayer, lineup_of, opponents_of
from delve_tournament.tuning.results import PAGE, Tuning, options_text, summarise
from delve_tournament.tuning.search import best_point
from delve_tournament.tuning.space import space_of, values_at
from delve_tournament.tuning.store import FILE, TuningStore, open_store
from delve_tournament.workers.executor import open_executor, uses_ray

MAX_MATCHES = 10_000_000


class TuneSpec(PlaySpec):
    """The settings of a tuning. Its `bots` are the opponents."""

    matches: int = Field(5000, ge=1, le=MAX_MATCHES)

    def as_comparison(self) -> CompareSpec:
        """Returns the settings that were given, less the budget."""
        return CompareSpec.gather(
            None, {key: getattr(self, key) for key in self.model_fields_set - {"matches"}}
        )


def tune(
    bot: str | os.PathLike[str] | None = None, *, progress: Progress | None = None, **settings: object
) -> Tuning:
    """Finds the best values for the options that a bot declares, and checks them against the defaults.

    The settings are the flags of `delve tune`, as in `matches=2000, bots=["greedy"]`.

    Raises:
        InputError: if a setting is wrong, the bot has no option to tune, or the folder cannot be used.
        DelveError: if a bot cannot be built, started or played, or the tuning cannot go on.
        RunInterrupted: on Ctrl-C.
    """
    spec, progress = TuneSpec.gather(None, settings), progress or Progress()
    text = None if bot is None else os.fspath(bot)
    if spec.resume and spec.out is None:
        raise InputError("--resume needs the tuning's folder. Give it with --out DIR.")
    plan = None if spec.out and (spec.out / FILE).exists() else _new_plan(spec, text, progress)
    folder = spec.out or new_folder(f"tune-{plan.configuration.game.name}" if plan else "")
    with claim(folder), open_store(folder) as store:
        # One that has no match yet starts over, so that a bot can be mended meanwhile.
        if not store.holds_tuning or (text and not store.matches):
            if store.holds_tuning:
                check_sandbox_kept(store.plan, spec)
            plan = plan or _new_plan(spec, text, progress)
            store.begin(plan, spec.matches)
        else:
            plan = _resume(store, spec, text, progress)
        generations = store.generations()
        try:
            if not _is_over(generations):
                _play(plan, spec, store, generations, progress)
        except BrokenBotError:
            store.begin(plan, store.budget)
            raise
        except KeyboardInterrupt:
            raise RunInterrupted(folder, store.matches) from None
        return summarise(plan, store, generations)


def _new_plan(spec: TuneSpec, bot: str | None, progress: Progress) -> Plan:
    if bot is None and spec.resume:
        raise InputError(f"{spec.out} holds no tuning to resume. Check the path.")
    if bot is None:
        raise InputError("Name the bot to tune, as in: delve tune ./mybot")
    for name in (RUN_FILE, PAGE):
        if spec.out and (spec.out / name).exists():
            raise InputError(f"{spec.out} already holds a {name}. Choose another --out.")
    (entry,) = read_entries([bot], sandbox=spec.sandbox)
    space_of(entry)
    comparison = spec.as_comparison()
    if spec.luck is None and not spec.luck_weights:
        configuration = spec.configuration()
        has_luck = configuration.has_chance and fitting(configuration) is not None
        comparison = comparison.model_copy(update={"luck": has_luck})
    plan = plan_rivals(comparison, [entry, replace(entry, name=f"{entry.name[:50]} (defaults)")])
    if spec.matches < (least := least_budget(plan)):
        raise InputError(f"--matches must be at least {least} here. A few thousand tune a few options well.")
    if spec.resume:
        progress.notice(f"{spec.out} holds no tuning to resume. A new one starts there.")
    return prepare_bots(plan, progress)


def _resume(store: TuningStore, spec: TuneSpec, bot: str | None, progress: Progress) -> Plan:
    if not spec.resume:
        raise InputError(
            f"{spec.out} already holds a tuning. Add --resume to go on with it, or choose another --out."
        )
    plan = store.plan()
    budget = spec.matches if "matches" in spec.model_fields_set else store.budget
    differs = difference(plan, spec.as_comparison())
    if bot and difference(plan, CompareSpec(), [bot]):
        differs = f"the run tunes {plan.entries[NEW].text}"
    if budget < store.budget:
        differs = f"the run has {store.budget:,} matches, which is more than {budget:,}"
    if differs:
        raise InputError(
            f"Cannot resume: {differs}. A resume may only raise --matches. "
            "Leave the other settings out, or start a new tuning with another --out."
        )
    if budget == store.budget and _is_over(store.generations()):
        return plan
    if changed := [plan.names[at] for at in outdated(plan)]:
        raise InputError(
            f"Cannot resume: an upgrade has changed {join_words(changed)}, so new scores would not compare "
            "with the stored ones. Start a new tuning with another --out."
        )
    if "start_time" in spec.model_fields_set:
        plan = replace(plan, start_seconds=spec.start_time)
    plan = prepare_bots(plan, progress)
    for name in edited(plan):
        if name != plan.names[OLD]:
            progress.notice(
                f"{name} has changed since the tuning began. It goes on with the copy that it took."
            )
    for notice in game_notices(plan, spec):
        progress.notice(notice)
    if budget > store.budget:
        store.raise_budget(budget)
    return plan


def _is_over(generations: list[Generation]) -> bool:
    return bool(generations) and generations[-1].is_check and generations[-1].is_finished


def _play(
    plan: Plan, spec: TuneSpec, store: TuningStore, generations: list[Generation], progress: Progress
) -> None:
    """Plays to the end of the check, adding to `generations`."""
    space, budget = space_of(plan.entries[NEW]), store.budget

    def report() -> None:
        last = generations[-1]
        total = sum(each.matches for each in generations) if last.is_check else budget
        progress.playing(sum(len(each.outcomes) for each in generations), total, None)

    if uses_ray(spec.workers, spec.ray_address):
        progress.preparing("Joining Ray" if spec.ray_address else "Starting Ray")
    with open_executor(
        spec.workers,
        ray_address=spec.ray_address,
        lineup=lineup_of(plan, spec.batch),
        most_jobs=budget // 20,
        say=progress.notice,
    ) as executor:
        progress.preparing("Starting the bots")
        while not executor.is_ready:
            executor.wait()
        executor.map([StartBots([NEW, *opponents_of(plan)])] * len(executor.idle))
        player = GenerationPlayer(plan, store, executor)
        while not _is_over(generations):
            if not generations or generations[-1].is_finished:
                surface = fit_surface(space, generations) if generations else None
                if surface:
                    best = options_text(values_at(space, best_point(surface)))
                    progress.notice(f"After generation {len(generations)}, the best looks to be {best}")
                generations.append(next_generation(plan, space, budget, generations, surface))
                store.add_generation(generations[-1])
            if generations[-1].is_check:
                progress.notice("Checking the best against the defaults, on new seeds.")
            player.play(generations[-1], report)
