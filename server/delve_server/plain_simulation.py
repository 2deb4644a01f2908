"""Does the work of a Simulate call for a game in plain Python."""

from __future__ import annotations

import math
import time
from random import Random

import numpy as np

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import NOBODY
from delve_games.game import Configuration
from delve_games.plain.adapter import plain_logic
from delve_games.plain.logic import PlainState
from delve_games.plain.playouts import play_on
from delve_server import messages


class PlainSimulation:
    """The `Simulation` of a game in plain Python. Every playout is random, and a turn is one decision."""

    def __init__(self, configuration: Configuration, observation: bytes, request: pb.SimulateRequest) -> None:
        self._logic, self._request = plain_logic(configuration), request
        self._logic.require("sample", "Simulate")
        self._seen = self._logic.unpack(observation)
        self._results = [pb.LineResult() for _ in request.lines]
        self._totals = np.zeros((len(request.lines), configuration.seats))
        self._done, self._tries = 0, len(request.lines) * (request.samples or 1)

    @property
    def is_done(self) -> bool:
        return self._done == self._tries

    def run_for(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self.is_done and time.monotonic() < until:
            sample, line = divmod(self._done, len(self._results))
            self._done += 1
            if state := self._play(sample, line):
                self._count(sample, line, state)

    def _play(self, sample: int, line: int) -> PlainState | None:
        """Returns where one sample of a line stops, or None if an action was not legal in it."""
        logic, request = self._logic, self._request
        chance, policy = (Random(f"{request.seed} {sample} {purpose}") for purpose in ("chance", "policy"))
        state = logic.sample(self._seen, self._seen.mover, chance)
        for action in request.lines[line].actions:
            if action not in logic.legal_actions(state):
                return None
            logic.step(state, action, chance)
        if request.playout != pb.PLAYOUT_UNSPECIFIED:
            play_on(logic, state, chance, policy, request.turns or math.inf)
        return state

    def _count(self, sample: int, line: int, state: PlainState) -> None:
        logic, result = self._logic, self._results[line]
        if state.mover == NOBODY:
            payoffs = logic.outcome(state)[0]
        elif self._request.with_positions and not logic.offers("estimate"):
            payoffs = [0.5] * logic.seats
        else:
            logic.require("estimate", "A line that stops before the end")
            payoffs = logic.estimate(state)
        result.samples += 1
        self._totals[line] += payoffs
        if self._request.with_positions:
            result.positions.add(
                sample=sample,
                view=messages.packed(logic.view(state, self._seen.mover)),
                mover=None if state.mover == NOBODY else state.mover,
                legal_actions=logic.legal_actions(state),
                payoffs=payoffs,
            )

    def response(self) -> pb.SimulateResponse:
        for result, totals in zip(self._results, self._totals, strict=True):
            if result.samples:
                result.payoffs.extend(totals / result.samples)
        return pb.SimulateResponse(results=self._results)
