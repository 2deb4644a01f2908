"""The steps of a compiled game's match, each with the generator before it, so that it can be taken again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from delve_games.buffers import Rng
from delve_games.compiled.kernel import Kernel, match_rng
from delve_games.conformance.trial import PlayedMatch, Trial
from delve_games.generic import ActionEvent
from delve_games.playthrough import may_see
from delve_games.records import Bytes


class Transition(NamedTuple):
    """One decision and its result. The setting up is one with no state."""

    state: Bytes | None
    rng: Rng
    action: int
    after: Bytes
    events: list[Any]
    place: tuple[int, int] | None = None
    """As in `Trial`."""


def copy_of(rng: Rng) -> Rng:
    twin = Rng.new()
    twin.streams[:] = rng.streams
    return twin


def take(kernel: Kernel, state: Bytes | None, action: int, rng: Rng) -> Transition:
    """Returns the step, and moves `rng` on."""
    before = copy_of(rng)
    if state is None:
        return Transition(None, before, action, *kernel.setup(rng))
    after = state.copy()
    return Transition(state, before, action, after, kernel.apply(after, action, rng))


def transitions(kernel: Kernel, played: PlayedMatch) -> list[Transition]:
    rng = match_rng(played.seed)
    steps = [take(kernel, None, 0, rng)._replace(place=(played.seed, 0))]
    for decision, action in enumerate(played.actions):
        steps.append(take(kernel, steps[-1].after, action, rng)._replace(place=(played.seed, decision)))
    return steps


def visiting(trial: Trial, steps: Iterable[Transition]) -> Iterator[Transition]:
    """Yields the steps, and notes each as the trial's place."""
    for step in steps:
        trial.place = step.place
        yield step


def seen_by(viewer: int, events: Sequence[Any]) -> list[tuple[object, ...]]:
    return [
        event[1:] if isinstance(event, ActionEvent) else (event.kind, event.seat, event.values.tolist())
        for event in events
        if may_see(event, viewer)
    ]


def same(first: Bytes, second: Bytes) -> bool:
    return first.tobytes() == second.tobytes()
