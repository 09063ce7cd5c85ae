"""Kernels written for another host: includes, macros, constants, uniforms and `where`."""

import numpy as np
import pytest

from tests.command import ROOT, run, write
from tests.kernels.nodes import assert_right, one_node
from tosa_backends.spirv import UndefinedBehavior
from tosa_harness import CompileError, Unavailable, Unsupported, load_backend

BACKENDS = ["spirv", "vulkan", "wgsl"]
VALUES = one_node("abs", [("f32", np.arange(-40, 30))])

LIBRARY = """
    #version 450
    #include "../common/head.glsl"
    layout(local_size_x_id = 0) in;
    layout(constant_id = 0) const uint LANES = 32;
    layout(constant_id = 1) const bool IS_ON = false;
    layout(constant_id = 2) const float BIAS = 9;
    const float SIGNS[2][2] = {{1, -1}, {-1, 1}};
    void main() {
        for (uint i = gl_LocalInvocationID.x; i < p.count; i += LANES)
            if (IS_ON) STORE(i, APPLY(source[i]) * p.scale * SIGNS[0][0] + BIAS);
    }
"""
HEAD = """
    #include "apply.glsl"
    layout(push_constant) uniform Pushed { uint count; float scale; uint unused; } p;
    layout(binding = 0) readonly buffer Source { T source[]; };
    layout(binding = 1) writeonly buffer Target { T target[]; };
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("library"))


def write_library(folder):
    write(folder / "common" / "head.glsl", HEAD)
    (folder / "common" / "apply.glsl").write_bytes("#define APPLY abs\r\n".encode("utf-8-sig"))
    return {
        "file": write(folder / "my ops" / "unary.comp", LIBRARY),
        "defines": {"T": "{{ {'f32': 'float'}[output.dtype] }}", "STORE(i, v)": "target[i] = v"},
        "bindings": ["input1", "output"],
        "push_constants": ["output.size", 1.0],
        "specialization": {0: 8, "1": "output.size > 0", 2: 0.0},
        "groups": 1,
    }


def with_abs(backend, entry, **options):
    return load_backend(backend, kernels={"abs": entry}, **options)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_library_kernel_runs_unedited(library, backend):
    assert_right(with_abs(backend, library), *VALUES)
    biased = library | {"specialization": library["specialization"] | {2: 0.5}}
    assert with_abs(backend, biased).run(*VALUES)["out0"][0] == 40.5


def test_passes_and_stages_see_the_constants(library):
    assert_right(with_abs("spirv", library, passes=["emulate-narrow-types"]), *VALUES)
    assert "@workgroup_size(8, 1, 1)" in with_abs("wgsl", library).code(*VALUES)["wgsl"]


def test_the_two_zeros_are_different_constants(library):
    for bias in (0.0, -0.0):
        values = library["specialization"] | {2: bias}
        entry = library | {"push_constants": [1, -0.0], "specialization": values}
        result = with_abs("spirv", entry).run(*one_node("abs", [("f32", [1])]))["out0"]
        assert np.signbit(result[0]) == np.signbit(bias)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"push_constants": []}, "push constant `count`, which was not supplied"),
        ({"push_constants": [70]}, "`scale`.* gives 4 bytes, and the kernel uses 8"),
        ({"specialization": {1: True}}, "workgroup size of unary.comp depends on SpecId 0"),
        ({"bindings": ["output"]}, "uses binding 1"),
        ({"where": "output.size % 4 == 0"}, "only where output.size % 4 == 0"),
    ],
)
def test_what_the_entry_leaves_out_is_unsupported(library, backend, change, words):
    with pytest.raises(Unsupported, match=words):
        with_abs(backend, library | change).run(*VALUES)


def test_the_first_kernel_whose_where_holds_is_used(library):
    doubling = library | {"where": "input1.shape == (2,)", "push_constants": [2, 2.0]}
    backend = with_abs("spirv", [doubling, library])
    assert backend.run(*one_node("abs", [("f32", [-1, 3])]))["out0"].tolist() == [2, 6]
    assert_right(backend, *VALUES)


def test_a_changed_included_file_is_noticed(tmp_path):
    entry = write_library(tmp_path)
    backend = with_abs("spirv", entry)
    assert_right(backend, *VALUES)
    write(tmp_path / "common" / "apply.glsl", "#define APPLY(x) x\n")
    assert backend.run(*VALUES)["out0"][0] == -40
    (tmp_path / "common" / "apply.glsl").unlink()
    with pytest.raises(CompileError, match=r"head\.glsl:1: .*apply\.glsl"):
        backend.run(*VALUES)


def test_only_a_cycle_of_includes_with_no_guard_is_an_error(tmp_path):
    backend, cycle = with_abs("spirv", write_library(tmp_path)), '#include "apply.glsl"\n'
    write(
        tmp_path / "common" / "apply.glsl", f"#ifndef APPLY\n#define APPLY abs\n{cycle * 2}#endif"
    )
    assert_right(backend, *VALUES)
    write(tmp_path / "common" / "apply.glsl", cycle)
    with pytest.raises(CompileError, match=r"apply\.glsl.* includes itself without end"):
        backend.run(*VALUES)


def test_a_report_quotes_the_line_of_an_included_file(tmp_path):
    entry = write_library(tmp_path)
    write(tmp_path / "common" / "apply.glsl", "\n//\nfloat APPLY(float x) { return 1 / int(x); }")
    with pytest.raises(UndefinedBehavior, match=r"apply\.glsl:2: float APPLY"):
        with_abs("spirv", entry).run(*VALUES)


def test_paths_are_relative_to_the_build_file(tmp_path):
    write(tmp_path / "project" / "headers" / "size.glsl", "layout(local_size_x = 64) in;\n")
    write(
        tmp_path / "project" / "not.comp",
        """
        #version 450
        #include "size.glsl"
        layout(binding = 0) buffer Data { int data[]; };
        void main() { data[gl_GlobalInvocationID.x] ^= -1; }
        """,
    )
    write(
        tmp_path / "project" / "BUILD.yaml",
        """
        targets:
          mine:
            suite: builtin:tosa_ops/bitwise_not.yaml
            backend: spirv
            options:
              kernels:
                bitwise_not:
                  file: not.comp
                  include_dirs: headers
                  in_place: input1
                  bindings: output
                  groups: 1
            include: ["*"]
        """,
    )
    (below := tmp_path / "project" / "below").mkdir()
    [result] = run("--jobs=0", "-k", "sizes and i32 and shape=255", cwd=below).results
    # One workgroup inverts the first 64 elements, and leaves the operand in the others.
    assert "191 of 255 elements differ" in result["message"]


IN_PLACE = """
    #version 450
    layout(binding = 0) buffer Data { float data[]; };
    layout(binding = 1) uniform Sizes { uint first; uvec3 shape; };
    void main() {
        uint i = first + gl_GlobalInvocationID.x;
        if (i < shape.y) data[i] = abs(data[i]);
    }
"""


@pytest.mark.parametrize("backend", BACKENDS)
def test_in_place_with_a_uniform_buffer_and_a_size_from_the_host(tmp_path_factory, backend):
    entry = {
        "file": write(tmp_path_factory.getbasetemp() / "in_place.comp", IN_PLACE),
        "in_place": "input1",
        "bindings": ["output", "parameters"],
        "parameters": "[0, 0, 0, 0, 1, output.size]",
        "workgroup_size": 35,
        "groups": 2,
    }
    assert_right(with_abs(backend, entry), *VALUES)
    with pytest.raises(Unsupported, match=r"uniform `shape`.* gives 12 bytes, and .* uses 24"):
        with_abs(backend, entry | {"parameters": "[0, 1, output.size]"}).run(*VALUES)


SECOND_ENTRY_POINT = {
    "OpEntryPoint": 'OpEntryPoint GLCompute %clear "clear"\n',
    "OpExecutionMode": "OpExecutionMode %clear LocalSize 1 1 1\n",
    "OpDecorate": "OpDecorate %scratch DescriptorSet 0\nOpDecorate %scratch Binding 5\n",
    "%main = OpFunction": """
        %scratch = OpVariable %block_ptr StorageBuffer
        %nothing = OpConstant %element 0
        %length = OpConstant %uint 100000
        %large = OpTypeArray %element %length
        %large_ptr = OpTypePointer Workgroup %large
        %shared_ptr = OpTypePointer Workgroup %element
        %shared = OpVariable %large_ptr Workgroup
        %clear = OpFunction %void None %signature
        %start = OpLabel
        %first = OpAccessChain %element_ptr %scratch %zero %zero
        OpStore %first %nothing
        %cell = OpAccessChain %shared_ptr %shared %zero
        OpStore %cell %nothing
        OpReturn
        OpFunctionEnd
    """,
}
"""What to put before which word of a module, to add an entry point with memory of its own."""


@pytest.mark.parametrize("backend", BACKENDS)
def test_another_entry_points_memory_does_not_count(tmp_path, backend):
    text = (ROOT / "examples/kernels/spvasm/bitwise_not.spvasm.j2").read_text()
    for before, added in SECOND_ENTRY_POINT.items():
        text = text.replace(before, added + before, 1)
    file = write(tmp_path / "two.spvasm.j2", text)
    entry = {"file": file, "bindings": ["input1", "output"], "groups": 1}
    backend = load_backend(backend, kernels={"bitwise_not": entry})
    assert_right(backend, *one_node("bitwise_not", [("i32", [0, 5, -7])]))


OVERRIDES = """
    @id(7) override LANES: u32;
    override scale: f32 = 2.0;
    override IS_ON: bool = false;
    struct Sizes { shape: vec3u }
    @group(0) @binding(0) var<storage> source: array<f32>;
    @group(0) @binding(1) var<storage, read_write> result: array<f32>;
    @group(0) @binding(2) var<uniform> sizes: Sizes;
    @compute @workgroup_size(LANES) fn main(@builtin(local_invocation_index) lane: u32) {
        if IS_ON && lane < sizes.shape.z { result[lane] = abs(source[lane]) * scale; }
    }
"""


@pytest.mark.parametrize("engine", ["wgpu", "dawn"])
def test_wgsl_overrides_go_by_id_or_by_name(tmp_path, engine):
    entry = {
        "file": write(tmp_path / "abs.wgsl", OVERRIDES),
        "bindings": ["input1", "output", "parameters"],
        "parameters": [1, 1, "output.size", 0],
        "specialization": {7: "output.size", "scale": 1, "IS_ON": True},
        "groups": 1,
    }
    backend = with_abs("wgsl", entry, engine=engine)
    assert_right(backend, *one_node("abs", [("f32", [-1, 2])]))
    assert_right(backend, *VALUES)
    with pytest.raises(Unsupported, match="overridable"):
        with_abs("wgsl", entry | {"specialization": {}}, engine=engine).run(*VALUES)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"specialization": {"LANES": 8}}, Unavailable, "'LANES' is no SpecId"),
        ({"defines": {"A\n#error": 1}}, Unavailable, "is not the name of a macro"),
        ({"file": "k.wgsl"}, Unavailable, "`defines` is for GLSL"),
        ({"file": "k.wgsl", "defines": {}}, Unavailable, "WGSL has no push constants"),
        ({"in_place": "input"}, Unavailable, "not one of input1"),
        ({"include_dirs": "absent"}, Unavailable, "include_dirs"),
        ({"push_constants": [[1]]}, Unavailable, "is no number"),
        ({"specialization": {0: "output.size / 4"}}, CompileError, "cannot hold 17.5"),
        ({"push_constants": ["2 ** 32 + 70", 1.0]}, CompileError, "4294967366 does not fit"),
        ({"push_constants": ["-(2 ** 31) - 1", 1.0]}, CompileError, "-2147483649 does not fit"),
        ({"where": "inptu1.size"}, CompileError, "in where: 'inptu1' is undefined"),
    ],
)
def test_a_faulty_key_is_named(library, change, error, words):
    with pytest.raises(error, match=words):
        with_abs("spirv", library | change).run(*VALUES)
