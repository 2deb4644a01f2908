"""Decodes the views of several turns together. A call to protobuf costs far more than one view does."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.client import message_class

DECODED_TOGETHER = 24
"""These views share their memory, so a bot that keeps one of them keeps them all. More would save little."""
_Field = descriptor_pb2.FieldDescriptorProto


class Views:
    """The views of some turns of one game. All are decoded when the first is read."""

    def __init__(self, turns: Sequence[pb.Turn]) -> None:
        self._turns = turns

    @functools.cached_property
    def decoded(self) -> list[Any]:
        first = self._turns[0]
        view_type = message_class(first.view.type_url, first.game)
        if len(self._turns) == 1:
            return [view_type.FromString(first.view.value)]
        as_bytes, as_views = _list_types(view_type)
        packed = as_bytes(items=[turn.view.value for turn in self._turns]).SerializeToString()
        views: list[Any] = as_views.FromString(packed).items[:]
        return views


@functools.cache
def _list_types(view_type: Any) -> tuple[Any, Any]:
    """Returns two messages that are the same on the wire: a list of encoded views, and a list of views."""
    view, pool = view_type.DESCRIPTOR, descriptor_pool.Default()
    package = f"delve_bots.lists_of.{view.full_name}"
    file = descriptor_pb2.FileDescriptorProto(name=package, package=package, dependency=[view.file.name])
    items = functools.partial(_Field, name="items", number=1, label=_Field.LABEL_REPEATED)
    file.message_type.add(name="Encoded", field=[items(type=_Field.TYPE_BYTES)])
    file.message_type.add(
        name="Decoded", field=[items(type=_Field.TYPE_MESSAGE, type_name=f".{view.full_name}")]
    )
    made = pool.AddSerializedFile(file.SerializeToString()).message_types_by_name
    return message_factory.GetMessageClass(made["Encoded"]), message_factory.GetMessageClass(made["Decoded"])
