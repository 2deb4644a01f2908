"""Calls to one server. Once it has answered, they wait out any break in the connection."""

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
from delve_bots.sdk.channels import Server, bearer
from delve_clients.commands.connection import CALL_SECONDS
from delve_games.errors import DelveError, InputError

RETRY_SECONDS = 0.2
POLL_SECONDS = 0.03
"""How often a thread that waits for another looks for its news."""
MAX_REFUSALS = 10
"""A server that can be reached, and yet is unavailable so many times in a row, has a reason to give."""
_Code = grpc.StatusCode
_BREAKS = (_Code.UNAVAILABLE, _Code.CANCELLED, _Code.INTERNAL)
Request = TypeVar("Request")
Response = TypeVar("Response")
T = TypeVar("T")


class UnknownError(InputError):
    """The server does not know the table, code or token."""


class Services(NamedTuple):
    lobby: LobbyStub
    arena: ArenaStub
    league: LeagueStub


class Link:
    def __init__(
        self, locate: Callable[[], Server], *, remote: Server | None, token: str | None = None
    ) -> None:
        """`remote` is None for the player's own server, which may yet be starting."""
        self.locate, self.remote, self.token = locate, remote, token
        self.is_broken = False
        self._is_patient = remote is None
        self._opening = threading.Lock()
        self._open: tuple[Server, Services] | None = None

    def call(
        self,
        method: Callable[[Services], grpc.UnaryUnaryMultiCallable[Request, Response]],
        request: Request,
        token: str | None = None,
    ) -> Response:
        timeout = None if self._is_patient else CALL_SECONDS
        return self.persist(lambda services: method(services)(request, timeout, bearer(token)))

    def persist(self, work: Callable[[Services], T]) -> T:
        """Does the work again after each break. Raises DelveError if the server refuses it."""
        refusals = 0
        while True:
            server, services = self._connect()
            try:
                result = work(services)
            except grpc.RpcError as error:
                if not (self._is_patient and error.code() in _BREAKS):
                    raise _explain(server, error) from None
                refusals = refusals + 1 if _is_reachable(services) else 0
                if refusals == MAX_REFUSALS:
                    raise DelveError(error.details()) from None
                self.is_broken = not refusals
                time.sleep(RETRY_SECONDS)
            else:
                self.is_broken, self._is_patient = False, True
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


def _explain(server: Server, error: grpc.RpcError) -> DelveError:
    match error.code():
        case _Code.UNIMPLEMENTED:
            return DelveError(f"The server at {server.address} seats no people. Run `delve serve` there.")
        case _Code.DEADLINE_EXCEEDED:
            return DelveError(f"No server answers at {server.address}. Check the address.")
        case _Code.NOT_FOUND | _Code.PERMISSION_DENIED | _Code.UNAUTHENTICATED:
            return UnknownError(str(error.details()))
    return server.explain(error)
