"""Runs a shader on one input buffer (binding 0) and one output buffer (binding 1)."""

import numpy as np

from tosa_backends.program import Binding, Buffer, Dispatch, Program

from ..spirv.glsl import tool

PREAMBLE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer In { int a[]; };
layout(binding = 1) buffer Out { int o[]; };
#define I gl_GlobalInvocationID.x
#define L gl_LocalInvocationIndex
"""
WORDS = 256


def compile_glsl(source, optimise=False):
    binary = tool("glslang", "--target-env", "vulkan1.2", data=(PREAMBLE + source).encode())
    return tool("spirv-opt", "-O", "--scalar-block-layout", data=binary) if optimise else binary


def program_of(shader):
    values = np.random.default_rng(2).integers(-(2**31), 2**31, WORDS, np.int32)
    buffers = {"in": Buffer(WORDS * 4, values), "out": Buffer(WORDS * 4, np.zeros(WORDS, "i4"))}
    bindings = {0: Binding("in"), 1: Binding("out")}
    dispatch = Dispatch(shader, bindings, (2, 1, 1), push_constants=bytes(range(1, 33)))
    return Program(buffers, (dispatch,), ("out",))
