"""Plays recorded actions again, to tell or check a match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from delve_games.buffers import Event
from delve_games.errors import DelveError, InputError
from delve_games.game import Configuration, Line
from delve_games.openings import opening_actions
from delve_games.playthrough import Playthrough
from delve_games.replay import Replay
from delve_games.results import Departure, Forfeit, is_walkover, rank_seats

_REASONS = {
    Forfeit.CRASH: "crashes",
    Forfeit.TIMEOUT: "runs out of time",
    Forfeit.ILLEGAL: "gives an illegal answer",
    Forfeit.RESIGNED: "resigns",
}


class Moment(NamedTuple):
    """One part of the story of a match: its opening, a departure or an action."""

    actor: int | None
    """The seat that acted, if this is an action."""
    happenings: Sequence[Event | Departure]


class Playback:
    """A match that is played again from its record, which may still be growing."""

    def __init__(self, configuration: Configuration, seed: int, players: Sequence[str]) -> None:
        self.match = Playthrough(configuration, seed)
        self._players = players
        self._has_opened = False
        self._departures: set[Departure] = set()

    def moments(self, actions: Sequence[int], departures: Sequence[Departure]) -> Iterator[Moment]:
        """Plays and yields each moment that is new since the last call, secrets included.

        Raises:
            InputError: if an action is not legal.
        """
        if not self._has_opened:
            self._has_opened = True
            yield Moment(None, self.match.opening_events)
        while True:
            taken = len(self.match.actions)
            due = [left for left in departures if left.decision <= taken and left not in self._departures]
            if due:
                self._departures.add(due[0])
                yield Moment(None, due[:1])
            elif taken < len(actions):
                yield Moment(self.match.mover, self.match.apply(actions[taken]))
            else:
                return

    def follow(self, actions: Sequence[int], departures: Sequence[Departure]) -> Iterator[Event | Departure]:
        """Yields the happenings of each new moment."""
        for moment in self.moments(actions, departures):
            yield from moment.happenings

    def tell(self, happening: Event | Departure) -> Line:
        if isinstance(happening, Departure):
            return Line(
                f"{self._players[happening.seat]} {_REASONS[happening.forfeit]}, and forfeits the match."
            )
        configuration = self.match.configuration
        return configuration.game.tell(configuration, happening, self._players)


def position_at(replay: Replay, decision: int) -> Playthrough:
    """Returns the match as it stood when a decision was asked. Raises InputError if it has no such decision.

    That includes a last decision that was never made, because the mover forfeited.
    """
    match = Playthrough(replay.configuration, replay.seed)
    is_within = 0 <= decision < len(replay.actions)
    for action in replay.actions[:decision] if is_within else replay.actions:
        match.apply(action)
    last = len(match.actions) - match.over
    if not 0 <= decision <= last:
        raise InputError(f"The match has decisions 0 to {last:,}, so there is no decision {decision}.")
    return match


def verify(replay: Replay) -> None:
    """Checks that the rules allow every action of a replay, and give its result.

    Raises:
        DelveError: saying where the replay and the rules differ.
    """
    configuration = replay.configuration
    match = Playthrough(configuration, replay.seed)
    try:
        for action in replay.actions:
            match.apply(action)
    except InputError as error:
        raise DelveError(f"The replay does not follow the rules. {error}") from None
    check_result(replay, configuration.logic.outcome(match.state) if match.over else None)


def check_result(replay: Replay, outcome: tuple[list[float], list[Any]] | None) -> None:
    """Raises DelveError unless a replay's ranks and points follow from where its actions lead.

    `outcome` has the payoffs and points there, or is None if the match is not over.
    """
    configuration, left = replay.configuration, {departure.seat for departure in replay.departures}
    if outcome is None and not is_walkover(configuration.sides, left):
        raise DelveError(f"The replay stops after {len(replay.actions)} actions, but the match is not over.")
    payoffs, points = outcome or ([1.0] * configuration.seats, [0] * configuration.seats)
    ranks = rank_seats(payoffs, [seat in left for seat in range(configuration.seats)]).tolist()
    if (ranks, points) != (list(replay.ranks), list(replay.points)):
        raise DelveError(
            f"The replay claims ranks {list(replay.ranks)} and points {list(replay.points)}, "
            f"but the rules give {ranks} and {points}."
        )


def opening_length(replay: Replay) -> int:
    """Returns how many of a match's first actions were random."""
    return len(opening_actions(replay.configuration, replay.seed)) if replay.configuration.opening else 0
