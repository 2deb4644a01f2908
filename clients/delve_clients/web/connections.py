"""Limits the page's connections, so that those of one client cannot keep the others out."""

from __future__ import annotations

import asyncio
import contextlib
import socket
from collections.abc import Callable
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send

from delve_hub.callers import client_address

_Ends = tuple[tuple[str, int], tuple[str, int]]
"""The client's host and port, and the server's."""


class _Connection(socket.socket):
    """An accepted socket, which is dropped when it has waited too long for a request."""

    address: str
    ends: _Ends
    on_close: Callable[[_Connection], None]
    idle_timer: asyncio.TimerHandle | None = None
    """None while a request is being served."""

    def mark_idle(self, seconds: float) -> None:
        self.mark_busy()
        if self.fileno() >= 0:
            self.idle_timer = asyncio.get_running_loop().call_later(seconds, self.drop)

    def mark_busy(self) -> None:
        if self.idle_timer:
            self.idle_timer.cancel()
        self.idle_timer = None

    def drop(self) -> None:
        """The event loop then sees the end of the stream, and closes the socket."""
        self.on_close(self)
        with contextlib.suppress(OSError):
            self.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.mark_busy()
        self.on_close(self)
        super().close()


class Listener(socket.socket):
    """A listening socket that holds at most `limit` connections.

    To make room for a new one, it drops the oldest idle connection of the address that has the most, or if
    that address has none, its oldest. It counts sockets, and not requests, so that a connection that never
    finishes its TLS handshake or its headers is counted too.
    """

    def __init__(self, descriptor: int, *, limit: int, idle_seconds: float) -> None:
        super().__init__(fileno=descriptor)
        self._limit, self._idle_seconds = limit, idle_seconds
        self._connections: dict[_Ends, _Connection] = {}
        self._by_address: dict[str, list[_Connection]] = {}

    def accept(self) -> tuple[socket.socket, Any]:
        if len(self._connections) > self._limit:
            held = max(self._by_address.values(), key=len)
            next((connection for connection in held if connection.idle_timer), held[0]).drop()
            raise BlockingIOError  # So that the event loop closes that one before it accepts more.
        accepted, peer = super().accept()
        connection = _Connection(fileno=accepted.detach())
        connection.address, connection.on_close = client_address(peer[0]), self._forget
        connection.ends = peer[:2], connection.getsockname()[:2]
        if earlier := self._connections.get(connection.ends):  # The client has reset it.
            earlier.drop()
        connection.mark_idle(self._idle_seconds)
        self._connections[connection.ends] = connection
        self._by_address.setdefault(connection.address, []).append(connection)
        return connection, peer

    def _forget(self, connection: _Connection) -> None:
        if self._connections.get(connection.ends) is connection:
            del self._connections[connection.ends]
            self._by_address[connection.address].remove(connection)
            if not self._by_address[connection.address]:
                del self._by_address[connection.address]

    def watching(self, app: ASGIApp) -> ASGIApp:
        """Returns `app` with middleware that tells this listener which connections are serving a request."""

        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            if (connection := self._connections.get((scope["client"], scope["server"]))) is None:
                return await app(scope, receive, send)
            connection.mark_busy()
            try:
                return await app(scope, receive, send)
            finally:
                connection.mark_idle(self._idle_seconds)

        return watched
