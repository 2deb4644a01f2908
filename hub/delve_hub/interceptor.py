"""Runs around every call: requires any token that is needed, applies the limits, and records metrics."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import grpc

from delve_games.errors import InputError
from delve_hub import metrics, server_log
from delve_hub.callers import address_of
from delve_hub.rate_limiter import RateLimiter
from delve_server.arena import Arena
from delve_server.refusals import NoTokenError, OverLimitError, RefusedError, status_of
from delve_server.routing import Behaviour, Context, token_of, wrap_handler


@dataclass(frozen=True, kw_only=True)
class CallLimits:
    """The limits for each caller, which is a token's holder, a seat, or else another machine's address."""

    burst: int = 1000
    calls_a_second: float = 200
    open_calls: int = 64
    matches: int = 100
    open_calls_an_address: int = 1024
    """Over all of its callers, since whoever creates tables can have any number of seats' tokens."""


class LimitInterceptor(grpc.aio.ServerInterceptor):
    """An interceptor that applies the limits to every call, health checks and reflection included."""

    def __init__(
        self,
        arena: Arena,
        holder_of: Callable[[str], str | None],
        limits: CallLimits,
        *,
        is_shared: bool = True,
        protected: Collection[str] = (),
    ) -> None:
        """`holder_of` names a token's holder, if it has one. Only holders may call the `protected` methods.

        On a server that is not shared, this only records metrics.
        """
        self._arena, self._holder_of, self._limits = arena, holder_of, limits
        self._is_shared, self._protected = is_shared, protected
        self._calls = RateLimiter(limits.burst, limits.burst / limits.calls_a_second, "calls")
        self._logged_refusals = RateLimiter(1, 60, "log lines")
        self._open_at_address: Counter[str | None] = Counter()
        self._open_by_caller: Counter[str | None] = Counter()
        self._creating: Counter[str | None] = Counter()
        self._created: dict[str, list[str]] = {}
        """The ids of each caller's matches that were in play when it last created one."""

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        handler, method = await continuation(handler_call_details), handler_call_details.method
        is_stream = handler is not None and (handler.request_streaming or handler.response_streaming)

        def wrap(behaviour: Behaviour) -> Behaviour:
            return functools.partial(self._call, method.rpartition("/")[2], behaviour, is_stream=is_stream)

        return wrap_handler(handler, wrap)

    async def _call(
        self, method: str, behaviour: Behaviour, request: Any, context: Context, *, is_stream: bool
    ) -> Any:
        began, status = time.perf_counter(), "UNKNOWN"
        proceed = functools.partial(behaviour, request, context)
        try:
            response = await (self._limit(method, context, proceed) if self._is_shared else proceed())
            status = "OK"
            return response
        except (RefusedError, InputError) as error:
            status = status_of(error).name
            raise
        except asyncio.CancelledError:
            status = "CANCELLED"
            raise
        finally:
            metrics.CALLS.labels(method, status).inc()
            if not is_stream:
                metrics.CALL_SECONDS.labels(method).observe(time.perf_counter() - began)

    async def _limit(self, method: str, context: Context, proceed: Callable[[], Awaitable[Any]]) -> Any:
        address, token = address_of(context), token_of(context)
        caller = f"address {address}" if address else None
        if holder := token and self._holder_of(token):
            caller = f"holder {holder}"
        elif token and (player := self._arena.player(token)):
            caller = f"seat {player.number}"
        try:
            if method in self._protected and not holder:
                raise NoTokenError("On this server, that needs a token from whoever runs it.")
            if address and self._open_at_address[address] >= (most := self._limits.open_calls_an_address):
                raise OverLimitError(f"Your address has {most:,} calls open, which is the limit. End some.")
            self._calls.take(caller)
            if caller and self._open_by_caller[caller] >= (most := self._limits.open_calls):
                raise OverLimitError(f"You have {most} calls open, which is the limit. End some.")
            with _counted(self._open_at_address, address), _counted(self._open_by_caller, caller):
                return await (
                    self._create(caller, proceed) if caller and method == "CreateMatch" else proceed()
                )
        except (NoTokenError, OverLimitError) as error:
            if caller:
                with contextlib.suppress(OverLimitError):
                    self._logged_refusals.take(caller)
                    server_log.info("refused", caller=caller, method=method, reason=str(error))
            raise

    async def _create(self, caller: str, proceed: Callable[[], Awaitable[Any]]) -> Any:
        held, most = self._arena.matches, self._limits.matches
        in_play = [match for match in self._created.get(caller, ()) if match in held and not held[match].over]
        if len(in_play) + self._creating[caller] >= most:
            raise OverLimitError(f"You have {most} matches in play, the limit. Finish or resign some.")
        self._created[caller] = in_play
        with _counted(self._creating, caller):
            response = await proceed()
        self._created[caller].append(response.match.id)
        return response


@contextlib.contextmanager
def _counted(counts: Counter[str | None], key: str | None) -> Iterator[None]:
    counts[key] += 1
    try:
        yield
    finally:
        counts[key] -= 1
        if not counts[key]:
            del counts[key]
