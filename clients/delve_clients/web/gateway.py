"""Passes the page's calls on to the gRPC server. It knows no game, and decides nothing."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import json
from collections.abc import AsyncIterator, Iterator
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from delve_arena.v1 import arena_pb2, league_pb2, league_pb2_grpc, lobby_pb2, organiser_pb2
from delve_bots.sdk.channels import NO_PROXY, OPTIONS
from delve_clients.web import connect, uploads
from delve_clients.web.connect import CallError

MAX_REQUEST_MEGABYTES = 2
_BODY_SECONDS, _CALL_SECONDS, _HEALTH_SECONDS = 30, 300, 10

_ARENA = arena_pb2.DESCRIPTOR.services_by_name["Arena"].methods_by_name
_LEAGUE = league_pb2.DESCRIPTOR.services_by_name["League"].methods
ALLOWED: tuple[MethodDescriptor, ...] = (
    *lobby_pb2.DESCRIPTOR.services_by_name["Lobby"].methods,
    *(_ARENA[name] for name in ("GetConfiguration", "GetTurn", "Act", "Resign", "GetReplay")),
    *(method for method in _LEAGUE if method.name != "Connect"),
    *organiser_pb2.DESCRIPTOR.services_by_name["Organiser"].methods,
)


class Gateway:
    """A proxy from the Connect protocol over HTTP to gRPC, for the calls in ALLOWED."""

    def __init__(self, target: str) -> None:
        options = [*OPTIONS, NO_PROXY]
        self._channel = grpc.aio.insecure_channel(target, options)
        self._blocking_channel = grpc.insecure_channel(target, options)
        # The server describes each game's messages, so no game need be loaded here.
        self._types = DescriptorPool(ProtoReflectionDescriptorDatabase(self._blocking_channel))
        self._is_closed = False

    def routes(self) -> list[Route]:
        calls = (
            Route(_path(method), functools.partial(self._answer, method), methods=["POST"])
            for method in ALLOWED
        )
        return [*calls, Route("/healthz", self._check_health)]

    async def close(self) -> None:
        """Ends the open calls, as unavailable."""
        self._is_closed = True
        await self._channel.close()

    async def _check_health(self, request: Request) -> Response:
        """Answers 200 if the gRPC server answers, and can read its league if it has one."""
        health: Any = health_pb2_grpc.HealthStub(self._channel)
        league = league_pb2_grpc.LeagueStub(self._channel)
        options: dict[str, Any] = {"metadata": _forwarded_for(request), "timeout": _HEALTH_SECONDS}
        try:
            with self._translating():
                await health.Check(health_pb2.HealthCheckRequest(), **options)
                await league.GetLeague(league_pb2.GetLeagueRequest(), **options)
        except CallError as error:
            if error.code is not StatusCode.UNIMPLEMENTED:  # That is a server with no league.
                return PlainTextResponse(f"{error.fields['code']}\n", 503)
        return PlainTextResponse("ok\n")

    async def _answer(self, method: MethodDescriptor, request: Request) -> Response:
        # A form on another site cannot send these types, and a script there would have to ask first.
        wanted = connect.STREAMING if method.server_streaming else connect.UNARY
        wanted = uploads.CONTENT_TYPE if method.client_streaming else wanted
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != wanted:
            return PlainTextResponse(f"Send this call as {wanted}.", 415)
        try:
            if method.client_streaming:
                return await self._upload(method, request)
            message, metadata = _parse(method, await _body(request)), _metadata(request)
            if method.server_streaming:
                return StreamingResponse(self._stream(method, message, metadata), media_type=wanted)
            with self._translating():
                call: Any = self._channel.unary_unary(_path(method))
                response = await call(message, metadata=metadata, timeout=_CALL_SECONDS)
                return JSONResponse(self._fields(method, response))
        except CallError as error:
            if method.server_streaming:
                return Response(connect.ending(error), media_type=wanted)
            return JSONResponse(error.fields, error.http_status)

    async def _upload(self, method: MethodDescriptor, request: Request) -> Response:
        first = _parse(method, json.dumps(dict(request.query_params)).encode())
        with self._translating():
            start: Any = self._blocking_channel.stream_unary(_path(method))
            messages = uploads.messages(method, first, request)
            call = start.future(messages, metadata=tuple(_metadata(request)))
            return JSONResponse(self._fields(method, await uploads.result_of(call)))

    async def _stream(
        self, method: MethodDescriptor, message: bytes, metadata: grpc.aio.Metadata
    ) -> AsyncIterator[bytes]:
        try:
            with self._translating(), contextlib.ExitStack() as stack:
                start: Any = self._channel.unary_stream(_path(method))
                call = start(message, metadata=metadata)
                stack.callback(call.cancel)
                async for response in call:
                    yield connect.wrap(self._fields(method, response))
        except CallError as error:
            yield connect.ending(error)
        else:
            yield connect.ending()

    def _fields(self, method: MethodDescriptor, response: bytes) -> dict[str, Any]:
        message = GetMessageClass(method.output_type).FromString(response)
        return json_format.MessageToDict(
            message, always_print_fields_with_no_presence=True, descriptor_pool=self._types
        )

    @contextlib.contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (grpc.RpcError, grpc.aio.UsageError, asyncio.CancelledError) as error:
            if self._is_closed:
                raise CallError(StatusCode.UNAVAILABLE, "The server is stopping.") from None
            if isinstance(error, grpc.RpcError):
                code = StatusCode.UNAVAILABLE if error.code() is StatusCode.CANCELLED else error.code()
                raise CallError(code, error.details() or "") from None
            raise


def _path(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for part in request.stream():
                body += part
                if len(body) > MAX_REQUEST_MEGABYTES << 20:
                    problem = f"That is over the limit of {MAX_REQUEST_MEGABYTES} MB."
                    raise CallError(StatusCode.RESOURCE_EXHAUSTED, problem)
    except (TimeoutError, ClientDisconnect):
        raise CallError(StatusCode.DEADLINE_EXCEEDED, "The request did not arrive in time.") from None
    return bytes(body)


def _parse(method: MethodDescriptor, body: bytes) -> bytes:
    message: Message = GetMessageClass(method.input_type)()
    try:
        json_format.Parse(connect.unwrap(body) if method.server_streaming else body, message)
    except (json_format.ParseError, UnicodeError) as error:
        problem = f"This is not a {method.input_type.name}: {ascii(str(error))[1:-1][:200]}"
        raise CallError(StatusCode.INVALID_ARGUMENT, problem) from None
    return message.SerializeToString()


def _forwarded_for(request: Request) -> grpc.aio.Metadata:
    return grpc.aio.Metadata(("x-forwarded-for", request.client.host if request.client else "unknown"))


def _metadata(request: Request) -> grpc.aio.Metadata:
    metadata = _forwarded_for(request)
    if authorization := request.headers.get("authorization"):
        if not (authorization.isascii() and authorization.isprintable()) or len(authorization) > 1000:
            raise CallError(StatusCode.UNAUTHENTICATED, "That is not a token. Copy it again.")
        metadata.add("authorization", authorization)
    return metadata
