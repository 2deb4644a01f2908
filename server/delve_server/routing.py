"""Binds RPCs to the methods that serve them, and turns their refusals into statuses."""

from __future__ import annotations

import contextlib
import inspect
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from delve_games.errors import GameError, InputError
from delve_server.refusals import NoTokenError, RefusedError, status_of

Context = grpc.aio.ServicerContext[Any, Any]
Behaviour = Callable[[Any, Context], Awaitable[Any]]
"""Serves one call. It returns the response, or writes a stream of them to the context."""
_HANDLER_TYPES: dict[tuple[bool, bool], Any] = {  # By whether the requests, and the responses, are streams.
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
    (True, True): grpc.stream_stream_rpc_method_handler,
}


def token_of(context: Context) -> str | None:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            scheme, _, token = str(value).strip().partition(" ")
            if scheme.lower() != "bearer":
                raise NoTokenError("Write the authorization metadata as `Bearer TOKEN`.")
            return token.strip()
    return None


def route(server: grpc.aio.Server, service: object, methods: Sequence[MethodDescriptor]) -> None:
    """Serves RPCs of one service, on a server that has a `StatusInterceptor`.

    `service` has a method for each, named in snake case. It reads a stream of requests as bytes.
    """
    name, handlers = methods[0].containing_service.full_name, {m.name: _handler(service, m) for m in methods}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])


def _handler(service: object, method: MethodDescriptor) -> Any:
    rpc: Behaviour = getattr(service, re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower())
    parse, response_type = GetMessageClass(method.input_type).FromString, GetMessageClass(method.output_type)

    async def call(request: Any, context: Context) -> Any:
        try:
            return await rpc(request if method.client_streaming else parse(request), context)
        except DecodeError:
            raise InputError(f"This is not a {method.input_type.name}.") from None

    streams = method.client_streaming, method.server_streaming
    serialise = None if all(streams) else response_type.SerializeToString  # Play writes bytes.
    return _HANDLER_TYPES[streams](call, response_serializer=serialise)


def wrap_handler(handler: Any, wrap: Callable[[Behaviour], Behaviour]) -> Any:
    """For an interceptor: returns a handler that runs `wrap(behaviour)`, or None for an unknown method.

    The new handler always takes a stream of requests, which is the same on the wire. gRPC would otherwise
    wait for a single request before it ran the wrapper, so a call that never sent one would escape it.
    """
    if handler is None:
        return None
    inner = handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream

    async def behaviour(request: Any, context: Context) -> Any:
        if not handler.request_streaming and (request := await context.read()) is grpc.aio.EOF:
            raise InputError("This call needs a request, but none was sent.")
        if not (handler.response_streaming and inspect.isasyncgenfunction(inner)):
            return await inner(request, context)
        async for response in inner(request, context):
            await context.write(response)
        return None

    handler_type = _HANDLER_TYPES[True, handler.response_streaming]
    wrapped = wrap(handler.stream_unary or behaviour)  # One of that type needs no adapting.
    return handler_type(wrapped, handler.request_deserializer, handler.response_serializer)


class StatusInterceptor(grpc.aio.ServerInterceptor):
    """A server's outermost interceptor. It ends a call that is refused with the status for the reason."""

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        return wrap_handler(await continuation(handler_call_details), _with_status)


def _with_status(behaviour: Behaviour) -> Behaviour:
    async def call(request: Any, context: Context) -> Any:
        try:
            return await behaviour(request, context)
        except (RefusedError, InputError) as error:
            code, problem = status_of(error), str(error)[:1000]
        except GameError as error:
            code, problem = (
                grpc.StatusCode.INTERNAL,
                error.description[:1000],
            )  # The seed may be a secret still.
        with contextlib.suppress(grpc.aio.UsageError):  # The caller has gone.
            await context.abort(code, problem)
        return None

    return call
