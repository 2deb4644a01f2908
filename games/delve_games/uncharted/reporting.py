"""The layout of this game's events: who, to whom, and then the values that `events.FIELDS` names."""

from __future__ import annotations

from delve_games.buffers import Log
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend, confide, report
from delve_games.uncharted.records import FIGURES, NONE, VALUES, Config, State


@inlined
def narrate(state: State, log: Log, kind: int, figure: int, target: int, a: int, b: int) -> None:
    """Reports what a figure did to a target. Either may be NONE."""
    if log.listening:
        _narrate(state, log, kind, figure, target, a, b)


@inlined
def announce(state: State, log: Log, kind: int, a: int, b: int) -> None:
    narrate(state, log, kind, NONE, NONE, a, b)


@compiled
def _narrate(state: State, log: Log, kind: int, figure: int, target: int, a: int, b: int) -> None:
    report(log, kind, 0, figure, state.figures[max(figure, 0)].kind, target)
    amend(log, VALUES - 1, state.figures[target].kind if 0 <= target < FIGURES else 0)
    amend(log, VALUES, a)
    amend(log, VALUES + 1, b)


@inlined
def tell_only_heroes(config: Config, log: Log) -> None:
    confide(log, (1 << config.overlord) - 1)
