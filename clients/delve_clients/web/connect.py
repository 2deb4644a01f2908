"""The Connect protocol's JSON form, for unary and server-streaming calls."""

from __future__ import annotations

import json
import struct
from typing import Any

from grpc import StatusCode

UNARY, STREAMING = "application/json", "application/connect+json"

_PREFIX = struct.Struct(">BI")
_MESSAGE, _END = 0, 2
_HTTP_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.OUT_OF_RANGE: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}


class CallError(Exception):
    """A failed call, with the HTTP status and the JSON fields that report it."""

    def __init__(self, code: StatusCode, message: str) -> None:
        super().__init__(message)
        self.code, self.http_status = code, _HTTP_STATUSES.get(code, 500)
        self.fields = {"code": code.name.lower(), "message": message}


def unwrap(body: bytes) -> bytes:
    """Returns the one message in a streaming call's request."""
    message = body[_PREFIX.size :]
    if body[: _PREFIX.size] != _PREFIX.pack(_MESSAGE, len(message)):
        raise CallError(
            StatusCode.INVALID_ARGUMENT, "Send one message, after a zero byte and its length in four bytes."
        )
    return message


def wrap(fields: dict[str, Any]) -> bytes:
    return _envelope(_MESSAGE, fields)


def ending(error: CallError | None = None) -> bytes:
    return _envelope(_END, {"error": error.fields} if error else {})


def _envelope(flags: int, fields: dict[str, Any]) -> bytes:
    text = json.dumps(fields, separators=(",", ":")).encode()
    return _PREFIX.pack(flags, len(text)) + text
