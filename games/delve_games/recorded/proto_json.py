"""Protobuf's JSON form of a message, as an export has it."""

from __future__ import annotations

import json
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message


def as_dict(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def as_json(message: Message) -> str:
    return json.dumps(as_dict(message))
