"""Checks what the methods of a game in plain Python return."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import generic_pb2 as pb
from delve_games.buffers import NOBODY
from delve_games.generic import View, generic_view
from delve_games.text_files import MEGABYTE

ACTION_LIMIT = 1 << 24
"""Every action is below this."""
MAX_LEGAL = 10_000
MAX_LABEL = 200
MAX_VIEW_BYTES = MEGABYTE
MAX_POINTS = 1e15


class WrongReplyError(Exception):
    """A reply that breaks the interface. Its message goes on from the method's name."""


def _wrong(reply: object, due: str) -> WrongReplyError:
    return WrongReplyError(f"returned {reply!r:.80}, but must return {due}")


def seat(seats: int, reply: Any) -> int:
    if reply is None:
        return NOBODY
    if isinstance(reply, int | np.integer) and 0 <= reply < seats:
        return int(reply)
    raise _wrong(reply, f"a seat from 0 to {seats - 1}, or None once the match is over")


def actions(limit: int, reply: Any) -> list[int]:
    if not hasattr(reply, "__iter__"):
        raise _wrong(reply, "a list of whole numbers")
    listed = list(reply)
    try:
        legal = list(map(operator.index, listed))
    except TypeError:
        raise _wrong(listed, "whole numbers. Number the moves, and name them in `label`") from None
    if not legal:
        raise WrongReplyError("returned no action, but `mover` names a seat. Add a pass, or end the match")
    if min(legal) < 0 or max(legal) >= limit:
        raise _wrong(next(a for a in legal if not 0 <= a < limit), f"actions from 0 to {limit - 1:,}")
    if len(set(legal)) < len(legal):
        raise _wrong(legal, "each action once")
    if len(legal) > MAX_LEGAL:
        raise WrongReplyError(f"returned over {MAX_LEGAL:,} actions. Cut the turn into smaller decisions")
    return legal


def by_seat(seats: int, reply: Any) -> list[float]:
    """Returns a number for each seat. One that is whole is an int, so that it is written as one."""
    listed = list(reply) if isinstance(reply, Iterable) and not isinstance(reply, Mapping) else []
    are_numbers = all(isinstance(each, numbers.Real | np.bool_) for each in listed)
    if not (len(listed) == seats and are_numbers and all(abs(each) <= MAX_POINTS for each in listed)):
        raise _wrong(reply, f"a list of {seats} finite numbers, one for each seat")
    return [int(each) if each == int(each) else float(each) for each in listed]


def sides(seats: int, reply: Any) -> tuple[int, ...]:
    listed = by_seat(seats, reply)
    if set(listed) != set(range(len(set(listed)))):
        raise _wrong(reply, "the side of each seat, counted from 0 without gaps")
    return tuple(map(int, listed))


def label(reply: Any) -> str:
    """Returns one printable line."""
    if not isinstance(reply, str):
        raise _wrong(reply, "a text")
    if not reply.isprintable():
        reply = " ".join("".join(each if each.isprintable() else " " for each in reply).split())
    return str(reply[:MAX_LABEL])


def picture(reply: Any) -> str:
    if not (isinstance(reply, str) and len(reply.encode()) <= MAX_VIEW_BYTES):
        raise _wrong(reply, "an SVG document of up to 1 MB, as a text")
    return reply


def view(reply: Any) -> pb.GenericView:
    given = View(reply) if isinstance(reply, str) else reply
    if not (isinstance(given, View) and isinstance(given.text, str)):
        raise _wrong(reply, "a text, or a View(text, data)")
    try:
        message = generic_view(given)
    except (TypeError, ValueError) as error:
        raise WrongReplyError(f"returned a View that cannot be sent: {error}") from None
    if message.ByteSize() > MAX_VIEW_BYTES:
        raise WrongReplyError("returned a view that is over the limit of 1 MB")
    return message


def features(reply: Any) -> NDArray[np.float32]:
    values = np.asarray(reply, np.float32).ravel()
    if not (len(values) and math.isfinite(values.sum())):
        raise _wrong(reply, "a list of finite numbers")
    return values
