"""Converts between a SPIR-V binary and a `Listing`, the flat list of its instructions.

A listing loses nothing, and knows only how instructions are encoded, not what they mean. The
assembler and disassembler work on it directly, and `reader` builds a `Module` from it.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from tosa_backends.spirv import grammar
from tosa_backends.spirv.errors import InvalidModule

MAGIC = 0x07230203
MAX_BYTES = 16 << 20
"""The size of the largest binary that is accepted."""
MAX_BOUND = 4_194_303
"""The largest *bound* in a header, which every id must be below. SPIR-V guarantees this much."""
_HEADER_WORDS = 5
"""The words of the header: the magic number, the version, the generator, the bound, and a zero."""
TYPED_LITERALS = ("LiteralContextDependentNumber", "Case")
"""The kinds of literal operand whose width depends on a type, such as an OpConstant's value."""
_HAS_TYPED_LITERALS = {
    grammar.number_of("Op", op): op for op in ("OpConstant", "OpSpecConstant", "OpSwitch")
}
"""The instructions with such literals, by opcode.

In each, the word after the opcode is the id of the literals' type, or of a value of that type.
"""
_MAX_CACHED_WORDS = 32
"""A longer instruction, such as one that holds source text, is decoded without the cache."""


class Id(int):
    """An operand that names a result, as opposed to a literal."""

    __slots__ = ()


class Statement(NamedTuple):
    """One instruction of a listing, with numeric ids."""

    op: str
    type: int
    """The id of the result's type. This and `result` are 0 if the instruction has none."""
    result: int
    operands: tuple[Any, ...]
    """Ids, unsigned numbers, strings, and enumerants by name."""


@dataclass(frozen=True)
class Listing:
    """A module's instructions in order, with the fields of its header."""

    statements: list[Statement]
    version: tuple[int, int] = (1, 3)
    generator: int = 0
    bound: int = 0


class LiteralTypes:
    """Remembers the scalar types in a listing, to tell how wide each of `TYPED_LITERALS` is.

    Call `record` with each statement in order.
    """

    def __init__(self) -> None:
        self._types: dict[int, Statement] = {}

    def record(self, statement: Statement) -> None:
        if statement.op in ("OpTypeInt", "OpTypeFloat"):
            self._types[statement.result] = statement
        elif statement.type in self._types:
            self._types[statement.result] = self._types[statement.type]

    def of(self, op: str, type_or_value: int) -> Statement:
        """Return the OpTypeInt or OpTypeFloat for the id of a scalar type or a scalar value."""
        declaration = self._types.get(type_or_value)
        if declaration is None or not 0 < declaration.operands[0] <= 64:
            raise InvalidModule(f"{op} needs an integer or float type of at most 64 bits")
        return declaration

    def words(self, op: str, type_or_value: int) -> int:
        """Return how many words a literal takes. `type_or_value` is an id, as for `of`."""
        return (self.of(op, type_or_value).operands[0] + 31) // 32


def operand_kinds(statement: Statement) -> Iterator[tuple[str, Any]]:
    """Pair each operand with its kind in the grammar, such as `Id` or `LiteralString`."""
    left, seen = list(reversed(statement.operands)), list[Any]()
    for kind in grammar.walk(statement.op, lambda: bool(left), lambda: seen[-1]):
        seen.append(left.pop())
        yield kind, seen[-1]


def decode(binary: bytes) -> Listing:
    """Parse a binary of either byte order. Raises `InvalidModule` if it is malformed."""
    words = _words(binary)
    _, version, generator, bound, _ = words[:_HEADER_WORDS]
    statements, literal_types, at = [], LiteralTypes(), _HEADER_WORDS
    while at < len(words):
        # An instruction's first word has its length in the high half, and its opcode in the low.
        count = words[at] >> 16
        try:
            if count == 0 or at + count > len(words):
                raise InvalidModule(f"an instruction of {count} words, with {len(words) - at} left")
            # An OpConstant or an OpSwitch cannot be decoded from its own words alone: its literals
            # take one word or two, according to a type that was declared earlier.
            sized = _HAS_TYPED_LITERALS.get(words[at] & 0xFFFF) if count > 1 else None
            number_words = literal_types.words(sized, words[at + 1]) if sized else 0
            # `__wrapped__` is the same function without its cache.
            decoder = (
                _decode_statement if count <= _MAX_CACHED_WORDS else _decode_statement.__wrapped__
            )
            statement = decoder(words[at : at + count], number_words)
        except InvalidModule as error:
            raise InvalidModule(f"at word {at}: {error}") from None
        if statement.result >= bound:
            raise InvalidModule(f"%{statement.result} is not below the header's bound {bound}")
        literal_types.record(statement)
        statements.append(statement)
        at += count
    return Listing(statements, (version >> 16 & 255, version >> 8 & 255), generator, bound)


def _words(binary: bytes) -> tuple[int, ...]:
    if len(binary) > MAX_BYTES:
        raise InvalidModule(f"the module has {len(binary)} bytes; the limit is {MAX_BYTES}")
    order = {MAGIC.to_bytes(4, "little"): "<", MAGIC.to_bytes(4, "big"): ">"}.get(bytes(binary[:4]))
    if order is None:
        raise InvalidModule("not a SPIR-V binary: it does not start with the magic number")
    if len(binary) % 4 or len(binary) < 4 * _HEADER_WORDS:
        raise InvalidModule(f"the module is cut short, at {len(binary)} bytes")
    words = struct.unpack(f"{order}{len(binary) // 4}I", binary)
    if words[3] > MAX_BOUND:
        raise InvalidModule(f"the bound on ids is {words[3]}; the limit is {MAX_BOUND}")
    return words


@lru_cache(maxsize=1 << 15)
def _decode_statement(words: tuple[int, ...], number_words: int) -> Statement:
    """Decode one instruction. `number_words` is the width in words of its typed literals.

    The cache pays because kernels from one template repeat most of their instructions word for
    word.
    """
    op = grammar.name_of("Op", words[0] & 0xFFFF)
    form = grammar.form(op)
    at = 1 + form.has_type + form.has_result
    if len(words) < at or 0 in words[1:at]:
        raise InvalidModule(f"{op} lacks its result")
    type_ = words[1] if form.has_type else 0
    result = words[at - 1] if form.has_result else 0
    if form.takes_ids(len(words) - at):
        return Statement(op, type_, result, tuple(map(Id, words[at:])))
    operands: list[Any] = []

    def more() -> bool:
        return at < len(words)

    for kind in grammar.walk(op, more, lambda: operands[-1]):
        size = 1
        if kind == "Id":
            operands.append(Id(words[at]))
        elif kind == "LiteralString":
            text, end, _ = struct.pack(f"<{len(words) - at}I", *words[at:]).partition(b"\0")
            if not end:
                raise InvalidModule(f"a string in {op} has no end")
            size = len(text) // 4 + 1
            operands.append(text.decode(errors="replace"))
        elif kind in TYPED_LITERALS:
            size = number_words
            if not size or at + size > len(words):
                raise InvalidModule(f"a number in {op} is cut short")
            operands.append(sum(words[at + i] << 32 * i for i in range(size)))
        else:
            operands.append(
                grammar.name_of(kind, words[at]) if grammar.is_enum(kind) else words[at]
            )
        at += size
    return Statement(op, type_, result, tuple(operands))


def encode(listing: Listing) -> bytes:
    """Return a listing's binary, in little-endian order."""
    bound = max((statement.result for statement in listing.statements), default=0) + 1
    major, minor = listing.version
    words = [MAGIC, major << 16 | minor << 8, listing.generator, max(bound, listing.bound), 0]
    literal_types = LiteralTypes()
    for statement in listing.statements:
        body = [id_ for id_ in (statement.type, statement.result) if id_]
        if grammar.form(statement.op).takes_ids(len(statement.operands)):
            body += statement.operands
        else:
            number_words = 0
            if statement.op in _HAS_TYPED_LITERALS.values() and statement.operands:
                typed = statement.type or statement.operands[0]
                number_words = literal_types.words(statement.op, typed)
            # `__wrapped__` is the same function without its cache.
            is_long = statement.op.startswith("OpSource")
            encoder = _encode_operands.__wrapped__ if is_long else _encode_operands
            body += encoder(statement.op, statement.operands, number_words)
        if len(body) >= 0xFFFF:
            raise InvalidModule(f"{statement.op} has {len(body) + 1} words; the limit is 65535")
        words += [len(body) + 1 << 16 | grammar.number_of("Op", statement.op), *body]
        literal_types.record(statement)
    return struct.pack(f"<{len(words)}I", *words)


@lru_cache(maxsize=1 << 15)
def _encode_operands(op: str, operands: tuple[Any, ...], number_words: int) -> tuple[int, ...]:
    """Encode an instruction's operands. The cache and `number_words` are as for decoding."""
    words: list[int] = []
    for kind, operand in operand_kinds(Statement(op, 0, 0, operands)):
        if kind == "LiteralString":
            text = operand.encode()
            size = len(text) // 4 + 1
            words += struct.unpack(f"<{size}I", text.ljust(4 * size, b"\0"))
        elif kind in TYPED_LITERALS:
            words += (operand >> 32 * i & 0xFFFFFFFF for i in range(number_words))
        else:
            words.append(grammar.number_of(kind, operand) if grammar.is_enum(kind) else operand)
    return tuple(words)
