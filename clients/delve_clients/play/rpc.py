"""Calls to one server."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import grpc

from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_arena.v1.lobby_pb2 import GetLobbyRequest
from delve_arena.v1.lobby_pb2_grpc import LobbyStub
from delve_bots.sdk.channels import CONNECTION_LOST, Server, bearer
from delve_clients.defaults import CALL_SECONDS
from delve_games.errors import DelveError, InputError

RETRY_SECONDS = 0.2
POLL_SECONDS = 0.03
"""How often a front end checks for updates from the background threads."""
SILENT_SECONDS = 0.9
"""The connection counts as lost once a table's stream, with its heartbeats, has been silent for this long."""
MAX_REFUSALS = 10
"""After a reachable server has refused a call this many times in a row, its reason is shown."""
_UNKNOWN = (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.PERMISSION_DENIED, grpc.StatusCode.UNAUTHENTICATED)
Request = TypeVar("Request")
Response = TypeVar("Response")
T = TypeVar("T")


class UnknownError(InputError):
    """The server does not know the table, code or token."""


class Services(NamedTuple):
    """The stubs of one channel."""

    lobby: LobbyStub
    arena: ArenaStub
    league: LeagueStub


class RpcClient:
    """A gRPC client for one server. Once the server has answered, calls retry while it is out of reach."""

    def __init__(
        self,
        locate: Callable[[], Server],
        *,
        remote: Server | None,
        token: str | None = None,
        game: str | None = None,
    ) -> None:
        """`locate` returns the server's present address. `remote` is None for the player's own server."""
        self.locate, self.remote, self.token = locate, remote, token
        self.game = game
        """The game that the player's own server was started for, if it is not an installed one."""
        self.heard_at: float | None = None
        """When the stream of the table in play last brought something. None while there is no such stream."""
        self._is_broken = self._has_answered = False
        self._retries = remote is None
        self._opening = threading.Lock()
        self._open: tuple[Server, Services] | None = None

    @property
    def is_lost(self) -> bool:
        """Whether a server that has answered before is out of reach."""
        if (heard_at := self.heard_at) is not None:
            return time.monotonic() - heard_at > SILENT_SECONDS
        return self._is_broken

    def call(
        self,
        method: Callable[[Services], grpc.UnaryUnaryMultiCallable[Request, Response]],
        request: Request,
        token: str | None = None,
    ) -> Response:
        timeout = None if self._retries else CALL_SECONDS
        return self.retrying(lambda services: method(services)(request, timeout, bearer(token)))

    def retrying(self, work: Callable[[Services], T]) -> T:
        """Runs `work`, and again after each broken connection. Raises DelveError if the server refuses it."""
        refusals = 0
        while True:
            server, services = self._connect()
            try:
                result = work(services)
            except grpc.RpcError as error:
                if error.code() in _UNKNOWN:
                    raise UnknownError(str(error.details())) from None
                if not (self._retries and error.code() in CONNECTION_LOST):
                    raise server.explain(error) from None
                refusals = refusals + 1 if _is_reachable(services) else 0
                if refusals == MAX_REFUSALS:
                    raise DelveError(error.details()) from None
                self._is_broken = self._has_answered and not refusals
                time.sleep(RETRY_SECONDS)
            else:
                self._is_broken, self._has_answered, self._retries = False, True, True
                return result

    def _connect(self) -> tuple[Server, Services]:
        with self._opening:
            server = self.locate()
            if not self._open or self._open[0] != server:
                channel = server.channel()
                self._open = server, Services(LobbyStub(channel), ArenaStub(channel), LeagueStub(channel))
            return self._open


def _is_reachable(services: Services) -> bool:
    try:
        services.lobby.GetLobby(GetLobbyRequest(), timeout=CALL_SECONDS)
    except grpc.RpcError:
        return False
    return True
