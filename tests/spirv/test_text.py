"""The text form agrees with spirv-as and spirv-dis."""

import pytest

from tests.spirv.assembly import text
from tests.spirv.glsl import compile_glsl, shaders, tool
from tosa_backends.spirv import InvalidModule, assemble, disassemble

LITERALS = r"""%1 = OpString "a \"quoted\" \\ path; é
on two lines"
%2 = OpTypeInt 16 1
%3 = OpTypeInt 64 1
%4 = OpTypeFloat 16
%5 = OpTypeFloat 32
%6 = OpTypeFloat 64
%7 = OpConstant %2 -2
%8 = OpConstant %2 0x8000
%9 = OpConstant %3 -9223372036854775808
%10 = OpConstant %4 0x1p+16
%11 = OpConstant %4 -0x1.554p-2
%12 = OpConstant %5 -0x1.8p+128
%13 = OpConstant %5 0x1.000002p+128
%14 = OpConstant %5 0x1p-149
%15 = OpConstant %5 -0
%16 = OpConstant %6 0.1
%17 = OpSpecConstantOp %2 IAdd %7 %8
%18 = OpLoad %2 %7 Volatile|Aligned 2
OpSwitch %9 %18 -1 %18 4294967296 %18
"""
HEADER_BYTES = 20


def reference_assembly(source):
    return tool("spirv-as", "--preserve-numeric-ids", data=source.encode())[HEADER_BYTES:]


def test_literals():
    binary = assemble(LITERALS)
    assert binary[HEADER_BYTES:] == reference_assembly(LITERALS)
    assert assemble(disassemble(binary, raw_ids=True)) == binary


@pytest.mark.parametrize("name", ["buffer_matrices", "narrow_buffers", "specialization_defaults"])
def test_each_reads_the_others_text(name):
    binary = compile_glsl(shaders("composites")[name])
    assert reference_assembly(disassemble(binary, raw_ids=True)) == binary[HEADER_BYTES:]
    theirs = tool("spirv-dis", "--raw-id", data=binary).decode()
    assert assemble(theirs)[HEADER_BYTES:] == binary[HEADER_BYTES:]


def test_byte_order_mark_and_crlf():
    assert assemble("\ufeff" + text().replace("\n", "\r\n")) == assemble(text())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%x = OpIAd %u32 %i %i", "OpIAd is no known instruction"),
        ("%x = OpIAdd %u32 %i", "lacks an operand"),
        ("%x = OpIAdd %u32 %i %i %i", "too many operands"),
        ("%x = OpIAdd %u32 %i 1", "expected an id"),
        ("%x = OpIAdd %u32 %i %typo", "%typo is used and never defined"),
        ("%i = OpIAdd %u32 %one %one", "%i is defined twice"),
        ("OpIAdd %u32 %i %i", "needs a result id"),
        ("%x = OpConstant %u16 65536", "65536 does not fit in 16 unsigned bits"),
        ("%x = OpConstant %f32 lots", "expected a number"),
        ("%x = OpExtInst %f32 %glsl Erf %half", "Erf is no known GLSL"),
        ("OpLoopMerge %i %i Sometimes", "Sometimes is no known LoopControl"),
        ('OpName %i "open', "no closing quote"),
    ],
)
def test_errors_give_the_line(line, cause):
    number = text(line).splitlines().index(line) + 1
    with pytest.raises(InvalidModule, match=f"line {number}: .*{cause}"):
        assemble(text(line))
