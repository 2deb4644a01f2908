"""Links LLVM's object files into a shared library for Linux on x86-64, so that no C toolchain is needed.

It handles only what the rules need: position-independent code, constants, and calls to the C library. The
names in capitals are those of the ELF specification.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from delve_games.errors import DelveError

_HEADER, _SEGMENT = struct.Struct("<16sHHIQQQIHHHHHH"), struct.Struct("<IIQQQQQQ")
_SECTION, _SYMBOL, _RELOCATION = (
    struct.Struct("<IIQQQQIIQQ"),
    struct.Struct("<IBBHQQ"),
    struct.Struct("<QIIq"),
)
_IDENTITY, ET_DYN, EM_X86_64 = b"\x7fELF\x02\x01\x01", 3, 62
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_HASH, SHT_DYNAMIC = range(1, 7)
SHT_NOBITS, SHT_DYNSYM = 8, 11
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 1, 2, 4
PT_LOAD, PT_DYNAMIC, PT_GNU_STACK = 1, 2, 0x6474E551
PF_X, PF_W, PF_R = 1, 2, 4
DT_NULL, DT_NEEDED, DT_SONAME = 0, 1, 14
DT_HASH, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_RELASZ, DT_RELAENT, DT_STRSZ, DT_SYMENT = range(4, 12)
R_X86_64_64, R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_GLOB_DAT, R_X86_64_RELATIVE = 1, 2, 4, 6, 8
_GLOBAL_FUNCTION = 0x12
_NEEDED = ("libc.so.6", "libm.so.6")
_PAGE = 4096
_JUMP, _JUMP_BYTES = b"\xff\x25", 6
"""The instruction that jumps through an address, which lies at the distance in its last four bytes."""
_SEGMENTS = 4
_TEXT, _DYNSYM, _DYNSTR = 1, 3, 4
"""Indexes in the library's list of sections."""


class _Section(NamedTuple):
    """An ELF section header."""

    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int = 0
    info: int = 0
    alignment: int = 8
    item_size: int = 0


class _Symbol(NamedTuple):
    """A symbol of an object file. One that the file does not define has section 0."""

    name: str
    section: int
    offset: int


class _Object:
    """An object file, and the address in the library of each of its sections that is loaded."""

    def __init__(self, content: bytes) -> None:
        *_, start, _, _, _, _, size, count, _ = _HEADER.unpack_from(content)
        self._content = content
        self.sections = [
            _Section(*row) for row in _SECTION.iter_unpack(content[start : start + size * count])
        ]
        table = next(section for section in self.sections if section.kind == SHT_SYMTAB)
        names = self.read(self.sections[table.link])
        self.symbols = [
            _Symbol(names[name : names.index(0, name)].decode(), section, offset)
            for name, _, _, section, offset, _ in _SYMBOL.iter_unpack(self.read(table))
        ]
        self.global_symbols = self.symbols[table.info :]
        self.addresses: dict[int, int] = {}

    def read(self, section: _Section) -> bytes:
        if section.kind == SHT_NOBITS:
            return bytes(section.size)
        return self._content[section.offset : section.offset + section.size]

    def relocations(self) -> Iterator[tuple[int, int, _Symbol, int]]:
        """Yields the address, kind, symbol and addend of each relocation in the loaded sections."""
        for section in self.sections:
            if section.kind == SHT_RELA and section.info in self.addresses:
                for offset, kind, symbol, addend in _RELOCATION.iter_unpack(self.read(section)):
                    yield self.addresses[section.info] + offset, kind, self.symbols[symbol], addend


class _Image(bytearray):
    """The library as it is written. A part's address in memory is its offset in the file."""

    def add(self, content: bytes, alignment: int = 8) -> int:
        self.extend(bytes(-len(self) % max(alignment, 1)))
        self.extend(content)
        return len(self) - len(content)

    def add_sections(self, objects: Iterable[_Object], *, writable: bool) -> None:
        for file in objects:
            for index, section in enumerate(file.sections):
                is_loaded = section.flags & SHF_ALLOC and section.kind in (SHT_PROGBITS, SHT_NOBITS)
                if is_loaded and bool(section.flags & SHF_WRITE) == writable:
                    file.addresses[index] = self.add(file.read(section), section.alignment)


def link(object_files: Sequence[bytes], *, name: str, exports: Sequence[str]) -> bytes:
    """Returns a shared library. A function that no object file defines is taken from the C library."""
    objects = [_Object(content) for content in object_files]
    symbols = [(file, symbol) for file in objects for symbol in file.global_symbols]
    defined = {symbol.name: (file, symbol) for file, symbol in symbols if symbol.section}
    imports = sorted({symbol.name for _, symbol in symbols} - defined.keys())

    image = _Image(_HEADER.size + _SEGMENTS * _SEGMENT.size)
    text = image.add(b"", 64)
    image.add_sections(objects, writable=False)
    jumps = {function: image.add(bytes(_JUMP_BYTES)) for function in imports}
    text_end = len(image)
    data = image.add(b"", _PAGE)
    image.add_sections(objects, writable=True)

    addresses = jumps | {key: file.addresses[at.section] + at.offset for key, (file, at) in defined.items()}
    at_load = [row for file in objects for row in _relocate(image, file, addresses)]
    for number, jump in enumerate(jumps.values(), start=1):
        slot = image.add(bytes(8))
        image[jump : jump + _JUMP_BYTES] = _JUMP + struct.pack("<i", slot - jump - _JUMP_BYTES)
        at_load.append(_RELOCATION.pack(slot, R_X86_64_GLOB_DAT, number, 0))

    sections = {
        "": _Section(0, 0, 0, 0, 0, 0, alignment=0),
        ".text": _Section(0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, text, text, text_end - text),
        ".data": _Section(0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, data, data, len(image) - data),
    }
    shared = dict.fromkeys(imports, 0) | {function: addresses[function] for function in exports}
    sections |= _add_loader_tables(image, name, shared, b"".join(at_load))
    dynamic = sections[".dynamic"]
    segments = [
        _segment(PT_LOAD, PF_R | PF_X, 0, text_end, _PAGE),
        _segment(PT_LOAD, PF_R | PF_W, data, len(image) - data, _PAGE),
        _segment(PT_DYNAMIC, PF_R | PF_W, dynamic.address, dynamic.size, 8),
        _segment(PT_GNU_STACK, PF_R | PF_W, 0, 0, 8),
    ]
    _add_headers(image, sections, segments)
    return bytes(image)


def _relocate(image: _Image, file: _Object, addresses: dict[str, int]) -> Iterator[bytes]:
    """Fills in a file's relative addresses, and yields a relocation for the loader for each absolute one."""
    for place, kind, symbol, addend in file.relocations():
        target = file.addresses[symbol.section] + symbol.offset if symbol.section else addresses[symbol.name]
        if kind in (R_X86_64_PC32, R_X86_64_PLT32):
            struct.pack_into("<i", image, place, target + addend - place)
        elif kind == R_X86_64_64:
            yield _RELOCATION.pack(place, R_X86_64_RELATIVE, 0, target + addend)
        else:
            raise DelveError(f"Cannot link these rules: {symbol.name} has a relocation of kind {kind}.")


def _add_loader_tables(
    image: _Image, name: str, shared: dict[str, int], at_load: bytes
) -> dict[str, _Section]:
    """Adds what the system's loader reads. `shared` has each export's address, and 0 for each import."""

    def add(kind: int, content: bytes, link: int = 0, item_size: int = 0) -> _Section:
        start, first_global = image.add(content), int(kind == SHT_DYNSYM)
        return _Section(0, kind, SHF_ALLOC, start, start, len(content), link, first_global, 8, item_size)

    names, places = _string_table([name, *_NEEDED, *shared])
    rows = [
        _SYMBOL.pack(places[function], _GLOBAL_FUNCTION, 0, _TEXT if address else 0, address, 0)
        for function, address in shared.items()
    ]
    symbols = add(SHT_DYNSYM, bytes(_SYMBOL.size) + b"".join(rows), _DYNSTR, _SYMBOL.size)
    strings = add(SHT_STRTAB, names)
    # There are so few symbols that one bucket holds them all, in a chain from the last to the first.
    buckets = [1, len(rows) + 1, len(rows), 0, *range(len(rows))]
    hashes = add(SHT_HASH, struct.pack(f"<{len(buckets)}I", *buckets), _DYNSYM, 4)
    relocations = add(SHT_RELA, at_load, _DYNSYM, _RELOCATION.size)
    tags = [
        *((DT_NEEDED, places[library]) for library in _NEEDED),
        *((DT_SONAME, places[name]), (DT_HASH, hashes.address)),
        *((DT_STRTAB, strings.address), (DT_STRSZ, strings.size)),
        *((DT_SYMTAB, symbols.address), (DT_SYMENT, _SYMBOL.size)),
        *((DT_RELA, relocations.address), (DT_RELASZ, relocations.size), (DT_RELAENT, _RELOCATION.size)),
        (DT_NULL, 0),
    ]
    dynamic = add(SHT_DYNAMIC, b"".join(struct.pack("<qQ", *tag) for tag in tags), _DYNSTR, 16)
    return {
        ".dynsym": symbols,
        ".dynstr": strings,
        ".hash": hashes,
        ".rela.dyn": relocations,
        ".dynamic": dynamic,
    }


def _segment(kind: int, flags: int, start: int, size: int, alignment: int) -> bytes:
    return _SEGMENT.pack(kind, flags, start, start, start, size, size, alignment)


def _add_headers(image: _Image, sections: dict[str, _Section], segments: Sequence[bytes]) -> None:
    """Adds the list of sections, which other linkers read, and fills in the start of the file."""
    names, places = _string_table([*sections, ".shstrtab"])
    listed = sections | {".shstrtab": _Section(0, SHT_STRTAB, 0, 0, image.add(names), len(names))}
    start = image.add(b"".join(_SECTION.pack(places[name], *each[1:]) for name, each in listed.items()))
    sizes = (_HEADER.size, _SEGMENT.size, len(segments), _SECTION.size, len(listed), len(listed) - 1)
    head = _HEADER.pack(_IDENTITY, ET_DYN, EM_X86_64, 1, 0, _HEADER.size, start, 0, *sizes) + b"".join(
        segments
    )
    image[: len(head)] = head


def _string_table(names: Iterable[str]) -> tuple[bytes, dict[str, int]]:
    table, places = bytearray(1), {"": 0}
    for name in filter(None, names):
        places[name] = len(table)
        table += name.encode() + b"\0"
    return bytes(table), places
