"""Follows a table without a gap or a repeat, however often the connection breaks."""

from __future__ import annotations

import queue
import time
from collections.abc import Iterator
from typing import Any

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import bearer
from delve_clients.play.rpc import RETRY_SECONDS, RpcClient, Services
from delve_games.background import in_thread
from delve_games.errors import DelveError


class Feed:
    """A background reader of one table's FollowTable stream."""

    def __init__(self, rpc: RpcClient, table: pb.Table, token: str | None) -> None:
        self._rpc, self._token = rpc, token
        self._request = pb.FollowTableRequest(table_id=table.id, live=True)
        self._updates: queue.SimpleQueue[tuple[pb.FollowTableResponse, float]] = queue.SimpleQueue()
        self._call: Any = None
        self._is_closed = False
        self._reading = in_thread(self._read_all)

    def take(self) -> Iterator[tuple[pb.FollowTableResponse, float]]:
        """Yields each new update with its time of arrival. Raises DelveError if the server has refused."""
        has_ended = self._reading.done()
        while not self._updates.empty():
            yield self._updates.get()
        if has_ended:
            self._reading.result()

    def close(self) -> None:
        self._is_closed = True
        if self._call:
            self._call.cancel()
        self._rpc.heard_at = None

    def _read_all(self) -> None:
        try:
            while (
                not self._is_closed
            ):  # A server that is shutting down may end the stream as if all were well.
                self._rpc.retrying(self._read)
                time.sleep(RETRY_SECONDS)
        except DelveError:
            self.close()
            raise

    def _read(self, services: Services) -> None:
        if self._is_closed:
            return
        self._call = services.lobby.FollowTable(self._request, metadata=bearer(self._token))
        for update in self._call:
            if self._is_closed:
                self._call.cancel()
                return
            self._rpc.heard_at = now = time.monotonic()
            self._note_place(update)
            if not update.HasField("heartbeat"):
                self._updates.put((update, now))

    def _note_place(self, update: pb.FollowTableResponse) -> None:
        """Keeps the request up to date, so that a new stream goes on where this one breaks."""
        request = self._request
        if update.HasField("moment"):
            request.first_moment = update.moment.number + 1
        elif update.HasField("rewind"):
            request.first_moment, request.take_backs = update.rewind.first_moment, update.rewind.take_backs
        elif update.HasField("status"):
            request.take_backs = update.status.take_backs
        elif update.table.HasField("match") and not request.first_moment:
            request.take_backs = update.table.match.take_backs
