"""Built-in bots that have changed since a run began. Two revisions of one are never rated as one bot.

The earlier revision keeps its name and its matches. Today's is a new entry, its successor, which plays the
matches that the schedule still has for it.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection
from dataclasses import replace

from delve_bots.builtin import BUILT_IN
from delve_games.settings import MAX_NAME_LENGTH
from delve_tournament.plan import Plan


def outdated(plan: Plan) -> dict[int, int]:
    """Returns today's revision for each bot in play that the plan has at another, by entry."""
    entries = {bot: plan.entries[bot] for bot in plan.playing}
    today = {bot: BUILT_IN[entry.built_in].revision for bot, entry in entries.items() if entry.built_in}
    return {bot: revision for bot, revision in today.items() if revision != entries[bot].revision}


def with_successors(plan: Plan, *, played: Collection[int], withdrawn: Collection[int]) -> Plan:
    """Returns a plan in which only today's revisions play. A bot that has not `played` needs no successor."""
    entries, successors = list(plan.entries), dict(plan.successors)
    first_of = dict(zip(plan.playing, plan.scheduled, strict=True))
    for bot, revision in outdated(plan).items():
        if bot not in played:
            entries[bot] = replace(entries[bot], revision=revision)
        elif bot not in withdrawn:
            name = _name(entries[first_of[bot]].name, revision, [entry.name for entry in entries])
            successors[bot] = len(entries)
            entries.append(replace(entries[bot], name=name, revision=revision))
    return replace(plan, entries=tuple(entries), successors=successors)


def succession_notes(plan: Plan) -> list[str]:
    """Returns a sentence for each bot that has a successor, and one for a test that has started over."""
    notes = [
        f"{plan.names[earlier]} has changed with an upgrade, so its later matches are rated apart, as "
        f"{plan.names[later]}."
        for earlier, later in plan.successors.items()
    ]
    return [*notes, "The test counts only the rounds since then."] if notes and plan.test else notes


def revision_warnings(plan: Plan, bots: Collection[int]) -> tuple[str, ...]:
    """Returns a warning for each of these bots that may play a stored match otherwise than it did."""
    changed = outdated(plan).keys() | plan.successors.values()
    return tuple(
        f"{plan.names[bot]} has changed since the run began, so this match may go differently. "
        "`delve replay` shows it as it was played."
        for bot in bots
        if bot in changed
    )


def _name(first: str, revision: int, taken: Collection[str]) -> str:
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    suffixes = (f" (revision {revision}){number}" for number in numbers)
    names = (first[: MAX_NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
    return next(name for name in names if name not in taken)
