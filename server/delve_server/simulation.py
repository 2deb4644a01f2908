"""Simulate: the rules as a service. It is given a seat's observation, and never the true state."""

from __future__ import annotations

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import GameError, InputError
from delve_games.game import Configuration
from delve_server.admission import check_size
from delve_server.dispatch import Dispatcher
from delve_server.matches import Match, Player
from delve_server.plain_simulation import PlainSimulation
from delve_server.refusals import NotNowError, OverLimitError

MAX_LINES, MAX_LINE_LENGTH = 1024, 256
MAX_TRIES, MAX_POSITIONS = 1_000_000, 200
MAX_SECONDS = 30
SLICE_SECONDS = 0.005
"""A call works for this long at a time. Then others may run, and it checks that its turn is open."""

_WORKER = ThreadPoolExecutor(1, "simulate")
"""All callers share one core, so that none can crowd out the matches."""


class Simulation(Protocol):
    """The work of one Simulate call."""

    @property
    def is_done(self) -> bool: ...

    def run_for(self, seconds: float) -> None: ...

    def response(self) -> pb.SimulateResponse: ...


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
        self._busy.add(player)
        try:
            work = _simulation(match.configuration, match.observation(seat), request)
            while not work.is_done:
                is_held = self._dispatcher.arena.matches.get(match.id) is match
                if not (is_held and not match.over and match.decisions == decision):
                    raise NotNowError("The turn has ended.")
                if not self._dispatcher.is_on_the_clock(player):
                    raise NotNowError("Simulate runs on your own clock, so wait until you are sent the turn.")
                if time.monotonic() > deadline:
                    raise OverLimitError(f"The call has run for {MAX_SECONDS} s, the limit. Ask for less.")
                await asyncio.get_running_loop().run_in_executor(_WORKER, work.run_for, SLICE_SECONDS)
        except GameError as error:
            player.reported_mistake = error.description
            # The caller chose these actions, so any other could end each match that it is losing.
            if player.may_blame_game and self._dispatcher.arena.matches.get(match.id) is match:
                self._dispatcher.arena.abandon(match, error)
            raise
        finally:
            self._busy.remove(player)
        return work.response()


def simulate_now(match: Match, request: pb.SimulateRequest) -> pb.SimulateResponse:
    """Answers a request from the mover of a match that nobody is playing, on the caller's thread."""
    assert match.mover is not None
    _check(request)
    work = _simulation(match.configuration, match.observation(match.mover), request)
    while not work.is_done:
        work.run_for(SLICE_SECONDS)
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


def _simulation(configuration: Configuration, observation: bytes, request: pb.SimulateRequest) -> Simulation:
    if not configuration.game.is_compiled:
        return PlainSimulation(configuration, observation, request)
    from delve_server.compiled_simulation import CompiledSimulation

    return CompiledSimulation(configuration, observation, request)
