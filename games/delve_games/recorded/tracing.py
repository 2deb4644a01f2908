"""Plays a replay in one compiled call, which writes down each decision's view, choices and events."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from delve_games.buffers import SPECTATOR, Event, Legal, Log, Rng, Wire
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules, copy_bytes
from delve_games.compiled.jit import Ints, Row, Words, compiled, entry
from delve_games.compiled.rng import start_match
from delve_games.game import Configuration
from delve_games.records import Int64, Record
from delve_games.replay import Replay
from delve_games.seeds import seed_keys

ACTION_TYPE = Legal.dtype["actions"].base
_ACTION_BYTES, EVENT_BYTES = ACTION_TYPE.itemsize, Event.dtype.itemsize


class _Trace(Record):
    """Working space, and how much has been written. What does not fit is counted, but is not written."""

    parts: Int64
    length: Int64
    rng: Rng
    legal: Legal
    wire: Wire
    log: Log


class Tracer:
    """Traces the replays of one configuration, whose game writes its views in compiled code."""

    def __init__(self, configuration: Configuration) -> None:
        self._kernel, self._trace = configuration.kernel, _Trace.new()
        self._state, self._seen = np.zeros((2, self._kernel.state_bytes), np.uint8)
        self._content, self._ends = np.zeros(0, np.uint8), np.zeros(0, np.int64)

    def trace(self, replay: Replay) -> tuple[list[int], Iterator[bytes]]:
        """Returns the mover of each decision of a verified replay, and the parts of its trace.

        The first part has the `Event`s of the set-up, and the last is a spectator's final view. Between them,
        each decision has the mover's view, the legal actions, a part with the details of each of those, and
        the `Event`s of the action that was taken.
        """
        key, actions = seed_keys([replay.seed])[0], np.array(replay.actions, np.int64)
        rules, trace, movers = self._kernel.rules, self._trace, np.zeros_like(actions)
        while not _trace(
            rules, self._state, self._seen, trace, key, actions, movers, self._content, self._ends
        ):
            self._content, self._ends = (
                np.zeros(2 * trace.length, np.uint8),
                np.zeros(2 * trace.parts, np.int64),
            )
        content, ends = self._content[: trace.length].tobytes(), self._ends[: trace.parts].tolist()
        return movers.tolist(), (content[start:end] for start, end in itertools.pairwise([0, *ends]))


@compiled
def _add(trace: _Trace, content: Row, ends: Ints, part: Any, size: int) -> None:
    if trace.length + size <= len(content) and trace.parts < len(ends):
        copy_bytes(content[trace.length :], part, size)
        ends[trace.parts] = trace.length + size
    trace.length += size
    trace.parts += 1


@entry
def _trace(
    rules: Rules,
    state: Row,
    seen: Row,
    trace: _Trace,
    key: Words,
    actions: Ints,
    movers: Ints,
    content: Row,
    ends: Ints,
) -> bool:
    """Returns whether the trace fits `content`, and the end of each of its parts fits `ends`."""
    legal, wire, log = trace.legal, trace.wire, trace.log
    trace.parts = trace.length = log.count = 0
    log.listening = True
    start_match(trace.rng, key[0], key[1])
    calls.setup(rules, state, trace.rng, log)
    _add(trace, content, ends, log.events, log.count * EVENT_BYTES)
    for decision, action in enumerate(actions):
        movers[decision] = seat = calls.mover(state)
        calls.observe(rules, state, seat, seen)
        calls.write_view(rules, seen, seat, wire)
        _add(trace, content, ends, wire.content, wire.length)
        calls.legal_actions(rules, state, legal)
        _add(trace, content, ends, legal.actions, legal.count * _ACTION_BYTES)
        for index in range(legal.count):
            calls.write_action(rules, seen, legal.actions[index], wire)
            _add(trace, content, ends, wire.content, wire.length)
        log.count = 0
        calls.apply(rules, state, action, trace.rng, log)
        _add(trace, content, ends, log.events, log.count * EVENT_BYTES)
    calls.observe(rules, state, SPECTATOR, seen)
    calls.write_view(rules, seen, SPECTATOR, wire)
    _add(trace, content, ends, wire.content, wire.length)
    return trace.length <= len(content) and trace.parts <= len(ends)
