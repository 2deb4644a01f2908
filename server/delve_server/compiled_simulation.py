"""Does the work of a Simulate call in compiled code."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import NOBODY
from delve_games.compiled.playouts import TO_THE_END, Scratch
from delve_games.game import Configuration
from delve_server import messages
from delve_server.engine.sampling import LineTotals, SampleJob, try_lines


class CompiledSimulation:
    """The `Simulation` of a compiled game."""

    def __init__(self, configuration: Configuration, observation: bytes, request: pb.SimulateRequest) -> None:
        seen = np.frombuffer(observation, np.uint8)
        self._configuration, self._with_positions = configuration, request.with_positions
        job = self._job = SampleJob.new()
        job.seed, job.playout = request.seed % (1 << 63), request.playout
        job.turns, job.tries = request.turns or TO_THE_END, len(request.lines) * (request.samples or 1)
        lengths = np.array([len(line.actions) for line in request.lines])
        self._actions = np.array([action for line in request.lines for action in line.actions], np.int64)
        self._lines: Any = np.zeros(len(lengths), LineTotals.dtype)
        self._lines["start"], self._lines["end"] = lengths.cumsum() - lengths, lengths.cumsum()
        self._rows, self._scratch = np.stack([seen, seen]), Scratch.new()
        self._results = [pb.LineResult() for _ in request.lines]

    @property
    def is_done(self) -> bool:
        return bool(self._job.done == self._job.tries)

    def run_for(self, seconds: float) -> None:
        rules, until = self._configuration.kernel.rules, time.monotonic() + seconds
        arrays = self._job, self._actions, self._lines, self._rows, self._scratch
        while not self.is_done and time.monotonic() < until:
            sample, line = divmod(int(self._job.done), len(self._lines))
            counted = int(self._lines["samples"][line])
            try_lines(rules, *arrays, 1 if self._with_positions else int(self._job.tries))
            if self._with_positions and self._lines["samples"][line] > counted:
                self._results[line].positions.append(self._position(sample))

    def _position(self, sample: int) -> pb.SampledPosition:
        kernel, (seen, state) = self._configuration.kernel, self._rows
        return pb.SampledPosition(
            sample=sample,
            view=messages.packed(self._configuration.view(state, kernel.mover(seen))),
            mover=None if kernel.mover(state) == NOBODY else kernel.mover(state),
            legal_actions=kernel.legal_actions(state),
            payoffs=self._scratch.outcome.payoffs[: kernel.seats].tolist(),
        )

    def response(self) -> pb.SimulateResponse:
        totals = self._lines["totals"][:, : self._configuration.seats]
        for result, samples, total in zip(self._results, self._lines["samples"], totals, strict=True):
            if samples:
                result.samples = int(samples)
                result.payoffs.extend(total / samples)
        return pb.SimulateResponse(results=self._results)
