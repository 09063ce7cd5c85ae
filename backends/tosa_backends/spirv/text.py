"""The assembler and disassembler, for SPIR-V's text form in the syntax of spirv-as and spirv-dis.

Both work on a `Listing`, the flat list of a binary's instructions, so they take any instruction in
the grammar, and do not check that the module is valid.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from tosa_backends.spirv import grammar
from tosa_backends.spirv.binary import (
    MAX_BOUND,
    MAX_BYTES,
    TYPED_LITERALS,
    Id,
    Listing,
    LiteralTypes,
    Statement,
    decode,
    encode,
    operand_kinds,
)
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.types import Constant, Float, constant

_GLSL = "GLSL.std.450"
_TOKEN = re.compile(r';[^\n]*|"(?:[^"\\]|\\.)*+"|[^\s";=]+|[="\n]', re.DOTALL)
_MANTISSA_BITS = {16: 10, 32: 23, 64: 52}
_INT_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOAT_NAMES = {16: "half", 32: "float", 64: "double"}
_LONGEST_NAME = 200
"""The most characters of a debug name that go into an id's name."""
_HEADER_LENGTH = 200
"""How far into the text to look for the `; Generator:` and `; Bound:` that `disassemble` writes."""


def disassemble(binary: bytes, *, raw_ids: bool = False) -> str:
    """Write a module as text. With `raw_ids`, assembling the text gives back the same bytes."""
    listing = decode(binary)
    names = {} if raw_ids else _friendly_names(listing)
    lines = ["; SPIR-V", "; Version: {}.{}".format(*listing.version)]
    lines += [f"; Generator: {listing.generator:#x}", f"; Bound: {listing.bound}"]
    literal_types, glsl = LiteralTypes(), None

    def format_id(id_: int) -> str:
        return f"%{names.get(id_, int(id_))}"

    for statement in listing.statements:
        op, type_, result, operands = statement
        words = [op, format_id(type_)] if type_ else [op]
        for kind, operand in operand_kinds(statement):
            if kind == "Id":
                words.append(format_id(operand))
            elif kind == "LiteralString":
                words.append('"' + re.sub(r'["\\]', r"\\\g<0>", operand) + '"')
            elif kind in TYPED_LITERALS:
                words.append(_format_number(operand, literal_types.of(op, type_ or operands[0])))
            elif kind == "LiteralExtInstInteger" and operands[0] == glsl:
                words.append(grammar.name_of("GLSL", operand))
            else:
                words.append(operand.removeprefix("Op") if kind == "Op" else str(operand))
        if op == "OpExtInstImport" and operands[0] == _GLSL:
            glsl = result
        literal_types.record(statement)
        # As in spirv-dis, results are right-aligned so that the opcodes line up.
        lines.append(f"{f'{format_id(result)} = ' if result else '':>15}{' '.join(words)}")
    return "\n".join(lines) + "\n"


def _friendly_names(listing: Listing) -> dict[int, str]:
    """Choose a unique name for each id that has a debug name, or is a type or a constant."""
    names: dict[int, str] = {}
    taken: dict[str, int] = {}
    literal_types = LiteralTypes()
    for statement in listing.statements:
        literal_types.record(statement)
        id_ = statement.operands[0] if statement.op == "OpName" else statement.result
        if id_ in names or not (suggestion := _suggest_name(statement, names, literal_types)):
            continue
        # A name that starts with a digit would clash with a numeric id, so it gets a `_` in front.
        name = suggestion = re.sub(r"^(?=\d)|\W", "_", suggestion[:_LONGEST_NAME], flags=re.ASCII)
        while name in taken:
            name = f"{suggestion}_{taken[suggestion]}"
            taken[suggestion] += 1
        names[id_], taken[name] = name, 0
    return names


def _suggest_name(statement: Statement, names: dict[int, str], literal_types: LiteralTypes) -> str:
    def name(id_: int) -> str:
        return names.get(id_, str(int(id_)))

    words: tuple[Any, ...] = (statement.op, *statement.operands)
    match words:
        case "OpName", _, text:
            return text
        case ("OpTypeVoid" | "OpTypeBool" | "OpConstantTrue" | "OpConstantFalse" as op,):
            return re.sub("OpType|OpConstant", "", op).lower()
        case "OpTypeInt", width, signed:
            return ("" if signed else "u") + _INT_NAMES.get(width, f"int{width}")
        case "OpTypeFloat", width:
            return _FLOAT_NAMES.get(width, "")
        case "OpTypeVector", element, length:
            return f"v{length}{name(element)}"
        case "OpTypeMatrix", column, length:
            return f"mat{length}{name(column)}"
        case "OpTypeArray", element, length:
            return f"_arr_{name(element)}_{name(length)}"
        case "OpTypeRuntimeArray", element:
            return f"_runtimearr_{name(element)}"
        case "OpTypeStruct", *_:
            return f"_struct_{statement.result}"
        case "OpTypePointer", storage, pointee:
            return f"_ptr_{storage}_{name(pointee)}"
        case "OpConstant", bits:
            number = _format_number(bits, literal_types.of("OpConstant", statement.type))
            return f"{name(statement.type)}_{number.replace('-', 'n')}"
    return ""


def _is_ieee(type_: Statement) -> bool:
    """Say whether a type is f16, f32 or f64. The literals of any other are written as integers."""
    return type_.op == "OpTypeFloat" and type_.operands in ((16,), (32,), (64,))


def _format_number(bits: int, type_: Statement) -> str:
    """Write a literal's bits as a number.

    `type_` is the OpTypeInt or OpTypeFloat that declares its type.
    """
    width = type_.operands[0]
    bits %= 1 << width
    if not _is_ieee(type_):
        signed = type_.operands[1:] == (1,)
        return str(bits - (bits >> width - 1 << width) * signed)
    number = Constant(Float(width), bits).number
    if math.isfinite(number):
        # These are enough digits to read back the same bits.
        return f"{number:.{17 if width == 64 else 9}g}"
    # Infinities and NaNs are hexadecimal floats with an exponent one past the largest. In f32,
    # infinity is 0x1p+128, and the usual NaN is 0x1.8p+128.
    mantissa = _MANTISSA_BITS[width]
    digits = -(-mantissa // 4)
    fraction = f".{bits % (1 << mantissa) << 4 * digits - mantissa:0{digits}x}".rstrip("0")
    return f"{'-' * (bits >> width - 1)}0x1{fraction.rstrip('.')}p+{1 << width - mantissa - 2}"


def _parse_number(text: str, type_: Statement) -> int:
    """Return the value to encode for a literal: a float's bits, or an integer of that type."""
    width = type_.operands[0]
    if _is_ieee(type_):
        return _parse_float(text, width)
    number = _parse_integer(text)
    signed = type_.operands[1:] == (1,)
    # A hexadecimal literal is a bit pattern, so it may set a signed type's top bit.
    limit = 1 << width - (signed and "x" not in text.lower())
    if not -(signed << width - 1) <= number < limit:
        raise InvalidModule(
            f"{text} does not fit in {width} {'signed' if signed else 'unsigned'} bits"
        )
    # SPIR-V wants a signed literal sign-extended to a whole word, so it is returned as negative.
    return number - (1 << width) if signed and number >> width - 1 == 1 else number


def _parse_integer(text: str) -> int:
    """Read an integer as C does, where a leading zero means octal."""
    return int(text, 8 if re.fullmatch("0[0-7]+", text) else 0)


def _parse_float(text: str, width: int) -> int:
    """Return the bits of a float literal, which may be an infinity or a NaN in hexadecimal form."""
    mantissa = _MANTISSA_BITS[width]
    special = re.fullmatch(rf"(-?)0x1\.?(\w*)p\+?{1 << width - mantissa - 2}", text.lower())
    if special:
        fraction = int(special[2] or "0", 16) << mantissa >> 4 * len(special[2])
        # The three terms are the sign, an exponent of all ones, and the fraction.
        return len(special[1]) << width - 1 | (1 << width - 1) - (1 << mantissa) | fraction
    rounded = constant(Float(width), float.fromhex(text) if "x" in text.lower() else float(text))
    if not math.isfinite(rounded.number) or not isinstance(rounded.value, int):
        raise InvalidModule(f"{text} does not fit in a float of {width} bits")
    return rounded.value


def assemble(text: str) -> bytes:
    """Read text as spirv-as does. A `; Version: 1.5` comment sets the version, which is else 1.3.

    An error's message starts with `line N:`.
    """
    if len(text) > 4 * MAX_BYTES:
        raise InvalidModule(f"the text has {len(text)} characters; the limit is {4 * MAX_BYTES}")
    assembler = _Assembler(text.removeprefix("\ufeff"))
    header = dict(
        re.findall(
            r"; (Generator|Bound): (0x[0-9a-f]{1,8}|[1-9]\d{0,6})\s*\n", text[:_HEADER_LENGTH]
        )
    )
    version = re.search(r"; Version: (\d)\.(\d)", text)
    return encode(
        Listing(
            assembler.statements(),
            (int(version[1]), int(version[2])) if version else (1, 3),
            int(header.get("Generator", "0"), 0),
            int(header.get("Bound", "0"), 0),
        )
    )


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """Yield each token with its line number, without comments."""
    line = 1
    for token in _TOKEN.findall(text):
        if token == '"':
            raise InvalidModule(f"line {line}: a string has no closing quote")
        if token[0] not in ";\n":
            yield line, token
        line += token.count("\n")


class _Assembler:
    """A recursive-descent parser.

    An id that is written as a number, such as `%7`, keeps that number. Named ids get unused ones.
    """

    def __init__(self, text: str) -> None:
        self.tokens = list(_tokens(text))
        self.at = 0
        self.literal_types = LiteralTypes()
        self.glsl = 0
        names = dict.fromkeys(token for _, token in self.tokens if token[0] == "%")
        numeric = (name for name in names if re.fullmatch(r"%[1-9][0-9]{0,6}", name))
        self.ids = {name: Id(name[1:]) for name in numeric if int(name[1:]) < MAX_BOUND}
        taken = set(self.ids.values())
        free = (Id(id_) for id_ in range(1, 2 * len(names) + 1) if id_ not in taken)
        self.ids.update(zip([name for name in names if name not in self.ids], free, strict=False))
        self.defined: set[str] = set()

    def statements(self) -> list[Statement]:
        statements = []
        while self.at < len(self.tokens):
            first = self.at
            try:
                statements.append(self.statement())
            except InvalidModule as error:
                line = self.tokens[max(first, self.at - 1)][0]
                raise InvalidModule(f"line {line}: {error}") from None
        for line, token in self.tokens:
            if token[0] == "%" and token not in self.defined:
                raise InvalidModule(f"line {line}: {token} is used and never defined")
        return statements

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead][1] if self.at + ahead < len(self.tokens) else ""

    def take(self) -> str:
        if not (token := self.peek()):
            raise InvalidModule("the text ends in the middle of an instruction")
        self.at += 1
        return token

    def more(self) -> bool:
        """Say whether the current instruction has another operand.

        Lines have no meaning in this syntax.
        """
        return bool(self.peek()) and self.peek(1) != "=" and not re.match("Op[A-Z]", self.peek())

    def id(self) -> Id:
        if (token := self.take()) not in self.ids:
            raise InvalidModule(f"expected an id such as %x, and found {token}")
        return self.ids[token]

    def statement(self) -> Statement:
        result = 0
        if self.peek(1) == "=":
            name, result, _ = self.peek(), self.id(), self.take()
            if name in self.defined:
                raise InvalidModule(f"{name} is defined twice")
            self.defined.add(name)
        op = self.take()
        form = grammar.form(op)
        if form.has_result != bool(result):
            raise InvalidModule(f"{op} {'needs a' if form.has_result else 'has no'} result id")
        type_ = self.id() if form.has_type else 0
        operands: list[Any] = []
        for kind in grammar.walk(op, self.more, lambda: operands[-1]):
            operands.append(self.id() if kind == "Id" else self.literal(kind, op, type_, operands))
        statement = Statement(op, type_, result, tuple(operands))
        self.literal_types.record(statement)
        if op == "OpExtInstImport" and operands[0] == _GLSL:
            self.glsl = result
        return statement

    def literal(self, kind: str, op: str, type_: int, earlier: list[Any]) -> int | str:
        """Parse an operand that is not an id. `earlier` holds the operands before it."""
        token = self.take()
        if kind == "LiteralString":
            if token[0] != '"' or "\0" in token:
                raise InvalidModule(f"expected a string in quotes, and found {token}")
            return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)
        if grammar.is_enum(kind):
            return "Op" + token if kind == "Op" else token
        if kind == "LiteralExtInstInteger" and earlier[0] == self.glsl:
            return grammar.number_of("GLSL", token)
        # A literal whose width does not depend on a type is read as a u32.
        word = Statement("OpTypeInt", 0, 0, (32, 0))
        scalar = self.literal_types.of(op, type_ or earlier[0]) if kind in TYPED_LITERALS else word
        try:
            return _parse_number(token, scalar)
        except InvalidModule:
            raise
        except (ValueError, OverflowError):
            raise InvalidModule(f"expected a number, and found {token}") from None
