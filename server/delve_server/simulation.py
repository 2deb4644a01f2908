"""Simulate: the rules as a service. It is given a seat's observation, and never the true state."""

from __future__ import annotations

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import NOBODY
from delve_games.compiled.playouts import TO_THE_END, Scratch
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_server import messages
from delve_server.admission import check_size
from delve_server.dispatch import Dispatcher
from delve_server.engine.sampling import LineTotals, SampleJob, try_lines
from delve_server.matches import Match, Player
from delve_server.refusals import NotNowError, OverLimitError

MAX_LINES, MAX_LINE_LENGTH = 1024, 256
MAX_TRIES, MAX_POSITIONS = 1_000_000, 200
MAX_SECONDS = 30
SLICE_SECONDS = 0.005
"""A call works for this long at a time. Then others may run, and it checks that its turn is open."""

_WORKER = ThreadPoolExecutor(1, "simulate")
"""All callers share one core, so that none can crowd out the matches."""


class Simulator:
    """The runner of Simulate calls, which allows one at a time for each player."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._busy: set[Player] = set()

    async def run(self, match: Match, request: pb.SimulateRequest) -> pb.SimulateResponse:
        """Answers a request from the match's mover."""
        seat = match.mover
        assert seat is not None
        player, decision, deadline = match.players[seat], match.decisions, time.monotonic() + MAX_SECONDS
        if player in self._busy:
            raise OverLimitError("This token has a Simulate call open. Wait for it, or put both in one.")
        _check(request)
        work = _Simulation(
            match.configuration, match.configuration.kernel.observe(match.state, seat), request
        )
        self._busy.add(player)
        try:
            while not work.is_done:
                is_held = self._dispatcher.arena.matches.get(match.id) is match
                if not (is_held and not match.over and match.decisions == decision):
                    raise NotNowError("The turn has ended.")
                if not self._dispatcher.is_on_the_clock(player):
                    raise NotNowError("Simulate runs on your own clock, so wait until you are sent the turn.")
                if time.monotonic() > deadline:
                    raise OverLimitError(f"The call has run for {MAX_SECONDS} s, the limit. Ask for less.")
                await asyncio.get_running_loop().run_in_executor(_WORKER, work.run_slice)
        finally:
            self._busy.remove(player)
        return work.response()


def simulate_now(match: Match, request: pb.SimulateRequest) -> pb.SimulateResponse:
    """Answers a request from the mover of a match that nobody is playing, on the caller's thread."""
    assert match.mover is not None
    _check(request)
    configuration = match.configuration
    work = _Simulation(configuration, configuration.kernel.observe(match.state, match.mover), request)
    while not work.is_done:
        work.run_slice()
    return work.response()


def _check(request: pb.SimulateRequest) -> None:
    check_size(request)
    if request.playout not in pb.Playout.values():
        raise InputError(f"There is no playout {request.playout}. arena.proto lists them.")
    if not request.lines:
        raise InputError("Give at least one line. A line with no actions plays out from the turn itself.")
    if len(request.lines) > MAX_LINES or any(len(line.actions) > MAX_LINE_LENGTH for line in request.lines):
        raise OverLimitError(f"A call may have {MAX_LINES:,} lines, of {MAX_LINE_LENGTH} actions each.")
    most = MAX_POSITIONS if request.with_positions else MAX_TRIES
    if len(request.lines) * (request.samples or 1) > most:
        raise OverLimitError(f"Lines times samples may be {most:,} at most in such a call. Ask for fewer.")


class _Simulation:
    def __init__(self, configuration: Configuration, seen: Bytes, request: pb.SimulateRequest) -> None:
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

    def run_slice(self) -> None:
        rules, until = self._configuration.kernel.rules, time.monotonic() + SLICE_SECONDS
        arrays = self._job, self._actions, self._lines, self._rows, self._scratch
        while not self.is_done and time.monotonic() < until:
            sample, line = divmod(int(self._job.done), len(self._lines))
            counted = int(self._lines["samples"][line])
            try_lines(rules, *arrays, 1 if self._with_positions else MAX_TRIES)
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
