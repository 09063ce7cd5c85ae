"""The arguments of `interpret`, and instructions that GLSL cannot reach."""

import numpy as np
import pytest

from tests.spirv.assembly import module, run, text
from tests.spirv.glsl import GROUPS, arrays, compile_glsl, shaders
from tosa_backends.spirv import UndefinedBehavior, assemble, interpret

COPY = "%x = OpLoad %u32 %a_i\nOpStore %b_i %x"


def test_specialization():
    buffers = arrays()
    binary = compile_glsl(shaders("composites")["specialization_defaults"])
    interpret(binary, buffers, GROUPS, specialization={0: 4})
    assert buffers[2][1] == 7
    interpret(binary, buffers, GROUPS, specialization={0: 4, 1: False})
    assert buffers[2][1] == 4


@pytest.mark.parametrize("size", [1, 4, 32, 128])
def test_subgroup_sizes_and_clusters(size):
    body = """void main() {
        put(subgroupAdd(1));
        if (gl_SubgroupSize > 1) put(subgroupClusteredAdd(ID, 2));
    }"""
    buffers = arrays()
    interpret(compile_glsl(body), buffers, GROUPS, subgroup_size=size)
    results = buffers[2].reshape(192, -1)
    assert (results[:, 0] == min(size, 32)).all()
    assert (results[:, 1] == (np.arange(192) // 2 * 4 + 1) * (size > 1)).all()


def test_zeroed_workgroup_memory_is_defined():
    body = "shared uint n = {};\nvoid main() { atomicAdd(n, 2u); barrier(); put(n); }"
    buffers = arrays()
    interpret(compile_glsl(body), buffers, GROUPS)
    assert (buffers[2][::48] == 64).all()


def test_large_dispatch_is_cut_without_changing_results_or_hiding_races():
    body = """layout(constant_id = 0) const uint WRAP = 1u << 30;
    shared uint tile[32];
    void main() {
        tile[LOCAL] = ID; barrier();
        uint x = tile[31u - LOCAL];
        if (x % 3u == 0u) x *= 5u;
        results[ID % WRAP] = x;
    }"""
    binary, out = compile_glsl(body), np.zeros(70 * 50 * 32, np.uint32)
    interpret(binary, {2: out}, (70, 50))
    mirrored = np.arange(out.size) ^ 31
    np.testing.assert_array_equal(out, np.where(mirrored % 3, mirrored, 5 * mirrored))
    with pytest.raises(UndefinedBehavior, match=r"data race on bytes 0 to 3 .*\(0, 0, 0\)"):
        interpret(binary, {2: out}, (70, 50), specialization={0: out.size - 1})


def test_long_fall_through():
    cases = " ".join(f"case {n}u: x++;" for n in range(80))
    buffers = arrays()
    interpret(
        compile_glsl(f"void main() {{ int x = 0; switch (ID) {{ {cases} }} put(x); }}"),
        buffers,
        GROUPS,
    )
    np.testing.assert_array_equal(buffers[2][::48], np.maximum(80 - np.arange(192), 0))


def test_overlapping_arrays_are_one_memory():
    data = np.arange(8, dtype=np.uint32)
    interpret(module(COPY), {0: data[:6], 1: data[4:]})
    assert data.tolist() == [0, 1, 2, 3] * 2
    interpret(module(COPY), {0: data, 1: data})
    with pytest.raises(UndefinedBehavior, match="data race"):
        interpret(module(COPY), {0: data, 1: data[1:]})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"buffers": {0: np.zeros(4, np.uint32)}}, "binding 1 .*nothing is bound"),
        ({"buffers": {0: np.zeros(8, np.uint32)[::2]}}, "C-contiguous"),
        ({"buffers": {0: [1, 2]}}, "numpy array"),
        ({"buffers": {0: np.zeros(4), 1: np.frombuffer(bytes(16))}}, "read-only"),
        ({"groups": (1, -1, 1)}, "workgroups must make"),
        ({"groups": (65535, 65535, 65535)}, "workgroups must make"),
        ({"subgroup_size": 3}, "power of two"),
        ({"entry_point": "other"}, "no compute entry point is named 'other'; it has 'main'"),
    ],
)
def test_bad_arguments(change, cause):
    arguments = {"buffers": {0: np.zeros(4), 1: np.zeros(4)}} | change
    with pytest.raises(ValueError, match=cause):
        interpret(module(COPY), **arguments)


def test_selected_pointers():
    body = "%p = OpSelect %word_pointer %low %a_i %b_i\nOpStore %p %i"
    assert run(body) == ([0, 1, 12, 13], [20, 21, 2, 3])


def test_pointer_arithmetic():
    body = """%first = OpAccessChain %word_pointer %a %zero %zero
    %p = OpPtrAccessChain %word_pointer %first %i
    %x = OpLoad %u32 %p
    %distance = OpPtrDiff %u32 %p %first
    %same = OpPtrEqual %bool %p %a_i
    %sum = OpIAdd %u32 %x %distance
    %y = OpSelect %u32 %same %sum %zero
    OpStore %b_i %y"""
    assert run(body)[1] == [10, 12, 14, 16]


@pytest.mark.parametrize(
    ("promise", "op", "operand", "safe", "wrapping"),
    [
        ("NoUnsignedWrap", "OpIAdd", 3, 2**32 - 4, 2**32 - 3),
        ("NoUnsignedWrap", "OpISub", 3, 3, 2),
        ("NoUnsignedWrap", "OpIMul", 2, 2**31 - 1, 2**31),
        ("NoUnsignedWrap", "OpShiftLeftLogical", 1, 2**31 - 1, 2**31),
        ("NoSignedWrap", "OpIAdd", 3, 2**31 - 4, 2**31 - 3),
        ("NoSignedWrap", "OpIAdd", -3, -(2**31) + 3, -(2**31) + 2),
        ("NoSignedWrap", "OpISub", 3, -(2**31) + 3, -(2**31) + 2),
        ("NoSignedWrap", "OpIMul", -2, 2**30, -(2**30)),
        ("NoSignedWrap", "OpShiftLeftLogical", 1, -(2**30), 2**30),
        ("NoSignedWrap", "OpSNegate", None, -(2**31) + 1, -(2**31)),
    ],
)
def test_promise_not_to_wrap(promise, op, operand, safe, wrapping):
    body = f"%x = OpLoad %u32 %a_i\n%y = {op} %u32 %x {'%k' * bool(operand)}\nOpStore %b_i %y"
    plain = text(body, f"%k = OpConstant %u32 {(operand or 0) % 2**32}")
    promised = plain.replace("OpDecorate", f"OpDecorate %y {promise}\nOpDecorate", 1)

    def apply(source, number):
        interpret(assemble(source), {0: np.full(4, number % 2**32, "u4"), 1: np.zeros(4, "u4")})

    apply(plain, wrapping)
    apply(promised, safe)
    with pytest.raises(UndefinedBehavior, match=f"wraps, though it is decorated {promise}"):
        apply(promised, wrapping)


def test_integer_dot_product():
    body = "%x = OpSDotAccSat %u32 %bytes %bytes %i PackedVectorFormat4x8Bit\nOpStore %b_i %x"
    assert run(body, "%bytes = OpConstant %u32 0x80ff0203")[1] == [16398, 16399, 16400, 16401]


@pytest.mark.parametrize(
    ("body", "wrong", "right", "message"),
    [
        ("%p = OpSelect %word_pointer %low %a_i {}\nOpStore %p %i", "%null", "%b_i", "is null"),
        ("%p = OpPtrAccessChain %word_pointer %a_i {}\nOpStore %p %i", "%one", "%zero", "bounds"),
        ("%x = OpSelect %u32 %low %i {}\nOpStore %a_i %x", "%undefined", "%one", "OpUndef"),
        (
            "%v = OpCompositeConstruct %pair %i %i\n%x = OpVectorExtractDynamic %u32 %v {}\n"
            "OpStore %a_i %x",
            "%i",
            "%one",
            "component 2 of a vector of 2",
        ),
        (
            "%x = OpGroupNonUniformBroadcast %u32 %subgroup %i {}\nOpStore %a_i %x",
            "%i",
            "%one",
            "must be uniform",
        ),
        (
            "OpSelectionMerge %join None\nOpSwitch %i %join {} %never\n%never = OpLabel\n"
            "OpUnreachable\n%join = OpLabel",
            "3",
            "4",
            "reaches OpUnreachable",
        ),
    ],
)
def test_undefined_and_its_twin(body, wrong, right, message):
    declarations = "%null = OpConstantNull %word_pointer\n%undefined = OpUndef %u32\n"
    declarations += "%subgroup = OpConstant %u32 3"
    with pytest.raises(UndefinedBehavior, match=message):
        run(body.format(wrong), declarations)
    run(body.format(right), declarations)
