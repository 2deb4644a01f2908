"""One person at one table, in a seat or as a spectator."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from delve_arena.v1 import arena_pb2 as arena
from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing import board_for
from delve_clients.play.feed import Feed
from delve_clients.play.own_bots import OwnBot
from delve_clients.play.rpc import RpcClient
from delve_clients.play.transcript import Decision, Transcript
from delve_games import Configuration
from delve_games.registry import configuration_in


def configuration_of(rpc: RpcClient, table: pb.Table) -> Configuration:
    request = arena.GetConfigurationRequest(configuration_id=table.configuration_id)
    return configuration_in(rpc.call(lambda to: to.arena.GetConfiguration, request).configuration)


def leave_table(rpc: RpcClient, table_id: str, token: str | None) -> pb.LeaveTableResponse:
    return rpc.call(lambda to: to.lobby.LeaveTable, pb.LeaveTableRequest(table_id=table_id), token)


class TableClient:
    """One person's client at a table. It queues the server's updates, and `step` shows the next."""

    def __init__(
        self, rpc: RpcClient, table: pb.Table, token: str | None, bots: Sequence[OwnBot] = ()
    ) -> None:
        self.rpc, self.table, self._token, self._bots = rpc, table, token, bots
        self.seat = table.seat if table.HasField("seat") else None
        self.configuration = configuration_of(rpc, table)
        self.transcript: Transcript | None = None
        """None until the match has started."""
        self.result: arena.Match | None = None
        self._feed = Feed(rpc, table.id, token)
        self._unshown: deque[arena.WatchResponse | pb.Moment] = deque()
        self._last_shown = pb.Moment()
        self._answered = -1

    def close(self) -> None:
        self._feed.close()

    @property
    def names(self) -> list[str]:
        return [chair.name for chair in self.table.chairs]

    @property
    def has_updates(self) -> bool:
        for update in self._feed.take():
            if update.HasField("table"):
                self.table = update.table
            elif update.HasField("moment"):
                self._unshown += [*update.moment.events, update.moment]
        return bool(self._unshown)

    @property
    def mover(self) -> int | None:
        """The seat that is to move, or None until every update has been shown."""
        moment = self._last_shown
        is_known = moment.HasField("mover") and moment.decisions > self._answered
        return moment.mover if is_known and moment.HasField("view") and not self._unshown else None

    @property
    def is_on_the_clock(self) -> bool:
        """Whether the person's time is running, though the screen may not have reached their turn yet."""
        latest = self._unshown[-1] if self._unshown else self._last_shown
        is_mine = isinstance(latest, pb.Moment) and latest.HasField("mover") and latest.mover == self.seat
        return is_mine and self.table.match.clock != arena.Clock()

    @property
    def has_other_people(self) -> bool:
        """Whether another person has a seat."""
        return sum(not chair.is_bot for chair in self.table.chairs) > 1 + len(self._bots)

    @property
    def problem(self) -> str:
        """Why nothing is happening, if that is known."""
        if self.rpc.is_broken:
            return "The server is out of reach. The match goes on when it is back."
        return next(filter(None, [self.table.problem, *(bot.problem for bot in self._bots)]), "")

    def step(self) -> float:
        """Adds the next update to the transcript. Returns how long to show it, where a usual move is 1."""
        self.transcript = self.transcript or Transcript(board_for(self.configuration, self.names, self.seat))
        pause, is_past = 0.0, self.transcript.view is None
        if isinstance(happening := self._unshown[0], arena.WatchResponse):
            self._unshown.popleft()
            pause = self.transcript.add_event(happening)
            self.result = happening.ended if happening.HasField("ended") else self.result
        if isinstance(moment := self._unshown[0], pb.Moment):
            self._unshown.popleft()
            self.transcript.set_view(moment)
            self._last_shown = moment
            if moment.HasField("actor") and moment.actor != self.seat:
                for bot in self._bots:
                    bot.problem = ""
        return 0.0 if is_past else pause

    def decision(self) -> Decision | None:
        """Returns the person's decision, or None if the match has moved on."""
        assert self.transcript
        request = arena.GetTurnRequest(match_id=self.table.match.id)
        found = self.rpc.call(lambda to: to.arena.GetTurn, request, self._token)
        if found.HasField("turn") and found.turn.decision == self._last_shown.decisions:
            return Decision(self.transcript, found.turn)
        self._answered = self._last_shown.decisions
        return None

    def act(self, decision: Decision, action: int) -> None:
        request = arena.ActRequest(match_id=self.table.match.id, decision=decision.number, action=action)
        self.rpc.call(lambda to: to.arena.Act, request, self._token)
        self._answered = decision.number

    def hint(self, decision: Decision) -> None:
        request = pb.GetHintRequest(table_id=self.table.id)
        decision.take_hint(self.rpc.call(lambda to: to.lobby.GetHint, request, self._token))

    def resign(self) -> None:
        request = arena.ResignRequest(match_id=self.table.match.id)
        self.rpc.call(lambda to: to.arena.Resign, request, self._token)
        self._answered = self._last_shown.decisions if self.mover == self.seat else self._answered

    def leave(self) -> pb.LeaveTableResponse:
        return leave_table(self.rpc, self.table.id, self._token)
