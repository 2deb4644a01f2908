"""Stands before every call: asks for any token that is needed, holds callers to their limits, and counts."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import grpc

from delve_games.errors import InputError
from delve_hub import metrics, server_log
from delve_hub.callers import address_of
from delve_server.arena import Arena
from delve_server.refusals import NoTokenError, OverLimitError, RefusedError, status_of
from delve_server.routing import Behaviour, Context, token_of, wrap_handler

CALLS_A_SECOND, BURST = 200, 1000
MAX_OPEN_CALLS, MAX_MATCHES = 64, 100
MAX_OPEN_CALLS_AN_ADDRESS = 1024
"""Over all of its callers, since whoever sets tables can have as many seats' tokens as they like."""
_COSTLY = {"CreateMatch", "Advise"}
"""On a network, these need a token. The other calls are public, or need a seat's or an author's anyway."""
_FOR_THE_INVITED = {"CreateTable", "Register"}
"""These need one too on a private server. A league's is open to people, within the Lobby's limits."""
_CALLERS_KEPT = 10_000
_COMPLAINT_SECONDS = 60

HolderOf = Callable[[str], str | None]
"""Returns whose token it is, if anyone's."""


@dataclass
class _Caller:
    name: str
    has_token: bool
    allowance: float
    seen: float = field(default_factory=time.monotonic)
    open_calls: int = 0
    matches: list[str] = field(default_factory=list)
    """The ids of those that it has made."""
    making: int = 0
    complained: float = -_COMPLAINT_SECONDS


class Guard(grpc.aio.ServerInterceptor):
    """An interceptor that applies the limits to every call, health checks and reflection included.

    A caller is a token's holder, a seat, or else an address other than loopback.
    """

    def __init__(
        self,
        arena: Arena,
        holder_of: HolderOf,
        *,
        has_limits: bool,
        needs_tokens: bool,
        is_private: bool = False,
    ) -> None:
        self._arena, self._holder_of = arena, holder_of
        self._has_limits = has_limits
        self._need_tokens = {*(_COSTLY if needs_tokens else ()), *(_FOR_THE_INVITED if is_private else ())}
        self._callers: dict[str, _Caller] = {}
        self._tidy_at = _CALLERS_KEPT
        self._open_calls: Counter[str] = Counter()
        """By address."""

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        handler, method = await continuation(handler_call_details), handler_call_details.method
        is_stream = handler is not None and (handler.request_streaming or handler.response_streaming)

        def guarded(behaviour: Behaviour) -> Behaviour:
            return functools.partial(self._call, method.rpartition("/")[2], behaviour, is_stream=is_stream)

        return wrap_handler(handler, guarded)

    async def _call(
        self, method: str, behaviour: Behaviour, request: Any, context: Context, *, is_stream: bool
    ) -> Any:
        began, status, caller = time.perf_counter(), "UNKNOWN", None
        proceed = functools.partial(behaviour, request, context)
        try:
            address = address_of(context) if self._has_limits else None
            caller = self._identify(token_of(context), address) if self._has_limits else None
            if method in self._need_tokens and not (caller and caller.has_token):
                raise NoTokenError("On this server, that needs a token from whoever runs it.")
            with self._counted(address) if address else contextlib.nullcontext():
                response = await (self._limited(caller, method, proceed) if caller else proceed())
            status = "OK"
            return response
        except (RefusedError, InputError) as error:
            status = status_of(error).name
            if caller and isinstance(error, NoTokenError | OverLimitError):
                _complain(caller, method, str(error))
            raise
        except asyncio.CancelledError:
            status = "CANCELLED"
            raise
        finally:
            metrics.CALLS.labels(method, status).inc()
            if not is_stream:
                metrics.CALL_SECONDS.labels(method).observe(time.perf_counter() - began)

    @contextlib.contextmanager
    def _counted(self, address: str) -> Iterator[None]:
        if self._open_calls[address] >= MAX_OPEN_CALLS_AN_ADDRESS:
            raise OverLimitError(
                f"Your address has {MAX_OPEN_CALLS_AN_ADDRESS:,} calls open, which is the limit. End some."
            )
        self._open_calls[address] += 1
        try:
            yield
        finally:
            self._open_calls[address] -= 1
            if not self._open_calls[address]:
                del self._open_calls[address]

    def _identify(self, token: str | None, address: str | None) -> _Caller | None:
        if token and (holder := self._holder_of(token)):
            return self._caller(f"holder {holder}", has_token=True)
        if token and (player := self._arena.player(token)):
            return self._caller(f"seat {player.number}")
        return self._caller(f"address {address}") if address else None

    def _caller(self, name: str, *, has_token: bool = False) -> _Caller:
        if len(self._callers) >= self._tidy_at:
            rested = time.monotonic() - BURST / CALLS_A_SECOND
            self._callers = {
                n: c for n, c in self._callers.items() if c.open_calls or c.matches or c.seen > rested
            }
            self._tidy_at = max(_CALLERS_KEPT, 2 * len(self._callers))
        return self._callers.setdefault(name, _Caller(name, has_token, BURST))

    async def _limited(self, caller: _Caller, method: str, proceed: Callable[[], Awaitable[Any]]) -> Any:
        now, makes_match = time.monotonic(), method == "CreateMatch"
        caller.allowance, caller.seen = (
            min(BURST, caller.allowance + (now - caller.seen) * CALLS_A_SECOND),
            now,
        )
        if caller.allowance < 1:
            raise OverLimitError(f"That is over the limit of {CALLS_A_SECOND} calls a second. Slow down.")
        caller.allowance -= 1
        if caller.open_calls >= MAX_OPEN_CALLS:
            raise OverLimitError(f"You have {MAX_OPEN_CALLS} calls open, which is the limit. End some.")
        if makes_match:
            held = self._arena.matches
            caller.matches = [match for match in caller.matches if match in held and not held[match].over]
            if len(caller.matches) + caller.making >= MAX_MATCHES:
                raise OverLimitError(
                    f"You have {MAX_MATCHES} matches in play, the limit. Finish or resign some."
                )
        caller.open_calls, caller.making = caller.open_calls + 1, caller.making + makes_match
        try:
            response = await proceed()
        finally:
            caller.open_calls, caller.making = caller.open_calls - 1, caller.making - makes_match
        if makes_match:
            caller.matches.append(response.match.id)
        return response


def _complain(caller: _Caller, method: str, reason: str) -> None:
    if (now := time.monotonic()) - caller.complained > _COMPLAINT_SECONDS:
        caller.complained = now
        server_log.info("refused", caller=caller.name, method=method, reason=reason)
