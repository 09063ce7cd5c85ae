"""Builds one module that applies many instructions, each to its own columns of bit patterns."""

import subprocess
from dataclasses import dataclass

import numpy as np

from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_backends.spirv.builder import Builder
from tosa_backends.spirv.module import EntryPoint
from tosa_backends.spirv.types import (
    BOOL,
    U32,
    VOID,
    Array,
    Member,
    Struct,
    Type,
    Vector,
    constant,
    struct_of,
)
from tosa_backends.spirv.writer import write
from tosa_backends.toolchain import program

GROUP = 64
MULTIPLE = GROUP * 4
"""Columns are padded to this, so that no invocation and no vector lacks data."""


@dataclass(frozen=True)
class Column:
    """An instruction and rows of operands. `member` picks one result of two."""

    op: str
    operands: tuple[Type, ...]
    result: Type
    rows: list[tuple[int, ...]]
    member: int | None = None


def validate(binary, *flags):
    command = [program("spirv-val"), "--target-env", "vulkan1.2", *flags, "-"]
    done = subprocess.run(command, input=binary, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


class Batch:
    """Every column lies in one buffer, which the module sees through a variable for each type."""

    def __init__(self, columns, lanes=1):
        self.columns, self.lanes = columns, lanes
        self.length = -(-max(len(column.rows) for column in columns) // MULTIPLE) * MULTIPLE
        self.code, self.views, self.inputs, self.outputs = Builder(), {}, [], []
        main = self.code.begin_function("main", VOID)
        invocation = self.code.variable("Input", Vector(U32, 3), BuiltIn="GlobalInvocationId")
        self.index = self.code.extract(self.code.load(invocation), 0)
        for column in columns:
            self._apply(column)
        self.code.emit("OpReturn")
        self.code.module.entry_points.append(EntryPoint("main", main, (GROUP, 1, 1)))
        self.binary = write(self.code.module)

    def program(self, binary=None):
        contents = np.concatenate(self.inputs)
        size = len(self.outputs) * self.length * 8
        buffers = {"in": Buffer(contents.size, contents), "out": Buffer(size, np.zeros(size, "u1"))}
        groups = (self.length // self.lanes // GROUP, 1, 1)
        dispatch = Dispatch(binary or self.binary, {0: Binding("in"), 1: Binding("out")}, groups)
        return Program(buffers, (dispatch,), ("out",))

    def run(self, executor, binary=None):
        """Return each column's results as bit patterns."""
        slots = executor.run(self.program(binary))["out"].reshape(len(self.outputs), -1)
        return [
            slot.view(f"<u{type_.width // 8}")[: len(column.rows)].tolist()
            for slot, type_, column in zip(slots, self.outputs, self.columns, strict=True)
        ]

    def _shaped(self, scalar):
        return scalar if self.lanes == 1 else Vector(scalar, self.lanes)

    def _element(self, binding, slot, scalar):
        stride = scalar.width // 8 * self.lanes
        if (binding, scalar) not in self.views:
            block = Struct((Member(Array(self._shaped(scalar), None, stride), 0),), "Block")
            self.views[binding, scalar] = self.code.variable(
                "StorageBuffer", block, DescriptorSet=0, Binding=binding
            )
        start = constant(U32, slot * self.length * 8 // stride)
        index = self.code.value("OpIAdd", U32, self.index, start)
        return self.code.access(self.views[binding, scalar], constant(U32, 0), index)

    def _apply(self, column):
        code, operands = self.code, []
        for type_, bits in zip(column.operands, zip(*column.rows, strict=True), strict=True):
            operands.append(code.load(self._element(0, len(self.inputs), type_)))
            values = np.resize(np.array(bits, f"<u{type_.width // 8}"), self.length)
            self.inputs.append(np.resize(values.view("u1"), self.length * 8))
        stored, shaped = column.result, self._shaped(column.result)
        if column.member is None:
            value = code.value(column.op, shaped, *operands)
        else:
            both = code.value(column.op, struct_of(shaped, shaped), *operands)
            value = code.extract(both, column.member)
        if stored == BOOL:
            stored, shaped = U32, self._shaped(U32)
            value = code.value("OpSelect", shaped, value, constant(shaped, 1), constant(shaped, 0))
        code.emit("OpStore", self._element(1, len(self.outputs), stored), value)
        self.outputs.append(stored)
