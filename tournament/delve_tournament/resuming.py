"""What a resume may change: more rounds, more bots, and the time to start. Anything else is refused."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from delve_bots.learned.weights import Weights
from delve_games.errors import InputError
from delve_games.game import Game
from delve_games.game_code import MAIN_FILE
from delve_games.game_folders import read_code
from delve_games.registry import is_folder, named_game
from delve_games.wording import join_words
from delve_runner.packaging.entries import Entry, read_entries, read_entry
from delve_tournament.plan import Plan, find_entry
from delve_tournament.schedule import OLD
from delve_tournament.spec import CompareSpec, PlaySpec, RunSpec, TournamentSpec


def extend(plan: Plan, spec: RunSpec, rivals: Sequence[str] = ()) -> Plan:
    """Returns a stored plan with what the spec adds. `rivals` are the NEW and OLD of a comparison."""
    if isinstance(spec, CompareSpec) != (plan.test is not None):
        command = "compare" if plan.test else "tournament"
        raise InputError(f"{spec.out} was made by `delve {command}`. Resume it with that.")
    if differs := difference(plan, spec, rivals):
        raise _refusal(differs)
    if spec.rounds and spec.rounds < plan.rounds:
        raise _refusal(f"the run has {plan.rounds:,} rounds, which is more than {spec.rounds:,}")
    return replace(
        plan,
        entries=plan.entries + (() if plan.test else _added_bots(plan, spec)),
        rounds=spec.rounds or plan.rounds,
        start_seconds=spec.start_time if "start_time" in spec.model_fields_set else plan.start_seconds,
        luck_choice=None if spec.luck and plan.is_pilot_due else plan.luck_choice,
    )


def difference(plan: Plan, spec: RunSpec, rivals: Sequence[str] = ()) -> str | None:
    """Returns, in words, a setting or a comparison's bot that the spec gives, and that is not the plan's."""
    for key, is_same in _checks(plan, spec):
        if key in spec.model_fields_set and not is_same:
            return f"--{key.replace('_', '-').replace('options', 'option')} differs from the run's"
    if plan.test:
        compared, field = plan.entries[: OLD + 1], plan.entries[OLD + 1 :]
        if not all(
            _is_same(bot, entry, Path(), plan.sandbox) for bot, entry in zip(rivals, compared, strict=False)
        ):
            return f"the run compares {join_words([entry.name for entry in compared])}"
        if not all(
            any(_is_same(bot, entry, spec.bots_base, plan.sandbox) for entry in field) for bot in spec.bots
        ):
            return "the run has another field"
    return None


def edited(plan: Plan) -> list[str]:
    """Returns the names of the bots whose folders no longer match the run's copies."""
    names = []
    for entry in plan.entries:
        with contextlib.suppress(InputError):
            now = entry.snapshot and entry.read_again().snapshot
            if entry.snapshot and now and now.digest != entry.snapshot.digest:
                names.append(entry.name)
    return names


def _checks(plan: Plan, spec: RunSpec) -> Iterator[tuple[str, bool]]:
    """Yields each setting, and whether the spec's value is the plan's."""
    stored = plan.configuration
    yield "game", spec.game is not None and _is_same_game(spec.game, stored.game)
    yield "opening", spec.opening == stored.opening
    yield "players", spec.players == stored.seats
    components = stored.game.read_components(spec.components) if spec.components else stored.components
    yield "components", components == stored.components
    options = stored.options.model_dump() | spec.options
    yield "options", stored.game.configure(stored.seats, options, stored.components).options == stored.options
    yield "seed", spec.seed == plan.seed
    yield "move_time", spec.move_time == plan.clock.move
    yield "bank", spec.bank == plan.clock.bank
    yield "increment", spec.increment == plan.clock.increment
    yield "fresh_seeds", spec.fresh_seeds == (plan.secret is not None)
    yield "sandbox", spec.sandbox == plan.sandbox
    yield "luck", spec.luck == (plan.luck is not None)
    yield "luck_weights", bool(spec.luck_weights and plan.luck and _holds(spec.luck_weights, plan.luck))
    if isinstance(spec, TournamentSpec):
        yield "groups", spec.groups == plan.max_groups
        gauntlet = find_entry(spec.gauntlet or "", plan.entries)
        yield "gauntlet", gauntlet is not None and gauntlet == plan.gauntlet
    else:
        for key in ("elo0", "elo1", "alpha", "beta"):
            yield key, getattr(spec, key) == getattr(plan.test, key)


def _is_same_game(reference: str, stored: Game) -> bool:
    """A folder may have been edited or removed since, and the run has a copy, so only its name counts."""
    if is_folder(reference):
        return (
            stored.code is not None
            and Path(reference.removesuffix(MAIN_FILE)).resolve().name == stored.code.folder_name
        )
    return named_game(reference).name == stored.name and not stored.code


def game_notices(plan: Plan, spec: PlaySpec) -> list[str]:
    """Returns what to say if the game's folder no longer matches the run's copy."""
    game = plan.configuration.game
    with contextlib.suppress(InputError, RuntimeError):  # The second is for an unknown user's home.
        if game.code and read_code(Path(spec.game or game.reference).expanduser()).files != game.code.files:
            return [f"The code of {game.name} has changed since the run began. It goes on with its copy."]
    return []


def _holds(path: Path, stored: bytes) -> bool:
    """Whether a file holds these weights. Both are written afresh, since their format may have changed."""
    return Weights.read(path).dumps() == Weights.loads(stored, source="The run's network for luck").dumps()


def _added_bots(plan: Plan, spec: RunSpec) -> tuple[Entry, ...]:
    """Returns the bots that a resume adds. The spec may give only those, or all the old ones too."""
    unseen, new = [plan.entries[bot] for bot in plan.scheduled], []
    for bot in spec.bots:
        known = next((entry for entry in unseen if entry.text == bot), None)
        if known := known or next(
            (entry for entry in unseen if _is_same(bot, entry, spec.bots_base, plan.sandbox)), None
        ):
            unseen.remove(known)
        else:
            new.append(bot)
    dropped = [entry.name for entry in unseen if plan.entries.index(entry) != plan.gauntlet]
    if dropped and len(unseen) < len(plan.scheduled):
        raise InputError(
            f"Cannot resume: the bots given leave out {join_words(dropped)}. Give all of the run's bots, or "
            "only new ones. To add an edited bot again, give it a new name, as in --bot v2=./mybot."
        )
    return tuple(read_entries(new, base=spec.bots_base, taken=plan.names, sandbox=plan.sandbox))


def _is_same(bot: str, entry: Entry, base: Path, is_untrusted: bool) -> bool:
    if bot == entry.text:
        return True
    given = read_entry(bot, base=base, sandbox=is_untrusted)
    return given.source == entry.source and (given.name == entry.name or not given.is_named)


def _refusal(reason: str) -> InputError:
    return InputError(
        f"Cannot resume: {reason}. A resume may only add rounds or bots. "
        "Leave the other settings out, or start a new run with another --out."
    )


def check_sandbox_kept(stored_plan: Callable[[], Plan], spec: PlaySpec) -> None:
    """For a folder with no match yet, which starts over from `spec`. A resume must not drop its sandbox."""
    if spec.resume and not spec.sandbox and stored_plan().sandbox:
        raise InputError(
            f"{spec.out} has no match yet, so it would start over without its sandbox. Add --sandbox."
        )
