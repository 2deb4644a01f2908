"""The reasons for which the server refuses a call."""

from __future__ import annotations

from typing import ClassVar

from grpc import StatusCode

from delve_games.errors import DelveError, InputError


class RefusedError(DelveError):
    """A refusal of a call, with its gRPC status. A call that is malformed raises InputError instead."""

    code: ClassVar[StatusCode]


class NoTokenError(RefusedError):
    """A refusal of a call that lacks a valid token."""

    code = StatusCode.UNAUTHENTICATED


class NotAllowedError(RefusedError):
    """A refusal of something that the caller may not do."""

    code = StatusCode.PERMISSION_DENIED


class NotFoundError(RefusedError):
    """A refusal of a call that names something unknown."""

    code = StatusCode.NOT_FOUND


class NotNowError(RefusedError):
    """A refusal of a call that could succeed at another time."""

    code = StatusCode.FAILED_PRECONDITION


class OverLimitError(RefusedError):
    """A refusal of a call that would pass a limit."""

    code = StatusCode.RESOURCE_EXHAUSTED


class SupersededError(RefusedError):
    """The end of a stream that a newer one has replaced."""

    code = StatusCode.ABORTED


class TooLateError(RefusedError):
    """The end of a call that has run out of time."""

    code = StatusCode.DEADLINE_EXCEEDED


class UnavailableError(RefusedError):
    """A failure of the server itself, after which the caller may try again."""

    code = StatusCode.UNAVAILABLE


def status_of(error: RefusedError | InputError) -> StatusCode:
    return error.code if isinstance(error, RefusedError) else StatusCode.INVALID_ARGUMENT
