"""Small modules in SPIR-V assembly."""

import numpy as np

from tosa_backends.spirv import assemble, interpret

TEMPLATE = """OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability VariablePointers
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %word_pointer ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %a DescriptorSet 0
OpDecorate %a Binding 0
OpDecorate %b DescriptorSet 0
OpDecorate %b Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%u16 = OpTypeInt 16 0
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%pair = OpTypeVector %u32 2
%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %words
%block_pointer = OpTypePointer StorageBuffer %block
%word_pointer = OpTypePointer StorageBuffer %u32
%input_pointer = OpTypePointer Input %u32
%signature = OpTypeFunction %void
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%two = OpConstant %u32 2
%short = OpConstant %u16 1
%half = OpConstant %f32 0.5
%a = OpVariable %block_pointer StorageBuffer
%b = OpVariable %block_pointer StorageBuffer
%index = OpVariable %input_pointer Input
{declarations}
%main = OpFunction %void None %signature
%start = OpLabel
%i = OpLoad %u32 %index
%a_i = OpAccessChain %word_pointer %a %zero %i
%b_i = OpAccessChain %word_pointer %b %zero %i
%low = OpULessThan %bool %i %two
{body}
OpReturn
OpFunctionEnd
{functions}
"""


def text(body="", declarations="", functions=""):
    return TEMPLATE.format(body=body, declarations=declarations, functions=functions)


def module(*parts, **named):
    return assemble(text(*parts, **named))


def run(*parts, **named):
    """Run four invocations on 10..13 and 20..23, and return both buffers."""
    a, b = np.arange(10, 14, dtype=np.uint32), np.arange(20, 24, dtype=np.uint32)
    interpret(module(*parts, **named), {0: a, 1: b})
    return a.tolist(), b.tolist()
