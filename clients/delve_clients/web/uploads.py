"""Passes a file that a browser posts on to a call that takes a stream, as it arrives.

The body is the file itself, and the query has the first message's other fields. The call is made on a
blocking channel. On an asyncio one, a write that crosses the server's refusal loses the refusal's reason.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass
from starlette.requests import Request

CONTENT_TYPE = "application/octet-stream"


def messages(method: MethodDescriptor, first: bytes, request: Request) -> Iterator[bytes]:
    """Returns the call's messages, for gRPC's own thread to read.

    If the browser goes away, the iterator raises, and gRPC cancels the call. So a part is never stored.
    """
    loop, parts = asyncio.get_running_loop(), request.stream()
    piece: Any = GetMessageClass(method.input_type)

    async def next_part() -> bytes:
        return await anext(parts, b"")

    def read() -> Iterator[bytes]:
        yield first
        while data := asyncio.run_coroutine_threadsafe(next_part(), loop).result():
            yield piece(data=data).SerializeToString()

    return read()


async def result_of(call: Any) -> bytes:
    """Waits for the future of a blocking call, and returns its response. Raises grpc.RpcError."""
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    call.add_done_callback(lambda _: loop.call_soon_threadsafe(ended.set))
    try:
        await ended.wait()
    finally:
        call.cancel()
    response: bytes = call.result()
    return response
