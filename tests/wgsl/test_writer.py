"""Other compilers' SPIR-V gives the same buffers as WGSL as it does on Vulkan."""

import numpy as np
import pytest

from tosa_backends.spirv import assemble
from tosa_backends.spirv.passes import PASSES, run_passes
from tosa_backends.vulkan import Vulkan
from tosa_backends.wgsl import translate
from tosa_backends.wgsl.executor import WebGpu
from tosa_harness import Unsupported

from ..passes.elementwise import validate
from .shaders import compile_glsl, program_of
from .tint import check_with_tint

SHADERS = {
    "loops": """
        int steps(int x) {
            for (int n = 0; n < 40; n++) {
                if (x == 1) return n;
                x = (x & 1) == 0 ? x / 2 : 3 * x + 1;
            }
            return -1;
        }
        void main() {
            int x = a[I] & 31, y = 1, n = 0;
            do { int t = x; x = y; y = t; if ((++n & 3) == 1) continue; o[I + 32] += x; }
            while (n < (a[I + 32] & 15) && y != 7);
            o[I] = steps(x + 1) * 100 + y;
        }""",
    "switches": """
        void main() {
            int sum = 0;
            for (int n = 0; n < 8; n++) {
                switch (a[I + n] >> 29) {
                    case -4: sum += 1;
                    case -1: sum *= 3; break;
                    case 0: if (sum > 4) break; sum += 7; continue;
                    case 3: o[I] = -sum; return;
                    default: switch (sum - 1) { case -1: sum = 50; break; case 2: sum++; }
                }
                sum += n;
            }
            o[I] = sum;
        }""",
    "aggregates": """
        struct Item { i16vec3 small; int64_t big[2]; bool flag; };
        const int8_t TABLE[4] = int8_t[](int8_t(-1), int8_t(2), int8_t(-128), int8_t(127));
        int64_t total = -5000000000l;
        void bump(inout Item item, int by) { item.big[by & 1] += by; item.small[by & 1]++; }
        void main() {
            Item item = Item(i16vec3(a[I], a[I + 1], 3), int64_t[](total, a[I]), a[I] < 0);
            Item copy = item;
            bump(item, a[I + 2]);
            total *= (item.flag ? item : copy).big[1] + item.big[0];
            o[I] = int(total >> 20) + item.small.zxy[uint8_t(L) % 3] + TABLE[int16_t(a[I] & 3)];
        }""",
    "vectors": """
        void main() {
            i64vec3 wide = i64vec3(a[I], a[I + 1], a[I + 2]) * 77777777777l;
            u8vec4 bytes = unpack8(uint(a[I])).wzxx + uint8_t(200);
            wide[L % 3] = pack64(i16vec4(bytes) - int16_t(100));
            i64vec4 more = mix(i64vec4(wide.zy, wide.xx), i64vec4(9), lessThan(bytes, u8vec4(90)));
            o[I] = unpack32(more[L & 3]).y ^ int(pack32(bytes));
            o[I + 32] = int(any(greaterThan(wide, wide.yzx)));
        }""",
    "layouts": """
        struct Mixed { int8_t b; int16_t h[3]; int64_t q; u8vec3 v; };
        layout(binding = 0, scalar) buffer MixedIn { int16_t pad; Mixed mixed[]; };
        layout(binding = 1, scalar) buffer MixedOut { Mixed results[]; };
        layout(push_constant) uniform Push { int8_t bias; uint16_t scale; int64_t offset; };
        void main() {
            Mixed m = mixed[I];
            m.b += bias; m.h[L % 3] *= int16_t(scale); m.q -= offset;
            m.v.y = uint8_t(mixed.length());
            results[I] = m;
        }""",
    "matrices": """
        layout(binding = 1) buffer Matrices { layout(row_major) mat2x3 rows[4]; mat3 columns[4]; };
        void main() {
            if (I > 3) return;
            vec3 v = vec3(a[I] >> 28, a[I + 1] >> 28, a[I + 2] >> 28);
            mat3 m = outerProduct(v, v.zxy) + mat3(2.0);
            rows[I] = m * mat2x3(v + 20, cross(v, vec3(1, 2, 3)) + 100);
            columns[I] = transpose(m) * inverse(mat3(2, 0, 0, v.x, 4, 0, v.y, v.z, 1)) + 1000.0;
            columns[I][1].y = dot(v, v) + determinant(m) + float((f16mat2(m) * f16vec2(1, 0)).y);
        }""",
    "workgroup": """
        shared int16_t tile[16];
        shared struct { uint count; int low; } stats;
        void main() {
            if (L == 0) { stats.count = 0; stats.low = 0; }
            tile[L] = int16_t(a[I]);
            barrier();
            atomicAdd(stats.count, L); atomicMin(stats.low, a[I]);
            for (uint step = 8 >> gl_WorkGroupID.x; step > 0; step >>= 1) {
                if (L < step) tile[L] += tile[L + step];
                memoryBarrierShared(); barrier();
            }
            o[I] = tile[0] + int(stats.count) + stats.low;
        }""",
    "atomics": """
        layout(binding = 1) buffer Unsigned { uint u[]; };
        void main() {
            atomicMax(o[0], a[I]); atomicMin(o[1], a[I]); atomicMax(u[2], uint(a[I]));
            atomicXor(o[3], a[I]); atomicOr(u[4], 1u << I);
            o[I + 64] = atomicCompSwap(o[I + 32], int(I & 1), a[I]) + atomicExchange(o[I + 96], 5);
        }""",
    "bits": """
        void main() {
            int x = a[I], at = x & 15, exponent; uint carry; float whole;
            o[I] = bitfieldInsert(x, ~x, at, 9) + bitfieldExtract(x, at, 7);
            o[I + 192] = findMSB(x) + abs(x) % 9;
            o[I + 32] = int(uaddCarry(uint(x), uint(a[I + 1]), carry) + carry);
            imulExtended(x, a[I + 1], o[I + 64], o[I + 96]);
            float f = frexp(float(x), exponent) + modf(ldexp(float(x), -20), whole);
            o[I + 128] = floatBitsToInt(f + whole) + exponent;
            o[I + 160] = int(packHalf2x16(unpackHalf2x16(uint(x) & 0xb3ffb3ffu | 0x4000400u).yx));
        }""",
    "geometry_of_scalars": """
        void main() {
            float x = float(a[I] >> 28 | 1), n = normalize(float(a[I + 1] | 1));
            o[I] = int(round(reflect(x, n) + 16.0 * faceforward(x, n, x) + refract(n, -n, 0.5)));
        }""",
    "fences_that_barriers_cover": """
        shared int tile[16];
        void main() {
            if (L == 3) { tile[0] = a[I]; memoryBarrierShared(); }
            barrier(); memoryBarrierShared();
            o[I] = tile[0];
        }""",
    "constants": """
        void main() {
            float infinity = 1.0 / 0.0, tiny = -0.0, large = 3.4028234e38;
            int zero = 0, far = 40, table[2] = int[](1, 2);
            if (a[I] == 12345) o[I] = a[I] / zero + (a[I] << far) + table[far] + clamp(a[I], 9, 1);
            o[I + 32] = floatBitsToInt(a[I] > 0 ? infinity : L < 8 ? tiny : large * large);
            o[I + 64] = (2147483647 + far) ^ int(4000000000u) / (a[I] | 1);
        }""",
}


def assert_same_as_vulkan(binary):
    check_with_tint(translate(binary, PASSES))
    program = program_of(binary)
    expected = Vulkan().run(program)["out"].view("i4")
    assert expected.any()
    np.testing.assert_array_equal(WebGpu().run(program)["out"].view("i4"), expected)


@pytest.mark.parametrize("optimise", [False, True], ids=["plain", "optimised"])
@pytest.mark.parametrize("name", SHADERS)
def test_glsl(name, optimise):
    binary = compile_glsl(SHADERS[name], optimise)
    validate(run_passes(binary, PASSES), "--scalar-block-layout")
    assert_same_as_vulkan(binary)


ASSEMBLY = """
OpCapability Shader
OpCapability Int8
OpCapability Int64
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 16 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block Block
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%i8 = OpTypeInt 8 1
%u64 = OpTypeInt 64 0
%f32 = OpTypeFloat 32
%uvec3 = OpTypeVector %u32 3
%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %words
%id_pointer = OpTypePointer Input %uvec3
%block_pointer = OpTypePointer StorageBuffer %block
%word_pointer = OpTypePointer StorageBuffer %u32
%signature = OpTypeFunction %void
%id = OpVariable %id_pointer Input
%out = OpVariable %block_pointer StorageBuffer
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%thirty = OpConstant %u32 30
%highest = OpConstant %u32 4294967295
%huge = OpConstant %f32 3e38
%main = OpFunction %void None %signature
%entry = OpLabel
%ids = OpLoad %uvec3 %id
%i = OpCompositeExtract %u32 %ids 0
{}
%target = OpAccessChain %word_pointer %out %zero %i
OpStore %target %result
OpReturn
OpFunctionEnd
"""
BODIES = {
    "phis_that_swap_in_a_loop_of_one_block": """
        OpBranch %loop
        %loop = OpLabel
        %result = OpPhi %u32 %one %entry %other %loop
        %other = OpPhi %u32 %thirty %entry %result %loop
        %n = OpPhi %u32 %zero %entry %next %loop
        %next = OpIAdd %u32 %n %one
        %again = OpULessThan %bool %n %i
        OpLoopMerge %after %loop None
        OpBranchConditional %again %loop %after
        %after = OpLabel""",
    "wide_switch_that_breaks_out_of_a_loop": """
        OpBranch %loop
        %loop = OpLabel
        %n = OpPhi %u32 %i %entry %next %latch
        OpLoopMerge %after %latch None
        OpBranch %body
        %body = OpLabel
        %wide = OpUConvert %u64 %n
        %selector = OpShiftLeftLogical %u64 %wide %thirty
        %result = OpIMul %u32 %n %thirty
        OpSelectionMerge %merge None
        OpSwitch %selector %merge 5368709120 %leave 42949672960 %leave
        %leave = OpLabel
        OpBranch %after
        %merge = OpLabel
        OpBranch %latch
        %latch = OpLabel
        %next = OpIAdd %u32 %n %one
        OpBranch %loop
        %after = OpLabel""",
    "narrow_switch_that_ignores_the_bits_above": """
        %product = OpIMul %u32 %i %thirty
        %selector = OpSConvert %i8 %product
        OpSelectionMerge %merge None
        OpSwitch %selector %merge -106 %first 14 %second
        %first = OpLabel
        OpBranch %merge
        %second = OpLabel
        OpBranch %merge
        %merge = OpLabel
        %result = OpPhi %u32 %zero %entry %one %first %thirty %second""",
    "constants_that_overflow": """
        %wrapped = OpIMul %u32 %highest %highest
        %negated = OpSNegate %u32 %thirty
        %shifted = OpShiftLeftLogical %u32 %highest %thirty
        %infinity = OpFMul %f32 %huge %huge
        %bits = OpBitcast %u32 %infinity
        %less = OpSLessThan %bool %highest %i
        %first = OpIAdd %u32 %wrapped %negated
        %second = OpIAdd %u32 %shifted %bits
        %sum = OpIAdd %u32 %first %second
        %result = OpSelect %u32 %less %sum %zero""",
    "quantize": """
        %scaled = OpShiftLeftLogical %u32 %i %i
        %float = OpConvertUToF %f32 %scaled
        %rounded = OpQuantizeToF16 %f32 %float
        %result = OpBitcast %u32 %rounded""",
}


@pytest.mark.parametrize("name", BODIES)
def test_assembly(name):
    binary = assemble(ASSEMBLY.format(BODIES[name]))
    validate(binary)
    assert_same_as_vulkan(binary)


def test_integer_dot_product_is_refused_by_name():
    body = """%byte = OpSDot %i8 %i %i PackedVectorFormat4x8Bit
        %result = OpSConvert %u32 %byte"""
    with pytest.raises(Unsupported, match="OpSDot"):
        translate(assemble(ASSEMBLY.format(body)), PASSES)


def test_tint_refuses_what_wgpu_takes():
    with pytest.raises(Exception, match="parenthes"):
        check_with_tint("fn f(a: u32) -> u32 { return a & a | a; }")


WIDE, NARROW, EXTENDED = PASSES
PRODUCT = "void main() { o[I] = int(int64_t(a[I]) * int64_t(a[I + 1]) >> 9); }"
SIGNAL = """shared int turn;
void main() {{
    o[I + 1] = 1; {}
    turn = atomicAdd(o[0], 1); barrier(); o[I + 40] = turn;
}}"""


@pytest.mark.parametrize(
    ("source", "passes", "words"),
    [
        (PRODUCT, [], ["OpIMul", WIDE, "OpSMulExtended", EXTENDED]),
        (PRODUCT, [WIDE, NARROW], ["OpSMulExtended", EXTENDED]),
        (PRODUCT, [EXTENDED, WIDE], ["OpSMulExtended", EXTENDED]),
        ("void main() { o[I] = uint16_t(a[I]) >> 3; }", [WIDE], ["OpShiftRightLogical", NARROW]),
        ("void main() { o[I] = subgroupAdd(a[I]); }", PASSES, ["OpGroupNonUniformIAdd"]),
        (SIGNAL.format("groupMemoryBarrier();"), PASSES, ["does not wait", "OpMemoryBarrier"]),
        (SIGNAL.format("memoryBarrierBuffer(); barrier();"), PASSES, ["between workgroups"]),
        ("void main() { o[I] = int(gl_SubgroupSize); }", PASSES, ["SubgroupSize"]),
        ("void main() { o[I] = int(double(a[I]) / 3); }", PASSES, ["f64", "OpConvertSToF"]),
        (
            "layout(binding = 0) buffer B { int8_t b[]; }; void main() { o[I] = b.length(); }",
            PASSES,
            ["OpArrayLength"],
        ),
    ],
)
def test_refusal_names_the_instruction_and_only_the_missing_passes(source, passes, words):
    with pytest.raises(Unsupported) as refusal:
        translate(compile_glsl(source), passes)
    assert all(word in str(refusal.value) for word in words)
    assert not any(name in str(refusal.value) for name in PASSES if name not in words)
