"""The reasons for which the server refuses a call."""

from __future__ import annotations

from typing import ClassVar

from grpc import StatusCode

from delve_games.errors import DelveError, InputError


class RefusedError(DelveError):
    """A call that changes nothing. One that is simply malformed raises InputError instead."""

    code: ClassVar[StatusCode]


class NoTokenError(RefusedError):
    code = StatusCode.UNAUTHENTICATED


class NotAllowedError(RefusedError):
    code = StatusCode.PERMISSION_DENIED


class NotFoundError(RefusedError):
    code = StatusCode.NOT_FOUND


class NotNowError(RefusedError):
    code = StatusCode.FAILED_PRECONDITION


class OverLimitError(RefusedError):
    code = StatusCode.RESOURCE_EXHAUSTED


class SupersededError(RefusedError):
    code = StatusCode.ABORTED


class TooLateError(RefusedError):
    code = StatusCode.DEADLINE_EXCEEDED


class UnavailableError(RefusedError):
    code = StatusCode.UNAVAILABLE


def status_of(error: RefusedError | InputError) -> StatusCode:
    return error.code if isinstance(error, RefusedError) else StatusCode.INVALID_ARGUMENT
