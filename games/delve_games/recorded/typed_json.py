"""Writes the same text as `proto_json.as_json`, many times as fast, for what compiled rules write."""

from __future__ import annotations

import functools
import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.wrappers_pb2 import FloatValue

from delve_games.recorded.proto_json import as_dict, as_json
from delve_games.recorded.wire_json import (
    FLOAT_MARK,
    MAX_FIELDS,
    UNSUPPORTED,
    Cursor,
    Entry,
    Kind,
    write_json,
)

_Span = tuple[int, int]
_EMPTY = (0, 0)
_KINDS = {
    Field.TYPE_UINT32: Kind.NUMBER,
    Field.TYPE_INT32: Kind.NUMBER,
    Field.TYPE_SINT32: Kind.ZIGZAG,
    Field.TYPE_FLOAT: Kind.FLOAT,
}
_MARK = chr(FLOAT_MARK)


class TypedJson:
    """A writer of messages as JSON. Only one thread may use it.

    A message that has a string, a map or any other field of `Kind.OTHER` set is left to `json_format`.
    """

    def __init__(self) -> None:
        self._cursor = Cursor.new()
        self._wire = self._out = np.zeros(0, np.uint8)

    def write(self, message: Message) -> str:
        """Returns a message's JSON, and drops its unknown fields."""
        message.DiscardUnknownFields()
        serialised, (entries, text) = message.SerializeToString(), _schema(message.DESCRIPTOR)
        size = len(serialised)
        if size > len(self._wire):
            self._wire = np.zeros(2 * size, np.uint8)
        self._wire.data[:size] = serialised
        while (length := write_json(entries, text, self._cursor, self._wire, size, self._out)) > len(
            self._out
        ):
            self._out = np.zeros(2 * length, np.uint8)
        if length == UNSUPPORTED:
            return as_json(message)
        written = str(self._out.data[:length], "ascii")
        if _MARK not in written:
            return written
        parts = written.split(_MARK)
        parts[1::2] = map(_float_json, parts[1::2])
        return "".join(parts)


@functools.lru_cache(4096)
def _float_json(bits: str) -> str:
    return as_json(FloatValue(value=struct.unpack("<f", int(bits).to_bytes(4, "little"))[0]))


@functools.cache
def _schema(descriptor: Any) -> tuple[Any, Any]:
    """Returns the entries and the text that `write_json` needs for a type of message."""
    schema = _Schema(descriptor)
    return np.array(schema.entries, Entry.dtype), np.frombuffer(schema.text, np.uint8)


class _Schema:
    """The `Entry` of each field and named value that a type of message can hold, as a tuple."""

    def __init__(self, descriptor: Any) -> None:
        self.entries: list[tuple[Any, ...]] = [()]
        self.text = bytearray()
        self._fields: dict[str, _Span] = {}
        kind, fields = self._add_message(descriptor)
        self.entries[0] = (0, kind, False, _EMPTY, _EMPTY, fields)

    def _add_message(self, descriptor: Any) -> tuple[Kind, _Span]:
        if (
            _is_well_known(descriptor)
            or descriptor.GetOptions().map_entry
            or len(descriptor.fields) > MAX_FIELDS
        ):
            return Kind.OTHER, _EMPTY
        if descriptor.full_name not in self._fields:
            start, defaults = len(self.entries), as_dict(GetMessageClass(descriptor)())
            self.entries += [()] * len(descriptor.fields)
            self._fields[descriptor.full_name] = start, len(self.entries)  # First, since it may hold itself.
            for index, field in enumerate(descriptor.fields, start):
                self.entries[index] = self._entry_of(field, defaults)
        return Kind.MESSAGE, self._fields[descriptor.full_name]

    def _entry_of(self, field: Any, defaults: Mapping[str, Any]) -> tuple[Any, ...]:
        key = f'"{field.name}": '
        text = self._add_text(f"{key}[" if field.is_repeated else key)
        default = self._add_text(key + json.dumps(defaults[field.name])) if field.name in defaults else _EMPTY
        kind, children = self._add_type(field)
        return field.number, kind, field.is_repeated, text, default, children

    def _add_type(self, field: Any) -> tuple[Kind, _Span]:
        if field.type == Field.TYPE_MESSAGE:
            return self._add_message(field.message_type)
        if field.type == Field.TYPE_BOOL:
            return self._add_names({0: False, 1: True})
        # An option can give an enum's value another name in JSON.
        enum = field.enum_type
        if enum and not _is_well_known(enum) and not any(value.has_options for value in enum.values):
            return self._add_names({v.number: enum.values_by_number[v.number].name for v in enum.values})
        return _KINDS.get(field.type, Kind.OTHER), _EMPTY

    def _add_names(self, names: Mapping[int, object]) -> tuple[Kind, _Span]:
        start = len(self.entries)
        for number, name in names.items():
            self.entries.append((number, Kind.OTHER, False, self._add_text(json.dumps(name)), _EMPTY, _EMPTY))
        return Kind.NAMED, (start, len(self.entries))

    def _add_text(self, text: str) -> _Span:
        self.text += text.encode()
        return len(self.text) - len(text), len(self.text)


def _is_well_known(descriptor: Any) -> bool:
    """Whether a type is one of protobuf's own, many of which have a JSON form of their own."""
    return bool(descriptor.file.package == "google.protobuf")
