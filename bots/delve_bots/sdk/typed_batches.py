"""Decodes a batch of typed turns in few calls, since a call to protobuf costs far more than a turn does.

Protobuf reads messages that follow each other as one, and joins their repeated fields. So several turns, read
as one message in which the view and the legal actions are repeated, give a list of each.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool, message_factory

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.client import message_class
from delve_games.errors import InputError

DECODED_TOGETHER = 24
"""Views that are decoded together share memory, so a bot that keeps one keeps them all."""
_Descriptor = descriptor_pb2.FieldDescriptorProto


class TypedBatch:
    """The turns of a serialised PlayResponse, which are all of one game."""

    def __init__(self, response: bytes) -> None:
        self._response = response
        self._encoded: list[bytes] = _EncodedResponse.FromString(response).turns.turns[:]

    def __len__(self) -> int:
        return len(self._encoded)

    @functools.cached_property
    def first(self) -> pb.Turn:
        return pb.Turn.FromString(self._encoded[0])

    @functools.cached_property
    def messages(self) -> Sequence[pb.Turn]:
        """The whole turns. They are decoded only if the bot reads more than the views and the actions."""
        return pb.PlayResponse.FromString(self._response).turns.turns[:]

    def views_and_actions(self) -> Iterator[tuple[Any, Sequence[int]]]:
        """Yields each turn's view and legal actions. A view is None if it must be decoded by itself."""
        try:
            view_type = message_class(self.first.view.type_url, self.first.game)
        except InputError:  # A bot that reads no view can play a game whose messages it lacks.
            view_type = None
        for start in range(0, len(self), DECODED_TOGETHER):
            some = self._encoded[start : start + DECODED_TOGETHER]
            joined = _joined_turns_type(view_type).FromString(b"".join(some))
            views = joined.view.value[:]
            if not view_type or len(views) < len(some):  # A view with no field set may be left out.
                views = [None] * len(some)
            yield from zip(views, map(_unpack_actions, joined.legal_actions[:]), strict=True)


class _Field(NamedTuple):
    """A field of one of the contract's messages, to be read as another type."""

    owner: Any
    name: str
    message_type: Any = None
    """None to read it as bytes."""
    is_repeated: bool = False


def _message_type(name: str, *fields: _Field) -> Any:
    """Defines a message with only these fields, and returns its class."""
    package = f"delve_bots.typed_batches.{name}"
    file = descriptor_pb2.FileDescriptorProto(name=package, package=package)
    message = file.message_type.add(name="Message")
    for owner, field_name, message_type, is_repeated in fields:
        field = message.field.add(
            name=field_name,
            number=owner.DESCRIPTOR.fields_by_name[field_name].number,
            label=_Descriptor.LABEL_REPEATED if is_repeated else _Descriptor.LABEL_OPTIONAL,
            type=_Descriptor.TYPE_MESSAGE if message_type else _Descriptor.TYPE_BYTES,
        )
        if message_type:
            field.type_name = f".{message_type.DESCRIPTOR.full_name}"
            file.dependency.append(message_type.DESCRIPTOR.file.name)
    added = descriptor_pool.Default().AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(added.message_types_by_name["Message"])


_EncodedTurns = _message_type("turns", _Field(pb.Turns, "turns", is_repeated=True))
_EncodedResponse = _message_type("response", _Field(pb.PlayResponse, "turns", _EncodedTurns))
_PackedActions = _message_type("actions", _Field(pb.Turn, "legal_actions"))


@functools.cache
def _joined_turns_type(view_type: Any) -> Any:
    name = view_type.DESCRIPTOR.full_name if view_type else "unknown"
    views = _message_type(f"views.{name}", _Field(any_pb2.Any, "value", view_type, is_repeated=True))
    actions = _Field(pb.Turn, "legal_actions", is_repeated=True)
    return _message_type(f"joined.{name}", actions, _Field(pb.Turn, "view", views))


@functools.lru_cache(4096)
def _unpack_actions(packed: bytes) -> Sequence[int]:
    return tuple(pb.Turn.FromString(_PackedActions(legal_actions=packed).SerializeToString()).legal_actions)
