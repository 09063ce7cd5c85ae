"""Reads IREE's host code: the functions of its `hal` phase, as printed in the generic form."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tosa_harness import Unsupported
from tosa_harness.formats.flatbuffer.packing import pack
from tosa_harness.formats.mlir.spelling import DTYPES
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned

_FUNCTION = re.compile(r'^  "util\.(func|initializer)"(.*)\n((?:    .*\n|  \^.*\n)*)', re.MULTILINE)
_GLOBAL = re.compile(r'^  "util\.global"\(\) <\{(.*)\}>', re.MULTILINE)
_COMPOSITE = re.compile(r"^(#\w+) = #util\.composite<.*\n((?:  .*\n)*)", re.MULTILINE)
_OPERATION = re.compile(
    r'\s*(?:(%\w+)(?::(\d+))? = )?"([\w.]+)"\(([^)]*)\)(?:\[([^]]*)\])?(.*) : \((.*)\) -> (.*)'
)
_DENSE = re.compile(r"dense<(.*)> : \w+<((?:\d+x)*)(\w+)>")


@dataclass(frozen=True)
class Operation:
    name: str
    results: list[str]
    operands: list[str]
    successors: list[str]
    attributes: str
    operand_types: list[str]
    result_type: str

    def attribute(self, name: str) -> str:
        return attribute(self.attributes, name)

    def segments(self) -> list[int]:
        """Return how many operands each of its operand groups has."""
        listed = self.attributes.partition("operandSegmentSizes = array<i32:")[2].partition(">")[0]
        return [int(size) for size in listed.split(",")]


@dataclass(frozen=True)
class Block:
    arguments: list[str]
    operations: list[Operation] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Function:
    text: str

    @cached_property
    def blocks(self) -> dict[str, Block]:
        """By label. The entry is `^bb0`."""
        block = Block([])
        blocks = {"^bb0": block}
        for line in self.text.splitlines():
            if label := re.match(r"\s*(\^\w+)", line):
                block = blocks[label[1]] = Block(re.findall(r"%\w+", line))
            else:
                block.operations.append(_operation(line))
        return blocks


class HostCode:
    """A module. A function is parsed when it is first called."""

    def __init__(self, text: str) -> None:
        self.functions: dict[str, Function] = {}
        self.initializers: dict[str, list[Function]] = {}
        """By the global that they set."""
        for kind, header, body in _FUNCTION.findall(text):
            function = Function(body)
            if kind == "func":
                self.functions[attribute(header, "sym_name")] = function
                continue
            for name in set(re.findall(r'"util\.global\.store".*global = @([\w$.]+)', body)):
                self.initializers.setdefault(name, []).append(function)
        self.globals = {attribute(found, "sym_name"): found for found in _GLOBAL.findall(text)}
        self._composites = dict(_COMPOSITE.findall(text))

    def constant(self, operation: Operation) -> Tensor:
        """Return the bytes of a `util.buffer.constant`."""
        value = operation.attributes.partition("value = ")[2].removesuffix("}>")
        parts = self._composites.get(value, value).splitlines()
        return np.frombuffer(b"".join(map(_dense, parts)), np.uint8)


def attribute(attributes: str, name: str) -> str:
    """Return a number, a string or a symbol, without its type, quotes or `@`."""
    found = re.search(rf'\b{name} = [@"]?([^\s,"}}]*)', attributes)
    return found[1] if found else ""


def bits_of(literal: str, type_: str) -> int:
    """Return the bit pattern of a scalar, which is how the host code's values are held."""
    if literal in ("true", "false"):
        return int(literal == "true")
    if "." in literal:
        return int(unsigned(round_to(DTYPES[type_], np.asarray(float(literal)))))
    return int(literal, 0) % (1 << width(type_))


def width(type_: str) -> int:
    return int(found[0]) if (found := re.search(r"\d+", type_)) else 64


def _operation(line: str) -> Operation:
    found = _OPERATION.fullmatch(line)
    if not found:
        raise Unsupported(f"IREE's host code cannot be read at: {line.strip()[:200]}")
    result, count, name, operands, successors, attributes, taken, given = found.groups("")
    results = [f"{result}#{n}" for n in range(int(count))] if count else _listed(result)
    return Operation(
        name, results, _listed(operands), _listed(successors), attributes, _listed(taken), given
    )


def _listed(text: str) -> list[str]:
    return text.split(", ") if text else []


def _dense(text: str) -> bytes:
    found = _DENSE.search(text)
    if not found:
        raise Unsupported(f"IREE's host code holds a constant of unknown form: {text[:200]}")
    literal, sizes, type_ = found.groups()
    count = int(np.prod([int(size) for size in sizes.split("x")[:-1]]))
    if literal.startswith('"0x'):
        data = bytes.fromhex(literal[3:-1])
    else:
        data = bits_of(literal, type_).to_bytes(-(-width(type_) // 8), "little") * count
    return pack(np.frombuffer(data, np.int8), DType.I4) if type_ == "i4" else data
