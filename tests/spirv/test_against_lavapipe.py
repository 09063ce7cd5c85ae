"""The interpreter and a real driver give the same buffers."""

from functools import cache

import numpy as np
import pytest

from tests.spirv.glsl import GROUPS, arrays, compile_glsl, optimize, shaders
from tests.spirv.random_glsl import random_shader
from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_backends.spirv import assemble, disassemble, interpret
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.writer import write
from tosa_backends.vulkan import Vulkan

SHADERS = shaders("arithmetic", "composites", "control", "cooperation")
SHADERS |= {f"random_control_flow_{seed}": random_shader(seed) for seed in range(1, 5)}
PUSHED = np.array([3, -4, 5, 6], np.int32).tobytes()


def inputs():
    return arrays() | {3: np.arange(64, dtype=np.int32) * 7919}


def on_driver(binary):
    buffers = {str(key): Buffer(array.nbytes, array) for key, array in inputs().items()}
    bindings = {int(name): Binding(name) for name in buffers}
    dispatch = Dispatch(binary, bindings, GROUPS, push_constants=PUSHED)
    return Vulkan().run(Program(buffers, (dispatch,), tuple(buffers)))


@cache
def subgroup_size():
    binary = compile_glsl("void main() { put(gl_SubgroupSize); }")
    return int(on_driver(binary)["2"].view(np.uint32)[0])


def interpreted(binary):
    buffers = inputs()
    interpret(binary, buffers, GROUPS, push_constants=PUSHED, subgroup_size=subgroup_size())
    return buffers


@pytest.mark.parametrize("optimized", [False, True], ids=["plain", "optimized"])
@pytest.mark.parametrize("name", SHADERS)
def test_same_buffers(name, optimized):
    binary = compile_glsl(SHADERS[name])
    binary = optimize(binary) if optimized else binary
    ours, theirs = interpreted(binary), on_driver(binary)
    assert any((ours[key] != array).any() for key, array in inputs().items())
    for key, array in ours.items():
        if key == 2 and name.startswith("approximate"):
            floats = theirs["2"].view(np.float32)
            np.testing.assert_allclose(array.view(np.float32), floats, rtol=1e-3, atol=5e-4)
        else:
            np.testing.assert_array_equal(array, theirs[str(key)].view(array.dtype))


@pytest.mark.parametrize("name", list(SHADERS)[::3])
def test_forms_round_trip(name):
    binary = compile_glsl(SHADERS[name])
    assert assemble(disassemble(binary, raw_ids=True)) == binary
    rewritten = write(read(assemble(disassemble(binary))))
    np.testing.assert_array_equal(interpreted(rewritten)[2], interpreted(binary)[2])


@pytest.mark.parametrize("flags", [("vulkan1.0",), ("vulkan1.3",), ("vulkan1.2", "-gVS")], ids=str)
@pytest.mark.parametrize("name", ["buffer_structs", "specialization_defaults", "switch_in_loop"])
def test_other_versions_and_debug_information(name, flags):
    binary = compile_glsl(SHADERS[name], "--target-env", *flags)
    expected = interpreted(compile_glsl(SHADERS[name]))[2]
    np.testing.assert_array_equal(interpreted(binary)[2], expected)
