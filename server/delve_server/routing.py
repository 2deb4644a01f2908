"""Binds RPCs to the methods that serve them, and turns their refusals into statuses."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from delve_games.errors import InputError
from delve_server.refusals import NoTokenError, RefusedError, status_of

Context = grpc.aio.ServicerContext[Any, Any]
Gate = Callable[[MethodDescriptor, Context, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""Sees every call. It awaits the third argument and returns the response, or raises a RefusedError."""


async def open_gate(method: MethodDescriptor, context: Context, proceed: Callable[[], Awaitable[Any]]) -> Any:
    return await proceed()


def token_of(context: Context) -> str | None:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            scheme, _, token = str(value).strip().partition(" ")
            if scheme.lower() != "bearer":
                raise NoTokenError("Write the authorization metadata as `Bearer TOKEN`.")
            return token.strip()
    return None


def route(server: grpc.aio.Server, service: object, methods: Iterable[MethodDescriptor], gate: Gate) -> None:
    """`service` has a method for each RPC, named in snake case. It reads a stream as bytes."""
    for method in methods:
        handlers = {method.name: _handler(service, method, gate)}
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(method.containing_service.full_name, handlers)]
        )


def _handler(service: object, method: MethodDescriptor, gate: Gate) -> grpc.RpcMethodHandler[Any, Any]:
    rpc: Callable[[Any, Context], Awaitable[Any]]
    rpc = getattr(service, re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower())
    request_type, response_type = GetMessageClass(method.input_type), GetMessageClass(method.output_type)

    async def call(request: Any, context: Context) -> Any:
        async def proceed() -> Any:
            try:
                return await rpc(
                    request if method.client_streaming else request_type.FromString(request), context
                )
            except DecodeError:
                raise InputError(f"This is not a {method.input_type.name}.") from None

        try:
            return await gate(method, context, proceed)
        except (RefusedError, InputError) as error:
            code, problem = status_of(error), str(error)[:1000]
        with contextlib.suppress(grpc.aio.UsageError):  # The caller has gone.
            await context.abort(code, problem)
        return None

    if method.client_streaming and method.server_streaming:
        return grpc.stream_stream_rpc_method_handler(call)
    kind: Any = grpc.unary_unary_rpc_method_handler
    if method.client_streaming:
        kind = grpc.stream_unary_rpc_method_handler
    elif method.server_streaming:
        kind = grpc.unary_stream_rpc_method_handler
    handler: grpc.RpcMethodHandler[Any, Any] = kind(call, response_serializer=response_type.SerializeToString)
    return handler
