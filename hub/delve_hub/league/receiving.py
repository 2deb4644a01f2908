"""Receives the stream of an upload, within the league's limits."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import grpc

from delve_arena.v1.league_pb2 import SubmitRequest
from delve_arena.v1.organiser_pb2 import SubmitForRequest
from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE
from delve_hub.league import allowance
from delve_hub.league.folder import League
from delve_hub.league.sandbox_status import SandboxStatus
from delve_runner.packaging.source_uploads import archive_of
from delve_server.refusals import NotNowError, OverLimitError, TooLateError
from delve_server.routing import Context

LARGE_BYTES, MAX_LARGE = MEGABYTE, 8
"""How many uploads over this size are received at once, while the others wait. A smaller one never waits."""
MAX_UNPACKING = 8
UPLOAD_SECONDS, IDLE_SECONDS = 600, 120
"""How long an upload may take, and how long one of its messages. Waiting for its turn does not count."""
_Piece = TypeVar("_Piece", SubmitRequest, SubmitForRequest)


@dataclass
class Received(Generic[_Piece]):
    """A whole upload."""

    first: _Piece
    archive: bytes
    arrived: float
    """When its last byte would have arrived, had the league not kept it waiting."""


class UploadReceiver:
    """Reads uploads into memory: a few large ones at once, and one at a time from each sender."""

    def __init__(self, league: League, sandbox: SandboxStatus) -> None:
        self._league, self._sandbox = league, sandbox
        self._large, self._unpacking = asyncio.Semaphore(MAX_LARGE), asyncio.Semaphore(MAX_UNPACKING)

    def check_sandbox(self) -> None:
        if self._sandbox.refuses_uploads:
            raise NotNowError(
                "This league has no working sandbox, so it takes no submissions. Tell its organiser."
            )

    @contextlib.asynccontextmanager
    async def receive(
        self, kind: type[_Piece], author: int | None, context: Context
    ) -> AsyncIterator[Received[_Piece]]:
        """Yields an upload. `author` is None for the organiser.

        Store it inside the block. Until that ends, the deadline does not start the finals.
        """
        self.check_sandbox()
        if author in (senders := self._league.uploads_in_flight):
            raise OverLimitError("Another upload of yours is on its way. Wait for it to end.")
        senders.add(author)
        async with contextlib.AsyncExitStack() as held:
            held.callback(senders.remove, author)
            upload = await self._read(kind, context, held)
            await held.enter_async_context(self._unpacking)
            if name := upload.first.file_name:
                upload.archive = await asyncio.to_thread(archive_of, name, upload.archive)
            yield upload

    async def _read(
        self, kind: type[_Piece], context: Context, held: contextlib.AsyncExitStack
    ) -> Received[_Piece]:
        first, data, began = kind(), bytearray(), time.time()
        spent, is_first = 0.0, True
        while True:
            asked = time.monotonic()
            message = await _next_message(context, min(IDLE_SECONDS, UPLOAD_SECONDS - spent))
            spent += time.monotonic() - asked
            if message is None:
                break
            piece = kind.FromString(message)
            if is_first:
                first, is_first = piece, False
            if len(data) <= LARGE_BYTES < len(data) + len(piece.data):
                await held.enter_async_context(self._large)
            data += piece.data
            allowance.check_size(self._league, max(len(data), first.size))
        if first.size not in (0, len(data)):
            raise InputError(f"{len(data):,} bytes arrived, and not {first.size:,}. Send the file again.")
        return Received(first, bytes(data), began + spent)


async def _next_message(context: Context, seconds: float) -> bytes | None:
    """Returns None at the end of the stream."""
    try:
        message = await asyncio.wait_for(context.read(), seconds)
    except TimeoutError:
        raise TooLateError(
            f"The upload stalled for {IDLE_SECONDS // 60} minutes, or took over {UPLOAD_SECONDS // 60}. "
            "Send it again."
        ) from None
    return None if message is grpc.aio.EOF else bytes(message)
