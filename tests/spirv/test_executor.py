"""Programs on the interpreter: outputs start undefined, and must be written."""

import numpy as np
import pytest

from tests.spirv.assembly import module
from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_backends.spirv import UndefinedBehavior
from tosa_backends.spirv.executor import Interpreter

COPY = module("%x = OpLoad %u32 %a_i\nOpStore %b_i %x")
WORDS = np.arange(4, dtype=np.uint32)


def step(shader, source, target):
    return Dispatch(shader, {0: source, 1: target}, (1, 1, 1))


def run(*dispatches, out=16, passes=()):
    buffers = {"in": Buffer(16, WORDS), "scratch": Buffer(32), "out": Buffer(out)}
    return Interpreter(passes=passes).run(Program(buffers, dispatches, ("out",)))["out"].tolist()


def test_dispatches_see_earlier_ones_through_ranges():
    first = step(COPY, Binding("in"), Binding("scratch", 8, 16))
    result = run(first, step(COPY, Binding("scratch", 8), Binding("out")))
    assert bytes(result) == WORDS.tobytes()
    with pytest.raises(UndefinedBehavior, match=r"bytes 12 to 15 of binding 0 were never written"):
        run(first, step(COPY, Binding("scratch", 12), Binding("out")))


def test_contents_are_never_changed():
    zeros = np.zeros(4, np.uint32)
    buffers = {"in": Buffer(16, WORDS), "out": Buffer(16, zeros)}
    program = Program(buffers, (step(COPY, Binding("in"), Binding("out")),), ("in", "out"))
    results = Interpreter().run(program)
    assert results["out"].tobytes() == WORDS.tobytes()
    assert not zeros.any()
    assert not np.shares_memory(results["in"], WORDS)


def test_range_is_the_bound():
    with pytest.raises(UndefinedBehavior, match=r"out of bounds.*which has 12 bytes"):
        run(step(COPY, Binding("in", 0, 12), Binding("out")))


def test_unwritten_bytes_are_named():
    with pytest.raises(UndefinedBehavior, match=r"output 'out' .*bytes 0 to 3, 20 to 23$"):
        run(step(COPY, Binding("in"), Binding("out", 4)), out=24)


BYTE_STORES = """%word = OpAccessChain %word_pointer %b %zero %zero
%byte = OpExtInst %u32 %glsl UMin %i %last
%shift = OpIMul %u32 %byte %eight
%mask = OpShiftLeftLogical %u32 %ones %shift
%keep = OpNot %u32 %mask
%value = OpShiftLeftLogical %u32 %byte %shift
%cleared = OpAtomicAnd %u32 %word %one %zero %keep
%set = OpAtomicOr %u32 %word %one %zero %value"""


def byte_stores(last):
    constants = {"eight": 8, "ones": 255, "last": last}
    declarations = "\n".join(f"%{name} = OpConstant %u32 {n}" for name, n in constants.items())
    return step(module(BYTE_STORES, declarations), Binding("in"), Binding("out"))


def test_atomics_define_a_word_byte_by_byte():
    assert run(byte_stores(3), out=4) == [0, 1, 2, 3]
    with pytest.raises(UndefinedBehavior, match=r"never written: bytes 3$"):
        run(byte_stores(2), out=4)


def test_last_word_is_padded_only_for_emulated_narrow_types():
    assert run(byte_stores(2), out=3, passes=["emulate-narrow-types"]) == [0, 1, 2]
    with pytest.raises(UndefinedBehavior, match="out of bounds"):
        run(byte_stores(2), out=3)
