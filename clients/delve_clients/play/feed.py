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


class Feed:
    """A background reader of one table's FollowTable stream."""

    def __init__(self, rpc: RpcClient, table_id: str, token: str | None) -> None:
        self._rpc, self._token = rpc, token
        self._request = pb.FollowTableRequest(table_id=table_id)
        self._updates: queue.SimpleQueue[pb.FollowTableResponse] = queue.SimpleQueue()
        self._call: Any = None
        self._is_done = False
        self._reading = in_thread(self._read_all)

    def take(self) -> Iterator[pb.FollowTableResponse]:
        """Yields the updates that have arrived. Raises DelveError if the server has refused."""
        if self._reading.done():
            self._reading.result()
        while not self._updates.empty():
            yield self._updates.get()

    def close(self) -> None:
        self._is_done = True
        if self._call:
            self._call.cancel()

    def _read_all(self) -> None:
        while not self._is_done:  # A server that is shutting down may end the stream as if all were well.
            self._rpc.retrying(self._read)
            time.sleep(RETRY_SECONDS)

    def _read(self, services: Services) -> None:
        if self._is_done:
            return
        self._call = services.lobby.FollowTable(self._request, metadata=bearer(self._token))
        for update in self._call:
            self._rpc.is_broken = False
            self._updates.put(update)
            if update.HasField("moment"):
                self._request.first_moment = update.moment.number + 1
                self._is_done |= any(event.HasField("ended") for event in update.moment.events)
