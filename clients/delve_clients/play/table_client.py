"""One person at one table, in a seat or as a spectator."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from delve_arena.v1 import arena_pb2 as arena
from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing import board_for
from delve_clients.drawing.board import Choice
from delve_clients.play.decision import Decision
from delve_clients.play.feed import Feed
from delve_clients.play.own_bots import OwnBot
from delve_clients.play.rpc import RpcClient
from delve_clients.play.transcript import Transcript
from delve_games import Configuration
from delve_games.errors import DelveError
from delve_games.registry import configuration_in


class SeatState(NamedTuple):
    """A seat's clock, or why it is out of the match."""

    name: str
    text: str
    is_running: bool = False
    is_out: bool = False


def configuration_of(rpc: RpcClient, table: pb.Table) -> Configuration:
    request = arena.GetConfigurationRequest(configuration_id=table.configuration_id)
    return configuration_in(rpc.call(lambda to: to.arena.GetConfiguration, request).configuration)


def _guide_to(lobby: pb.GetLobbyResponse, table: pb.Table, configuration: Configuration) -> pb.Guide:
    """A stored table may be of a game that its server no longer offers."""
    bare = pb.Guide(game=arena.Game(name=table.game, title=configuration.game.title))
    return next((guide for guide in lobby.guides if guide.game.name == table.game), bare)


def leave_table(rpc: RpcClient, table_id: str, token: str | None) -> pb.LeaveTableResponse:
    return rpc.call(lambda to: to.lobby.LeaveTable, pb.LeaveTableRequest(table_id=table_id), token)


class TableClient:
    """One person's client at a table. It queues the server's updates, and `step` shows the next."""

    def __init__(
        self,
        rpc: RpcClient,
        lobby: pb.GetLobbyResponse,
        table: pb.Table,
        token: str | None,
        bots: Sequence[OwnBot] = (),
    ) -> None:
        self.rpc, self.table, self._token, self._bots = rpc, table, token, bots
        self.seat = table.seat if table.HasField("seat") else None
        self.configuration = configuration_of(rpc, table)
        self.guide = _guide_to(lobby, table, self.configuration)
        self.transcript: Transcript | None = None
        """None until the match has started."""
        self.result: arena.Match | None = None
        self.revision = 0
        """Counts the updates that have arrived."""
        self.take_back_notice = ""
        """Who has taken back, until that has been shown."""
        self._feed = Feed(rpc, table, token)
        self._unshown: deque[arena.WatchResponse | pb.Moment] = deque()
        self._last_shown, self._last_arrived = pb.Moment(), pb.Moment()
        self._status, self._status_time = pb.MatchStatus(), 0.0
        self._status_decisions = -1
        """The number of decisions after which the status holds."""
        self._answered = -1
        """The last decision that is no longer open, although the stream may not have said so yet."""
        self._second_actions: dict[int, int] = {}
        """The second action of each pair that was chosen, by the decision at which it is due."""
        self._rewound: list[pb.Moment] | None = None
        """After a take back, the moments that still hold, until the position that they lead to has come."""

    def close(self) -> None:
        self._feed.close()

    @property
    def names(self) -> list[str]:
        return [chair.name for chair in self.table.chairs]

    def poll(self) -> None:
        """Takes in the updates that have arrived. Raises UnknownError if the table has been cleared away."""
        for update, arrived_at in self._feed.take():
            self.revision += 1
            if update.HasField("table"):
                self.table = update.table
            elif update.HasField("moment"):
                self._queue(update.moment)
            elif update.HasField("rewind"):
                self._rewind(update.rewind)
            elif update.HasField("status"):
                self._status, self._status_time = update.status, arrived_at
                self._status_decisions = self._last_arrived.decisions

    @property
    def has_updates(self) -> bool:
        self.poll()
        return bool(self._unshown)

    def _queue(self, moment: pb.Moment) -> None:
        self._last_arrived = moment
        if self._rewound is None:
            self._unshown += [*moment.events, moment]
        else:
            self._rewound.append(moment)
            if moment.HasField("view"):
                self.transcript = Transcript(self._shown().board, self._rewound)
                self._last_shown, self._rewound = moment, None

    def _rewind(self, rewind: pb.Rewind) -> None:
        queued = [each for each in self._unshown if isinstance(each, pb.Moment)]
        known = [*self._shown().moments, *queued] if self._rewound is None else self._rewound
        self._rewound, self.take_back_notice = known[: rewind.first_moment], rewind.text
        self._unshown.clear()
        self._second_actions.clear()
        self._status_decisions = self._answered = -1

    def _shown(self) -> Transcript:
        self.transcript = self.transcript or Transcript(board_for(self.configuration, self.names, self.seat))
        return self.transcript

    @property
    def mover(self) -> int | None:
        """The seat that is to move, or None until every update has been shown."""
        moment = self._last_shown
        is_known = moment.HasField("mover") and moment.decisions == self._status_decisions > self._answered
        return moment.mover if is_known and moment.HasField("view") and not self._unshown else None

    @property
    def is_playing(self) -> bool:
        """Whether the person has a seat, and has not resigned or run out of time."""
        return self.seat is not None and all(out.seat != self.seat for out in self._last_arrived.out)

    @property
    def must_choose(self) -> bool:
        return self.is_playing and self.mover == self.seat and not self._last_shown.is_automatic

    @property
    def can_take_back(self) -> bool:
        return self._status.HasField("take_back_to") and self._status_decisions > self._answered

    @property
    def is_on_the_clock(self) -> bool:
        """Whether the person's time is running, though the screen may not have reached their turn yet."""
        return any(clock.is_running and seat == self.seat for seat, clock in enumerate(self._status.clocks))

    @property
    def seat_states(self) -> list[SeatState]:
        """The seats that have a clock or are out."""
        states, clocks = [], dict(enumerate(self._status.clocks))
        out = self.transcript.out if self.transcript else {}
        for seat, name in enumerate(self.names):
            if seat in out:
                states.append(SeatState(name, out[seat], is_out=True))
            elif (clock := clocks.get(seat)) and clock.HasField("seconds_left"):
                spent = time.monotonic() - self._status_time if clock.is_running else 0
                states.append(SeatState(name, _clock_text(clock.seconds_left - spent), clock.is_running))
        return states

    @property
    def has_other_people(self) -> bool:
        """Whether another person has a seat."""
        return sum(not chair.is_bot for chair in self.table.chairs) > 1 + len(self._bots)

    @property
    def problem(self) -> str:
        """Why nothing is happening, if that is known."""
        return next(filter(None, [self.table.problem, *(bot.problem for bot in self._bots)]), "")

    def step(self) -> float:
        """Adds the next update to the transcript. Returns how long to show it, where a usual move is 1."""
        transcript = self._shown()
        pause, is_past = 0.0, transcript.view is None
        if isinstance(happening := self._unshown[0], arena.WatchResponse):
            self._unshown.popleft()
            pause = transcript.add_event(happening)
            self.result = happening.ended if happening.HasField("ended") else self.result
        if isinstance(moment := self._unshown[0], pb.Moment):
            self._unshown.popleft()
            transcript.end_moment(moment)
            self._last_shown = moment
            if moment.HasField("actor") and moment.actor != self.seat:
                for bot in self._bots:
                    bot.problem = ""
        return 0.0 if is_past else pause

    def decision(self) -> Decision | None:
        """Returns the person's decision, or None if the match has moved on."""
        request = arena.GetTurnRequest(match_id=self.table.match.id)
        found = self.rpc.call(lambda to: to.arena.GetTurn, request, self._token)
        expected = self._last_shown.decisions, self._status.take_backs
        if found.HasField("turn") and (found.turn.decision, found.match.take_backs) == expected:
            return Decision(self._shown(), found.turn)
        self._answered = self._last_shown.decisions
        return None

    def is_open(self, decision: Decision) -> bool:
        """Returns whether the decision is still the one to make, given all that has arrived."""
        self.poll()
        is_current = decision.transcript is self.transcript and decision.number == self._last_shown.decisions
        return is_current and self.must_choose

    def second_of_pair(self, decision: Decision) -> Choice | None:
        """Returns the choice that the person made together with their last, if this decision allows it."""
        if (action := self._second_actions.get(decision.number)) in decision.by_action:
            return decision.by_action[action]
        self._second_actions.pop(decision.number, None)
        return None

    def act(self, decision: Decision, choice: Choice) -> None:
        request = arena.ActRequest(match_id=self.table.match.id, decision=decision.number)
        request.action, request.take_backs = choice.action, self._status.take_backs
        self.rpc.call(lambda to: to.arena.Act, request, self._token)
        self._answered = decision.number
        if choice.second_action is not None:
            self._second_actions[decision.number + 1] = choice.second_action

    def take_back(self) -> None:
        """Undoes the person's latest choice. A pair of actions that was chosen as one is undone as one."""
        decision, take_backs = self._status.take_back_to, self._status.take_backs
        if decision in self._second_actions:
            decision -= 1
        request = pb.TakeBackRequest(table_id=self.table.id, decision=decision, take_backs=take_backs)
        try:
            self.rpc.call(lambda to: to.lobby.TakeBack, request, self._token)
        except DelveError:  # If the connection broke before the reply, the repeat is refused.
            latest = self.rpc.call(
                lambda to: to.arena.GetMatch, arena.GetMatchRequest(match_id=self.table.match.id)
            )
            if latest.match.take_backs == take_backs:
                raise
        self._answered = sys.maxsize

    def hint(self, decision: Decision) -> None:
        request = pb.GetHintRequest(table_id=self.table.id)
        decision.take_hint(self.rpc.call(lambda to: to.lobby.GetHint, request, self._token))

    def resign(self) -> None:
        request = arena.ResignRequest(match_id=self.table.match.id)
        self.rpc.call(lambda to: to.arena.Resign, request, self._token)
        self._answered = self._last_shown.decisions if self.mover == self.seat else self._answered

    def leave(self) -> pb.LeaveTableResponse:
        return leave_table(self.rpc, self.table.id, self._token)


def _clock_text(seconds: float) -> str:
    minutes, seconds = divmod(max(int(seconds), 0), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
