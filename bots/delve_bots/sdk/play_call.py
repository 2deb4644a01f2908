"""One call of Play, made on the caller's own thread. Check this module when upgrading grpcio.

grpcio's public streams pass each message through two threads of their own, which takes longer than the trip
to the server. So this uses the layer beneath them, as grpcio's own single-threaded calls do. No other module
uses grpcio's private names.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import grpc
from grpc._cython import cygrpc  # type: ignore[attr-defined]

from delve_arena.v1 import arena_pb2 as pb

_METHOD = f"/{pb.DESCRIPTOR.services_by_name['Arena'].full_name}/Play".encode()
_CODES = {code.value[0]: code for code in grpc.StatusCode}
_NO_FLAGS = 0
_SEND, _RECEIVE, _HEADERS, _STATUS = "send", "receive", "headers", "status"


class _CallError(grpc.RpcError):
    """The status of a call that has failed."""

    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        self._code, self._details = code, details

    def code(self) -> grpc.StatusCode:
        return self._code

    def details(self) -> str:
        return self._details


class PlayCall:
    """A Play stream. Any thread may use it, but only one at a time."""

    def __init__(self, channel: grpc.Channel, metadata: Sequence[tuple[str, str]]) -> None:
        first = {
            _SEND: cygrpc.SendInitialMetadataOperation(metadata, _NO_FLAGS),
            _HEADERS: cygrpc.ReceiveInitialMetadataOperation(_NO_FLAGS),
            _STATUS: cygrpc.ReceiveStatusOnClientOperation(_NO_FLAGS),
        }
        flags, host, deadline, credentials = (
            cygrpc.PropagationConstants.GRPC_PROPAGATE_DEFAULTS,
            None,
            None,
            None,
        )
        batches = [((operation,), kind) for kind, operation in first.items()]
        start = channel._channel.segregated_call  # type: ignore[attr-defined]
        self._call = start(flags, _METHOD, host, deadline, metadata, credentials, batches)
        self._operations: dict[str, Any] = first
        """The last of each kind."""
        self._unfinished = set(first)
        self._may_send = True

    def send(self, request: pb.PlayRequest) -> None:
        """Hands a request to gRPC, which sends it without the GIL. After the call's end, it is dropped."""
        if self._may_send:
            self._start(_SEND, cygrpc.SendMessageOperation(request.SerializeToString(), _NO_FLAGS))

    def finish_sending(self) -> None:
        """Tells the server that no more requests will come, and waits until all have left."""
        if self._may_send:
            self._may_send = False
            self._start(_SEND, cygrpc.SendCloseFromClientOperation(_NO_FLAGS))
            self._wait_for(_SEND)

    def __iter__(self) -> Iterator[bytes]:
        """Yields each serialised PlayResponse. Raises RpcError if the call ends with a failure."""
        while self._start(_RECEIVE, cygrpc.ReceiveMessageOperation(_NO_FLAGS)):
            if (message := self._wait_for(_RECEIVE).message()) is None:
                break
            yield message
        status = self._wait_for(_STATUS)
        if (code := _CODES[status.code()]) is not grpc.StatusCode.OK:
            raise _CallError(code, status.details())

    def close(self) -> None:
        """Cancels the call, unless it has ended, and frees it."""
        self._call.cancel(cygrpc.StatusCode.cancelled, "The bot has left.")
        for kind in list(self._unfinished):
            self._wait_for(kind)

    def _start(self, kind: str, operation: Any) -> bool:
        """Starts an operation once the last of its kind is done. Returns False if the call has ended."""
        self._wait_for(kind)
        if not self._call.operate((operation,), kind):
            return False
        self._operations[kind] = operation
        self._unfinished.add(kind)
        return True

    def _wait_for(self, kind: str) -> Any:
        try:
            while kind in self._unfinished:
                self._unfinished.discard(self._call.next_event().tag)
        except (
            BaseException
        ):  # A signal's handler raised. grpcio has freed the call, so it has no more events.
            self._unfinished.clear()
            raise
        return self._operations.get(kind)
