"""Receives the stream of an upload, within the league's limits."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import TypeVar

import grpc

from delve_arena.v1.league_pb2 import SubmitRequest
from delve_arena.v1.organiser_pb2 import SubmitForRequest
from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE
from delve_hub.league.folder import League
from delve_hub.league.sandbox_status import SandboxStatus
from delve_runner.packaging.source_uploads import archive_of
from delve_server.refusals import NotNowError, OverLimitError, TooLateError
from delve_server.routing import Context

MAX_UPLOADS, UPLOAD_SECONDS = 8, 600
"""How many uploads are received at once, while the others wait, and how long each may take."""
_Piece = TypeVar("_Piece", SubmitRequest, SubmitForRequest)


class UploadReceiver:
    """Reads uploads into memory: a few at once, and one at a time from each sender."""

    def __init__(self, league: League, sandbox: SandboxStatus) -> None:
        self._league, self._sandbox = league, sandbox
        self._senders: set[int | None] = set()
        self._slots = asyncio.Semaphore(MAX_UPLOADS)

    def check_sandbox(self) -> None:
        if self._sandbox.refuses_uploads:
            raise NotNowError(
                "This league has no working sandbox, so it takes no submissions. Tell its organiser."
            )

    @contextlib.asynccontextmanager
    async def receive(
        self, kind: type[_Piece], author: int | None, context: Context
    ) -> AsyncIterator[tuple[_Piece, bytes]]:
        """Yields the first message and the whole archive. `author` is None for the organiser.

        Store the archive inside the block, which holds one of the places for an upload.
        """
        self.check_sandbox()
        if author in self._senders:
            raise OverLimitError("Another upload of yours is on its way. Wait for it to end.")
        self._senders.add(author)
        try:
            async with self._slots:
                first, data = await self._read(kind, context)
                if first.file_name:
                    data = await asyncio.to_thread(archive_of, first.file_name, data)
                yield first, data
        finally:
            self._senders.remove(author)

    async def _read(self, kind: type[_Piece], context: Context) -> tuple[_Piece, bytes]:
        first, data, most = None, bytearray(), self._league.rules.upload_mb
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                while (message := await context.read()) is not grpc.aio.EOF:
                    piece = kind.FromString(message)
                    first = piece if first is None else first
                    data += piece.data
                    if max(len(data), first.size) > most * MEGABYTE:
                        raise OverLimitError(
                            f"The upload is over this league's limit of {most} MB. Send less."
                        )
        except TimeoutError:
            raise TooLateError(f"The upload took over {UPLOAD_SECONDS // 60} minutes, the limit.") from None
        if first is not None and first.size not in (0, len(data)):
            raise InputError(f"{len(data):,} bytes arrived, and not {first.size:,}. Send the file again.")
        return kind() if first is None else first, bytes(data)
