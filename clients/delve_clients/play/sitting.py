"""One person at one table, in a seat or as a spectator."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from delve_arena.v1 import arena_pb2 as arena
from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing import board_for
from delve_clients.play.feed import Feed
from delve_clients.play.link import Link
from delve_clients.play.own_bots import OwnBot
from delve_clients.play.telling import Decision, Telling
from delve_games import Configuration
from delve_games.registry import configuration_in


def configuration_of(link: Link, table: pb.Table) -> Configuration:
    request = arena.GetConfigurationRequest(configuration_id=table.configuration_id)
    return configuration_in(link.call(lambda to: to.arena.GetConfiguration, request).configuration)


class Sitting:
    """The server runs ahead of the person. `step` tells them the next thing that it has reported."""

    def __init__(self, link: Link, table: pb.Table, token: str | None, bots: Sequence[OwnBot] = ()) -> None:
        self.link, self.table, self._token, self._bots = link, table, token, bots
        self.seat = table.seat if table.HasField("seat") else None
        self.configuration = configuration_of(link, table)
        self.telling: Telling | None = None
        """None until the match has started."""
        self.result: arena.Match | None = None
        self._feed = Feed(link, table.id, token)
        self._untold: deque[arena.WatchResponse | pb.Moment] = deque()
        self._told = pb.Moment()
        self._answered = -1

    def close(self) -> None:
        self._feed.close()

    @property
    def names(self) -> list[str]:
        return [chair.name for chair in self.table.chairs]

    @property
    def has_news(self) -> bool:
        for news in self._feed.take():
            if news.HasField("table"):
                self.table = news.table
            elif news.HasField("moment"):
                self._untold += [*news.moment.events, news.moment]
        return bool(self._untold)

    @property
    def mover(self) -> int | None:
        """Who is being waited for, once all has been told."""
        is_known = self._told.HasField("mover") and self._told.decisions > self._answered
        return self._told.mover if is_known and self._told.HasField("view") and not self._untold else None

    @property
    def is_on_the_clock(self) -> bool:
        """Whether the person's time is running, though they may not yet have been told so."""
        latest = self._untold[-1] if self._untold else self._told
        is_mine = isinstance(latest, pb.Moment) and latest.HasField("mover") and latest.mover == self.seat
        return is_mine and self.table.match.clock != arena.Clock()

    @property
    def has_company(self) -> bool:
        """Whether another person has a seat."""
        return sum(not chair.is_bot for chair in self.table.chairs) > 1 + len(self._bots)

    @property
    def trouble(self) -> str:
        """Why nothing is happening, if that is known."""
        if self.link.is_broken:
            return "The server is out of reach. The match goes on when it is back."
        return next(filter(None, [self.table.problem, *(bot.problem for bot in self._bots)]), "")

    def step(self) -> float:
        """Returns how long the news takes to grasp, where a usual move is 1."""
        self.telling = self.telling or Telling(board_for(self.configuration, self.names, self.seat))
        pause, is_past = 0.0, self.telling.view is None
        if isinstance(happening := self._untold[0], arena.WatchResponse):
            self._untold.popleft()
            pause = self.telling.hear(happening)
            self.result = happening.ended if happening.HasField("ended") else self.result
        if isinstance(moment := self._untold[0], pb.Moment):
            self._untold.popleft()
            self.telling.see(moment)
            self._told = moment
            for bot in self._bots if moment.HasField("actor") and moment.actor != self.seat else ():
                bot.problem = ""
        return 0.0 if is_past else pause

    def decision(self) -> Decision | None:
        """Returns None if the match has moved on."""
        assert self.telling
        request = arena.GetTurnRequest(match_id=self.table.match.id)
        found = self.link.call(lambda to: to.arena.GetTurn, request, self._token)
        if found.HasField("turn") and found.turn.decision == self._told.decisions:
            return Decision(self.telling, found.turn)
        self._answered = self._told.decisions
        return None

    def act(self, decision: Decision, action: int) -> None:
        request = arena.ActRequest(match_id=self.table.match.id, decision=decision.number, action=action)
        self.link.call(lambda to: to.arena.Act, request, self._token)
        self._answered = decision.number

    def hint(self, decision: Decision) -> None:
        request = pb.GetHintRequest(table_id=self.table.id)
        decision.take_hint(self.link.call(lambda to: to.lobby.GetHint, request, self._token))

    def resign(self) -> None:
        self.link.call(
            lambda to: to.arena.Resign, arena.ResignRequest(match_id=self.table.match.id), self._token
        )
        self._answered = self._told.decisions if self.mover == self.seat else self._answered

    def leave(self) -> None:
        self.link.call(
            lambda to: to.lobby.LeaveTable, pb.LeaveTableRequest(table_id=self.table.id), self._token
        )
