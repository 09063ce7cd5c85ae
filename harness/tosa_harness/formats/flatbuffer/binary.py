"""Converting between a `.tosa` file's bytes and its document: the contents as nested dicts.

Both directions follow the tables in `schema.py`. For reading, each table is turned once into a
function that uses `struct`, which is three times as fast here as the `flatbuffers` package's
accessors. Writing uses that package's builder.
"""

import struct
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

from tosa_harness.case import BadInput
from tosa_harness.formats.flatbuffer.schema import (
    GRAPH,
    IDENTIFIER,
    Document,
    Enum,
    Kind,
    Table,
    Vector,
    attribute_table,
)
from tosa_harness.tosa.errors import Unsupported

_unsigned = struct.Struct("<I").unpack_from
_signed = struct.Struct("<i").unpack_from
_short = struct.Struct("<H").unpack_from
_CONSTANT_ALIGNMENT = 8
_ROOM_PER_TENSOR = 512
"""A generous estimate of the bytes that describe a tensor and its operator, for sizing a buffer."""
_SCALARS = {"?": "Bool", "B": "Uint8", "i": "Int32", "I": "Uint32", "Q": "Uint64"}
"""For each `struct` format in the schema, the name of that type in the builder's methods."""


class _Source:
    """A file's bytes, with a limit on how many vector items are read from them.

    In a damaged or hostile file many tables can point to one child, so that a small file expands
    without end. The `allowance` stops that.
    """

    def __init__(self, data: bytes) -> None:
        # An item takes at least four bytes, so this lets each be read 16 times.
        self.data, self.allowance = data, 4 * len(data)

    def vector(self, at: int, item_size: int) -> tuple[int, int]:
        """Follow an offset, and return where the items start and how many there are."""
        # A vector is a four-byte count, and then its items.
        start = at + _unsigned(self.data, at)[0] + 4
        [count] = _unsigned(self.data, start - 4)
        # Bytes are only viewed, not copied, so they cost nothing.
        self.allowance -= count * (item_size > 1)
        if start + count * item_size > len(self.data) or self.allowance < 0:
            raise struct.error("a vector is longer than the file")
        return start, count


Read = Callable[[_Source, int], Any]
"""Reads one value, given the position of the field that holds it or points to it."""


def _bytes(source: _Source, at: int) -> memoryview:
    start, count = source.vector(at, 1)
    return memoryview(source.data)[start : start + count]


def _string(source: _Source, at: int) -> str:
    data = source.data
    start = at + _unsigned(data, at)[0] + 4
    end = start + _unsigned(data, start - 4)[0]
    if end > len(data):
        raise struct.error("a string is longer than the file")
    return data[start:end].decode()


def _integers(source: _Source, at: int) -> tuple[int, ...]:
    start, count = source.vector(at, 4)
    return struct.unpack_from(f"<{count}i", source.data, start)


def _reader(kind: Kind) -> Read:
    """Make the function that reads a field of this kind."""
    match kind:
        case "string":
            return _string
        case "bytes":
            return _bytes
        case "attribute":
            return lambda _, at: at  # read by `_table_reader`, once the operator is known
        case str():
            unpack = struct.Struct(f"<{kind}").unpack_from
            return lambda source, at: unpack(source.data, at)[0]
        case Enum(names):
            known = dict(enumerate(names))
            return lambda source, at: known.get(n := _unsigned(source.data, at)[0], f"number {n}")
        case Vector("i"):
            return _integers
        case Vector(item):
            return _vector_reader(_reader(item))
    assert isinstance(kind, dict)
    return _table_reader(kind)


def _vector_reader(item: Read) -> Read:
    def read(source: _Source, at: int) -> list[Any]:
        start, count = source.vector(at, 4)
        return [item(source, place) for place in range(start, start + 4 * count, 4)]

    return read


def _table_reader(table: Table) -> Read:
    names, readers = list(table), [_reader(kind) for kind in table.values()]

    # A vtable lists where each field of a table lies. Offset 0 marks a field that is absent.
    @lru_cache(256)
    def layout(vtable: bytes) -> list[tuple[str, Read, int]]:
        offsets = (offset for [offset] in struct.iter_unpack("<H", vtable))
        return [field for field in zip(names, readers, offsets, strict=False) if field[2]]

    def read(source: _Source, at: int) -> Document:
        data = source.data
        start = at + _unsigned(data, at)[0]
        # A table starts with the signed distance back to its vtable.
        vtable = start - _signed(data, start)[0]
        end = vtable + _short(data, vtable)[0]
        # The vtable starts with four bytes of sizes: its own, and the table's.
        if not 4 <= vtable + 4 <= end <= len(data):
            raise struct.error("a table has no layout")
        found = {}
        for name, field, offset in layout(data[vtable + 4 : end]):
            found[name] = field(source, start + offset)
        # Which table the attributes have depends on the operator, so only their position was kept.
        if "attribute" in found:
            found["attribute"] = _attribute_reader(found.get("op"))(source, found["attribute"])
        return found

    return read


@cache
def _attribute_reader(op: str) -> Read:
    return _reader(attribute_table(op))


_read_graph = _reader(GRAPH)


def decode(data: bytes) -> Document:
    """Read a file's bytes. Raises `BadInput`, which names no file, if they are damaged."""
    # The identifier follows the four-byte offset of the root table.
    if data[4:8] != IDENTIFIER:
        raise BadInput("it is not a TOSA flatbuffer: the identifier TOSA is missing")
    try:
        document = _read_graph(_Source(data), 0)
    except (struct.error, UnicodeDecodeError):
        raise BadInput("the flatbuffer is damaged or cut short") from None
    for tensor in _tensors(document):
        # Large data may follow the flatbuffer, at `offset`. The values 0 and 1 mean that none does.
        for part in ("", "scale_"):
            if (offset := tensor.get(f"{part}offset", 0)) > 1:
                end = offset + tensor.get(f"{part}size", 0)
                tensor[f"{part}data"] = memoryview(data)[offset:end]
    return document


def _tensors(document: Document) -> Iterator[Document]:
    for region in document.get("regions", ()):
        for block in region.get("blocks", ()):
            yield from block.get("tensors", ())


def encode(document: Document) -> bytes:
    """Return the bytes of a file. Raises `Unsupported` if it would be too large for the format."""
    from flatbuffers import Builder

    # A builder that runs out of room doubles, which for weights takes several times their size.
    size = sum(len(tensor.get("data", b"")) + _ROOM_PER_TENSOR for tensor in _tensors(document))
    if size > Builder.MAX_BUFFER_SIZE:
        raise Unsupported("the graph is over the 2 GiB that a flatbuffer holds")
    builder = Builder(size + _ROOM_PER_TENSOR)
    builder.Finish(_write(builder, GRAPH, document), IDENTIFIER)
    return bytes(memoryview(builder.Bytes)[builder.Head() :])


def _write(builder: Any, kind: Kind, value: Any) -> int:
    """Write whatever a table refers to by an offset, and return that offset."""
    match kind:
        case "string":
            return builder.CreateString(value)
        case "bytes":
            builder.Prep(_CONSTANT_ALIGNMENT, len(value))
            return builder.CreateByteVector(value)
        case Vector(item):
            items = value if item == "i" else [_write(builder, item, one) for one in value]
            prepend = builder.PrependInt32 if item == "i" else builder.PrependUOffsetTRelative
            builder.StartVector(4, len(items), 4)
            for one in reversed(items):
                prepend(int(one))
            return builder.EndVector()
    assert isinstance(kind, dict)
    # The builder cannot nest objects, so all that the table points to is written before it starts.
    fields = [
        (slot, *_field(builder, attribute_table(value["op"]) if k == "attribute" else k, value[n]))
        for slot, (n, k) in enumerate(kind.items())
        if n in value
    ]
    builder.StartObject(len(kind))
    for slot, scalar, number in fields:
        getattr(builder, f"Prepend{scalar}Slot")(slot, number, None)
    return builder.EndObject()


def _field(builder: Any, kind: Kind, value: Any) -> tuple[str, int]:
    """Return the builder's name for a field's scalar type, and the number to store in it."""
    if isinstance(kind, Enum):
        # A name that the enum lacks is written as 0, which is `UNKNOWN`.
        return "Uint32", kind.names.index(value) if value in kind.names else 0
    if isinstance(kind, str) and kind in _SCALARS:
        return _SCALARS[kind], int(value)
    return "UOffsetTRelative", _write(builder, kind, value)
