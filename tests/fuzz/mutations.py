"""Ways to damage a good input a little, so that it gets past the first checks."""

import copy
import re

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

NUMBERS = (0, 1, 2, 3, 4, 5, 7, 9, 12, 33, 96, 127, 128, 200, 255, 256, 32767, 65536, 2**31 - 1)
ODD_VALUES = (-1, 2**64, 1.5, float("inf"), True, None, "", "\0", "\ud800", "x" * 5000, [], {}, [[]], {"": 0})
ODD_BYTES = (
    *(b"\0", b"\xff\xfe", b"\xef\xbb\xbf", b"\r", b"\n", b'"', b",", b";", b"\t", b"-", b"../", b"\x1b[2J"),
    *(
        b"nan",
        b"1e999",
        b"9" * 5000,
        b"[" * 3000,
        b"{" * 3000,
        b"a." * 300,
        b"\xff\xff\xff\x7f",
        "²٣".encode(),
    ),
)


def in_bytes(data, dice):
    at = dice.randrange(len(data) + 1)
    end = min(at + dice.choice([1, 1, 2, 4, 30, 1000]), len(data))
    match dice.randrange(6):
        case 0:
            return data[:at] + dice.randbytes(end - at) + data[end:]
        case 1:
            return data[:at] + data[end:]
        case 2:
            return data[:at] + data[at:end] * dice.choice([2, 3, 200]) + data[end:]
        case 3:
            return data[:at]
        case 4:
            return data[:at] + (odd := dice.choice(ODD_BYTES)) + data[at + len(odd) :]
    return data[:at] + dice.choice(ODD_BYTES) + data[at:]


def in_numbers(data, dice):
    """Changes one number of a text, and leaves its syntax whole."""
    if not (found := list(re.finditer(rb"\d+", data))):
        return data
    number = dice.choice(found)
    return data[: number.start()] + b"%d" % dice.choice(NUMBERS) + data[number.end() :]


def in_tree(value, dice):
    """Returns a copy of JSON's data, with one part changed."""
    if isinstance(value, dict | list) and value and dice.random() < 0.95:
        value = copy.copy(value)
        key = dice.choice(list(value)) if isinstance(value, dict) else dice.randrange(len(value))
        if (way := dice.random()) < 0.1:
            del value[key]
        elif way < 0.2 and isinstance(value, list):
            value += [value[key]] * dice.choice([1, 5, 100])
        else:
            value[key] = in_tree(value[key], dice)
        return value
    if isinstance(value, int) and dice.random() < 0.8:
        return dice.choice([value + 1, value - 1, dice.choice(NUMBERS)])
    return dice.choice(ODD_VALUES)


def in_message(message, dice):
    """Changes one field of a protobuf message, at any depth."""
    field = dice.choice(message.DESCRIPTOR.fields)
    value, number = getattr(message, field.name), dice.choice(NUMBERS[: dice.choice([5, None])])
    plain = {FieldDescriptor.TYPE_STRING: str, FieldDescriptor.TYPE_BOOL: bool}.get(field.type, int)(number)
    if isinstance(value, Message):
        in_message(value, dice)
    elif not field.is_repeated:
        setattr(message, field.name, not value if isinstance(value, bool) else plain)
    elif value and dice.random() < 0.2:
        del value[dice.randrange(len(value))]
    elif field.message_type:
        in_message(dice.choice(value) if value else value.add(), dice)
    elif value and dice.random() < 0.5:
        value[dice.randrange(len(value))] = plain
    else:
        value.append(plain)
