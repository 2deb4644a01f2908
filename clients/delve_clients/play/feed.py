"""A table's news, without a gap or a repeat, however often the connection breaks."""

from __future__ import annotations

import queue
import time
from collections.abc import Iterator
from typing import Any

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import bearer
from delve_clients.play.link import RETRY_SECONDS, Link, Services
from delve_games.background import in_thread


class Feed:
    def __init__(self, link: Link, table_id: str, token: str | None) -> None:
        self._link, self._token = link, token
        self._request = pb.FollowTableRequest(table_id=table_id)
        self._news: queue.SimpleQueue[pb.FollowTableResponse] = queue.SimpleQueue()
        self._call: Any = None
        self._is_done = False
        self._reading = in_thread(self._read_all)

    def take(self) -> Iterator[pb.FollowTableResponse]:
        """Yields what has come. Raises DelveError if the server has refused."""
        if self._reading.done():
            self._reading.result()
        while not self._news.empty():
            yield self._news.get()

    def close(self) -> None:
        self._is_done = True
        if self._call:
            self._call.cancel()

    def _read_all(self) -> None:
        while not self._is_done:  # A server that is shutting down may end the stream as if all were well.
            self._link.persist(self._read)
            time.sleep(RETRY_SECONDS)

    def _read(self, services: Services) -> None:
        if self._is_done:
            return
        self._call = services.lobby.FollowTable(self._request, metadata=bearer(self._token))
        for news in self._call:
            self._link.is_broken = False
            self._news.put(news)
            if news.HasField("moment"):
                self._request.first_moment = news.moment.number + 1
                self._is_done |= any(event.HasField("ended") for event in news.moment.events)
