"""A 64-bit index that is out of bounds is still so after a pass has made it a 32-bit one."""

import numpy as np
import pytest

from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_backends.spirv.builder import Builder
from tosa_backends.spirv.errors import UndefinedBehavior
from tosa_backends.spirv.executor import Interpreter
from tosa_backends.spirv.module import EntryPoint
from tosa_backends.spirv.passes import run_passes
from tosa_backends.spirv.types import I64, U32, VOID, Array, Int, Member, Struct, constant
from tosa_backends.spirv.writer import write


def element_at(index, width, name):
    """Run `out[0] = table[indices[0]]` after one pass."""
    code, zero = Builder(), constant(U32, 0)
    main = code.begin_function("main", VOID)

    def buffer(binding, type_):
        block = Struct((Member(Array(type_, None, type_.width // 8), 0),), "Block")
        return code.variable("StorageBuffer", block, DescriptorSet=0, Binding=binding)

    indices, table, out = buffer(0, I64), buffer(1, Int(width)), buffer(2, U32)
    value = code.load(code.access(table, zero, code.load(code.access(indices, zero, zero))))
    wide = value if width == 32 else code.value("OpUConvert", U32, value)
    code.emit("OpStore", code.access(out, zero, zero), wide)
    code.emit("OpReturn")
    code.module.entry_points.append(EntryPoint("main", main, (1, 1, 1)))
    arrays = {
        "indices": np.array([index], "i8"),
        "table": np.array([5, 6, 7, 8], f"u{width // 8}"),
        "out": np.zeros(1, "u4"),
    }
    buffers = {key: Buffer(array.nbytes, array.view("u1")) for key, array in arrays.items()}
    bindings = dict(enumerate(map(Binding, arrays)))
    dispatch = Dispatch(run_passes(write(code.module), [name]), bindings, (1, 1, 1))
    return Interpreter().run(Program(buffers, (dispatch,), ("out",)))["out"].view("u4")[0]


@pytest.mark.parametrize(
    ("width", "name"), [(32, "emulate-wide-integers"), (8, "emulate-narrow-types")]
)
def test_the_high_word_of_an_index_counts(width, name):
    assert element_at(2, width, name) == 7
    for index in (2**32 + 2, 2 - 2**32):
        with pytest.raises(UndefinedBehavior, match=r"bounds|outside"):
            element_at(index, width, name)
