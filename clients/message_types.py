"""Writes the contract's messages as TypeScript types, in the JSON form that the web page receives."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor, FileDescriptor

from delve_arena import v1

_WELL_KNOWN = {"google.protobuf.Any": "any", "google.protobuf.Timestamp": "string"}
_SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: "boolean",
    FieldDescriptor.CPPTYPE_STRING: "string",
    FieldDescriptor.CPPTYPE_INT64: "string",
    FieldDescriptor.CPPTYPE_UINT64: "string",
}


def name_of(kind: Descriptor | EnumDescriptor) -> str:
    return kind.full_name.removeprefix(f"{kind.file.package}.").replace(".", "_")


def reference(kind: Descriptor | EnumDescriptor) -> str:
    return _WELL_KNOWN.get(kind.full_name) or f'import("./{Path(kind.file.name).stem}").{name_of(kind)}'


def type_of(field: FieldDescriptor) -> str:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return f"Record<string, {type_of(field.message_type.fields_by_name['value'])}>"
    kind = field.message_type or field.enum_type
    single = reference(kind) if kind else _SCALARS.get(field.cpp_type, "number")
    return f"{single}[]" if field.is_repeated else single


def declare(messages: Iterable[Descriptor], enums: Iterable[EnumDescriptor]) -> Iterator[str]:
    for enum in enums:
        yield f"export type {name_of(enum)} = {' | '.join(repr(value.name) for value in enum.values)};"
    for message in messages:
        fields = (
            f"{field.json_name}{'?' if field.has_presence else ''}: {type_of(field)};"
            for field in message.fields
        )
        yield f"export interface {name_of(message)} {{ {' '.join(fields)} }}"
        yield from declare(message.nested_types, message.enum_types)


def declare_file(file: FileDescriptor) -> Iterator[str]:
    yield from declare(file.message_types_by_name.values(), file.enum_types_by_name.values())
    for service in file.services_by_name.values():
        calls = (
            f'"{service.name}/{call.name}": [{name_of(call.input_type)}, {name_of(call.output_type)}];'
            for call in service.methods
        )
        yield f"export interface {service.name}Calls {{ {' '.join(calls)} }}"


if __name__ == "__main__":
    for source in Path(v1.__file__).parent.glob("*.proto"):
        described = importlib.import_module(f"{v1.__name__}.{source.stem}_pb2").DESCRIPTOR
        Path(sys.argv[1], f"{source.stem}.d.ts").write_text("\n".join(declare_file(described)))
