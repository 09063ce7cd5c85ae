"""Ill-formed modules are refused with the cause, and whatever is not supported, by name."""

import pytest

from tests.spirv.assembly import run, text
from tosa_backends.spirv import InvalidModule, assemble, interpret
from tosa_harness import Unsupported

DIAMOND = """OpSelectionMerge %join None
OpBranchConditional %low %arm %join
%arm = OpLabel
%inner = OpIAdd %u32 %i %i
OpBranch %join
%join = OpLabel
"""
INVALID = {
    "%x = OpExtInst %u32 %glsl SClamp %i %half %two": "GLSL.SClamp.*operand 2 must be an integer",
    "%x = OpExtInst %u32 %glsl SClamp %i %two": "takes 3 operands",
    "%x = OpIAdd %u32 %i %short": "OpIAdd.*operand 2 has 16 bits, where 32 are needed",
    "%x = OpIAdd %pair %i %i": "has 1 components, where 2 are needed",
    "%x = OpFAdd %u32 %half %half": "the result must be a float",
    "%x = OpIAdd %u32 %i %u32": "an operand is not a value",
    "%x = OpIAddCarry %u32 %i %i": "must be a struct of two members",
    "%x = OpSelect %u32 %i %i %i": "the condition must be a boolean",
    "%x = OpBitcast %u16 %i": "as many bits",
    "%x = OpCompositeConstruct %pair %i": "do not make up the result",
    "%x = OpCompositeExtract %u32 %i 0": "lead to no part",
    "%x = OpAccessChain %word_pointer %a %one %i": "lead to no member",
    "%x = OpLoad %f32 %a_i": "OpLoad.*must be f32",
    "%x = OpIAdd %u32 %x %i": "is not computed on every path",
    "%x = OpFunctionCall %void %main": "is recursive",
    "%x = OpFunctionCall %void %main %i": "arguments or the result differ",
    "OpStore %a_i %half": "OpStore.*must be u32",
    "OpStore %index %one": "Input memory is read-only",
    "OpControlBarrier %i %two %zero": "not a constant",
    "OpReturnValue %i\n%next = OpLabel": "the function returns void",
    "OpBranch %again\n%again = OpLabel\nOpBranch %again\n%next = OpLabel": "heads no loop",
    "%next = OpLabel": "has no terminator",
    DIAMOND + "OpStore %a_i %inner": "is not computed on every path",
    DIAMOND + "%x = OpPhi %u32 %inner %arm": "no value for the edge",
    DIAMOND + "%x = OpPhi %u32 %inner %arm %half %start": "every value must be u32",
    DIAMOND.replace("%low", "%i"): "the condition must be a boolean",
}


@pytest.mark.parametrize(("body", "cause"), INVALID.items(), ids=INVALID.values())
def test_invalid(body, cause):
    with pytest.raises(InvalidModule, match=cause):
        run(body)


@pytest.mark.parametrize("target", ["OpDecorate %b", "OpMemberDecorate %block 0"])
def test_write_to_a_buffer_that_is_decorated_read_only(target):
    source = text("OpStore %b_i %i").replace("OpDecorate", f"{target} NonWritable\nOpDecorate", 1)
    with pytest.raises(InvalidModule, match="StorageBuffer memory is read-only"):
        interpret(assemble(source), {})


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("%void = ", "%s = OpTypeSampler\n%void = ", "OpTypeSampler"),
        ("OpReturn", "%x = OpDPdx %f32 %half\nOpReturn", "OpDPdx"),
        ("OpReturn", "%x = OpExtInst %f32 %glsl InterpolateAtCentroid %a\nOpReturn", "Centroid"),
        ("GLCompute", "Fragment", "Fragment"),
        ("Logical", "PhysicalStorageBuffer64", "PhysicalStorageBuffer64"),
        ("LocalInvocationIndex", "FragDepth", "FragDepth"),
        ("OpDecorate %index", "OpExecutionMode %main RoundingModeRTZ 32\nOpDecorate %index", "RTZ"),
    ],
)
def test_refused_by_name(old, new, name):
    with pytest.raises(Unsupported, match=name):
        interpret(assemble(text().replace(old, new)), {})
