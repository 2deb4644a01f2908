"""Turns a serialised message into JSON, in compiled code. `typed_json` makes the schema, and calls it.

The message must be as protobuf serialises it: a field's values are together, and defaults are left out.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated

import numpy as np

from delve_games.compiled.calls import copy_bytes
from delve_games.compiled.jit import Row, array_of, compiled, entry, inlined
from delve_games.records import Array, Int64, Record

MAX_FIELDS, _MAX_DEPTH = 63, 16
UNSUPPORTED = -1
FLOAT_MARK = 0
"""A float is written as the number that its bits make, between two of these bytes, for Python to replace."""

_NONE = -1
_DELIMITED = 2  # The wire type of a message, or of a packed list.
_COMMA, _SPACE, _MINUS, _ZERO, _OPEN_BRACE, _CLOSE_BRACE, _CLOSE_BRACKET = b", -0{}]"


class Kind(IntEnum):
    """How a field's values are read and written."""

    OTHER = 0  # A message in which such a field is set is UNSUPPORTED.
    NUMBER = 1
    ZIGZAG = 2
    NAMED = 3  # An enum or a bool.
    FLOAT = 4
    MESSAGE = 5


class Span(Record):
    """A range of the schema's entries, or of its text."""

    start: Int64
    end: Int64


class Entry(Record):
    """A field of a message, or a named value of a field. A schema's first entry is the message itself."""

    number: Int64
    kind: Int64
    is_repeated: Int64
    text: Span  # A value's JSON. For a field, all that comes before its first value.
    default: Span  # A field's key and value when it is not set. Empty if it is then left out.
    children: Span  # The fields of its message, or its named values.


class _Open(Record):
    """A message that is being written."""

    entry: Int64
    end: Int64  # Where its bytes end.
    last: Int64  # The entry of the last field that was written, or _NONE.
    written: Int64  # A bit for each field that was.


class Cursor(Record):
    """How much has been read and written. What does not fit the output is counted, but is not written."""

    read: Int64
    length: Int64
    stack: Annotated[Array[_Open], _MAX_DEPTH]


Entries = Annotated[Array[Entry], array_of(Entry)]


@inlined
def _read_varint(cursor: Cursor, wire: Row) -> int:
    at, value, shift, byte = cursor.read, 0, 0, 0x80
    while byte & 0x80:
        byte = int(np.int64(wire[at]))
        at, value, shift = at + 1, value | (byte & 0x7F) << shift, shift + 7
    cursor.read = at
    return value


@inlined
def _put(cursor: Cursor, out: Row, byte: int) -> None:
    length = cursor.length
    if length < len(out):
        out[length] = byte
    cursor.length = length + 1


@inlined
def _put_comma(cursor: Cursor, out: Row) -> None:
    _put(cursor, out, _COMMA)
    _put(cursor, out, _SPACE)


@compiled
def _put_text(cursor: Cursor, out: Row, text: Row, span: Span) -> None:
    size = span.end - span.start
    if cursor.length + size <= len(out):
        copy_bytes(out[cursor.length :], text[span.start :], size)
    cursor.length += size


@compiled
def _put_number(cursor: Cursor, out: Row, number: int) -> None:
    if number < 0:
        _put(cursor, out, _MINUS)
    rest, digits, limit = abs(number), 1, 10
    while rest >= limit:
        digits, limit = digits + 1, limit * 10
    cursor.length += digits
    if cursor.length <= len(out):
        for place in range(digits):
            out[cursor.length - 1 - place] = _ZERO + rest % 10
            rest //= 10


@compiled
def _find(entries: Entries, parent: Entry, number: int) -> int:
    """Returns the index of the child that has this number, or _NONE."""
    start, end = parent.children.start, parent.children.end
    if 0 < number <= end - start and entries[start + number - 1].number == number:  # As it mostly is.
        return start + number - 1
    for index in range(start, end):
        if entries[index].number == number:
            return index
    return _NONE


@compiled
def _copy_value(cursor: Cursor, wire: Row, out: Row, entries: Entries, text: Row, field: Entry) -> None:
    if field.kind == Kind.FLOAT:
        bits = 0
        for place in range(4):
            bits |= int(np.int64(wire[cursor.read + place])) << 8 * place
        cursor.read += 4
        _put(cursor, out, FLOAT_MARK)
        _put_number(cursor, out, bits)
        _put(cursor, out, FLOAT_MARK)
        return
    value = _read_varint(cursor, wire)
    named = _find(entries, field, value) if field.kind == Kind.NAMED else _NONE
    if named != _NONE:
        _put_text(cursor, out, text, entries[named].text)
    else:
        _put_number(cursor, out, (value >> 1) ^ -(value & 1) if field.kind == Kind.ZIGZAG else value)


@compiled
def _open(cursor: Cursor, out: Row, message: _Open, index: int, end: int) -> None:
    message.entry, message.end, message.last, message.written = index, end, _NONE, 0
    _put(cursor, out, _OPEN_BRACE)


@compiled
def _end_field(cursor: Cursor, out: Row, entries: Entries, message: _Open) -> None:
    if message.last != _NONE and entries[message.last].is_repeated:
        _put(cursor, out, _CLOSE_BRACKET)


@compiled
def _close(cursor: Cursor, out: Row, entries: Entries, text: Row, message: _Open) -> None:
    """Writes the fields that were not set, which `json_format` puts last."""
    _end_field(cursor, out, entries, message)
    fields, is_empty = entries[message.entry].children, message.last == _NONE
    for index in range(fields.start, fields.end):
        default = entries[index].default
        if default.end > default.start and not message.written >> (index - fields.start) & 1:
            if not is_empty:
                _put_comma(cursor, out)
            _put_text(cursor, out, text, default)
            is_empty = False
    _put(cursor, out, _CLOSE_BRACE)


@compiled
def _begin_value(cursor: Cursor, out: Row, entries: Entries, text: Row, message: _Open, index: int) -> None:
    if index != message.last:
        _end_field(cursor, out, entries, message)
    if message.last != _NONE:
        _put_comma(cursor, out)
    if index != message.last:
        _put_text(cursor, out, text, entries[index].text)
    message.last = index
    message.written |= 1 << (index - entries[message.entry].children.start)


@entry
def write_json(entries: Entries, text: Row, cursor: Cursor, wire: Row, size: int, out: Row) -> int:
    """Returns the length of the JSON of the first `size` bytes of `wire`, or UNSUPPORTED."""
    if entries[0].kind == Kind.OTHER:
        return UNSUPPORTED
    cursor.read = cursor.length = depth = 0
    _open(cursor, out, cursor.stack[0], 0, size)
    while depth >= 0:
        message = cursor.stack[depth]
        if cursor.read >= message.end:
            _close(cursor, out, entries, text, message)
            depth -= 1
            continue
        tag = _read_varint(cursor, wire)
        index = _find(entries, entries[message.entry], tag >> 3)
        if index == _NONE or entries[index].kind == Kind.OTHER or depth == _MAX_DEPTH - 1:
            return UNSUPPORTED
        field = entries[index]
        _begin_value(cursor, out, entries, text, message, index)
        length = _read_varint(cursor, wire) if tag & 7 == _DELIMITED else 0
        end = cursor.read + length
        if field.kind == Kind.MESSAGE:
            depth += 1
            _open(cursor, out, cursor.stack[depth], index, end)
            continue
        _copy_value(cursor, wire, out, entries, text, field)
        while cursor.read < end:  # The rest of a packed list.
            _put_comma(cursor, out)
            _copy_value(cursor, wire, out, entries, text, field)
    return cursor.length
