"""Writes a game's messages as JSON, many times faster than protobuf's `json_format` does.

Every field is written, under its name in the .proto file. An unset message or `optional` field is null, an
enum is its name, and bytes are hexadecimal. A float keeps its exact value, or is null if it is not finite.
"""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field

_Write = Callable[[Any], str]

plain_json: _Write = json.JSONEncoder(separators=(",", ":")).encode
"""Writes Python's own values, in ASCII and without spaces."""


def message_json(message: Any) -> str:
    return _message_writer(message.DESCRIPTOR)(message)


@functools.lru_cache(maxsize=8192)
def serialised_json(message_type: Any, serialised: bytes) -> str:
    """Writes a message from its bytes. Most parts of a turn recur, so the results are kept."""
    return message_json(message_type.FromString(serialised))


def float_json(number: float) -> str:
    return repr(number) if math.isfinite(number) else "null"


@functools.cache
def _message_writer(descriptor: Any) -> _Write:
    fields = list(descriptor.fields)
    template = "{" + ",".join(f'"{field.name}":%s' for field in fields) + "}"
    writers = {field: (index, _field_writer(field)) for index, field in enumerate(fields)}
    unset = [
        "null" if field.has_presence else write(() if field.is_repeated else field.default_value)
        for field, (_, write) in writers.items()
    ]

    def write_message(message: Any) -> str:
        values = unset.copy()
        for field, value in message.ListFields():
            index, write = writers[field]
            values[index] = write(value)
        return template % tuple(values)

    return write_message


def _field_writer(field: Any) -> _Write:
    if field.message_type and field.message_type.GetOptions().map_entry:
        write_key, write_value = map(_value_writer, field.message_type.fields)

        def write_pair(key: Any, value: Any) -> str:
            name = key if isinstance(key, str) else write_key(key)
            return f"{plain_json(name)}:{write_value(value)}"

        return lambda pairs: "{" + ",".join(write_pair(key, pairs[key]) for key in sorted(pairs)) + "}"
    write = _value_writer(field)
    if not field.is_repeated:
        return write
    return lambda values: f"[{','.join(map(write, values[:]))}]"


def _value_writer(field: Any) -> _Write:
    match field.type:
        case Field.TYPE_MESSAGE:
            return lambda message: serialised_json(message.__class__, message.SerializeToString())
        case Field.TYPE_ENUM:
            names = {value.number: f'"{value.name}"' for value in field.enum_type.values}
            return lambda number: names.get(number) or str(number)
        case Field.TYPE_FLOAT | Field.TYPE_DOUBLE:
            return float_json
        case Field.TYPE_BOOL:
            return lambda is_set: "true" if is_set else "false"
        case Field.TYPE_STRING:
            return plain_json
        case Field.TYPE_BYTES:
            return lambda data: f'"{data.hex()}"'
    return str
