"""Flat NumPy records, declared as annotated classes so that compiled code has named, type-checked fields."""

from __future__ import annotations

import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

# All but the last two are signed, because Numba turns the sum of a signed and an unsigned word into a float.
Bool = Annotated[bool, np.bool_]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Float32 = Annotated[float, np.float32]
Float64 = Annotated[float, np.float64]
Byte = Annotated[int, np.uint8]
Word = Annotated[np.uint64, np.uint64]

Bytes = NDArray[np.uint8]
"""A record as code that knows no game holds it, or several with one in each row."""

T = TypeVar("T")


class Array(Generic[T]):
    """A field of fixed length: `Annotated[Array[Int8], 5]`, or `Annotated[Array[Array[Int8]], 5, 3]`."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> T: ...
        @overload
        def __getitem__(self, index: slice) -> Array[T]: ...
        def __getitem__(self, index: int | slice) -> T | Array[T]: ...
        @overload
        def __setitem__(self, index: int, value: T) -> None: ...
        @overload
        def __setitem__(self, index: slice, value: object) -> None: ...
        def __setitem__(self, index: int | slice, value: object) -> None: ...
        def __iter__(self) -> Iterator[T]: ...
        def __len__(self) -> int: ...
        def tolist(self) -> list[T]: ...


class _Instance(np.void):  # type: ignore[misc]
    """A NumPy record whose fields are attributes. `np.record` takes several times as long to read one."""

    __slots__ = ()
    __setattr__ = np.void.__setitem__

    @property
    def data(self) -> Any:
        """Numba reads this to find a record's memory. NumPy's `data` is slow: it describes every field."""
        return self


def _field_property(name: str) -> property:
    def read(instance: _Instance) -> Any:
        try:
            return instance[name]
        except ValueError:  # It is a field of another record.
            raise AttributeError(f"This record has no field {name!r}.") from None

    return property(read)


class Record:
    """The base of a record's declaration. Instances are NumPy records, which Numba passes by reference."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = typing.get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        if hidden := [name for name in hints if hasattr(np.record, name)]:
            raise TypeError(f"{cls.__name__}.{hidden[0]} would be hidden by NumPy's own. Rename the field.")
        for name in hints:
            setattr(_Instance, name, _field_property(name))
        cls.dtype = np.dtype((_Instance, _lay_out({name: _field_type(hint) for name, hint in hints.items()})))

    @classmethod
    def new(cls) -> Self:
        """Returns a record of zeros."""
        return cast(Self, np.zeros(1, cls.dtype)[0])

    @classmethod
    def over(cls, memory: Bytes) -> Self:
        """Returns the record at the start of `memory`. Writing to it changes `memory`."""
        return cast(Self, np.frombuffer(memory, cls.dtype, 1)[0])


def _lay_out(fields: dict[str, np.dtype[Any]]) -> np.dtype[Any]:
    """Aligns fields as C does. NumPy would put a nested record at any byte, which Numba refuses."""
    offsets, size = [], 0
    for field in fields.values():
        size += -size % _alignment(field)
        offsets.append(size)
        size += field.itemsize
    size += -size % max(map(_alignment, fields.values()))
    layout: Any = {"names": [*fields], "formats": [*fields.values()], "offsets": offsets, "itemsize": size}
    return cast("np.dtype[Any]", np.dtype(layout, align=True))


def _alignment(field: np.dtype[Any]) -> int:
    item = field.base
    return max(_alignment(item[name]) for name in item.names) if item.names else item.alignment


def _field_type(hint: Any) -> np.dtype[Any]:
    if typing.get_origin(hint) is not Annotated:
        return cast("np.dtype[Any]", hint.dtype)
    item, *notes = typing.get_args(hint)
    if typing.get_origin(item) is not Array:
        return cast("np.dtype[Any]", np.dtype(notes[0]))
    while typing.get_origin(item) is Array:
        (item,) = typing.get_args(item)
    return np.dtype((_field_type(item), tuple(notes)))
