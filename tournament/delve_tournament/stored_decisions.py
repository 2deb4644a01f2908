"""One decision of a stored match, as the turn that its bot was given."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.turns import Turn
from delve_games.durations import parse_duration
from delve_games.errors import InputError
from delve_games.registry import load_game
from delve_games.replay import Replay
from delve_runner.matches.fixtures import as_replay
from delve_server import messages
from delve_server.arena import Arena
from delve_server.clock import Clock
from delve_server.debug_play import restore_decision, typed_turn
from delve_server.matches import Match
from delve_server.simulation import simulate_now
from delve_tournament.runs.store import FILE, Store

REPLAY_CLOCK = Clock(move=1.0)
"""A replay does not hold its clock, so its turns are given the usual one."""


@dataclass(frozen=True)
class StoredDecision:
    """A stored match, brought back to one of its decisions on an Arena of its own."""

    replay: Replay
    decision: int
    arena: Arena
    match: Match
    untrusted: frozenset[str] = frozenset()
    """The origins of the bots that the run kept in a sandbox."""

    @staticmethod
    def read(
        path: Path,
        number: int | None,
        decision: int,
        move_time: str | float | None = None,
        game: str | os.PathLike[str] | None = None,
    ) -> StoredDecision:
        """Reads a replay file, or the match of a run with this `number`. Raises InputError.

        `game` is for a replay of a game in a folder.
        """
        untrusted: frozenset[str] = frozenset()
        if path.is_dir() or path.name == FILE:
            with Store.read(path) as store:
                if number is None:
                    raise InputError(f"{path} is a run. Say which match, by its number in results.csv.")
                plan, (played,) = store.plan(), store.played([store.key_of(number)])
            replay, clock = as_replay(played, plan.configuration, plan.names), plan.clock
            untrusted = frozenset(str(entry.origin) for entry in plan.entries if entry.is_untrusted)
        elif number is not None:
            raise InputError(f"{path} is a single replay, so it takes no match number.")
        else:
            replay, clock = Replay.read(path, game=load_game(game) if game else None), REPLAY_CLOCK
        if move_time is not None:
            clock = Clock(move=parse_duration(move_time))
        arena = Arena()
        return StoredDecision(
            replay, decision, arena, restore_decision(arena, replay, decision, clock), untrusted
        )

    @property
    def played(self) -> int | None:
        """The action that the bot took, or None if it had forfeited."""
        seat = self.match.mover
        if seat is None or self.replay.has_left(seat, self.decision):
            return None
        return self.replay.actions[self.decision] if self.decision < len(self.replay.actions) else None


class _LocalArena:
    """The answers to a turn's calls, from a match in this process. It takes the place of a `Client`."""

    def __init__(self, match: Match) -> None:
        self._match, self._configuration = match, messages.configuration(match.configuration)

    def configuration(self, configuration_id: str) -> pb.Configuration:
        return self._configuration

    def simulate(self, request: pb.SimulateRequest) -> pb.SimulateResponse:
        return simulate_now(self._match, request)


def load_turn(
    path: str | os.PathLike[str],
    *,
    match: int | None = None,
    decision: int,
    move_time: str | float | None = None,
    game: str | os.PathLike[str] | None = None,
) -> Turn:
    """Returns a decision of a replay file, or of a run's `match`, as the turn that the bot was given.

    Its `sample` and `simulate` need no server. Its `match_id` is new, and its `time_left` is `move_time`,
    or else the run's time for a move, or for a replay one second. A replay of a game in a folder may need
    that folder, as `game`.

    Raises:
        InputError: if there is no such match or decision.
    """
    stored = StoredDecision.read(Path(path), match, decision, move_time, game)
    return Turn.from_message(typed_turn(stored.match), _LocalArena(stored.match))
