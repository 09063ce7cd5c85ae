"""What WebGPU and Vulkan both promise about a `Program`, and what only WebGPU takes."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tosa_backends.poison import POISONS
from tosa_backends.program import Binding, Buffer, DeviceLost, Dispatch, Program
from tosa_backends.spirv import assemble
from tosa_backends.spirv.passes import PASSES
from tosa_backends.vulkan import Vulkan
from tosa_backends.wgsl.executor import WebGpu
from tosa_harness import CompileError, Mismatch, Unavailable, Unsupported, load_backend
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, TensorType

from ..wgsl.shaders import compile_glsl

ADD_TO_BYTES = """
layout(binding = 0) readonly buffer Source { uint8_t source[]; };
layout(binding = 1) buffer Target { uint8_t target[]; };
layout(push_constant) uniform Push { uint count; uint addend; };
void main() { if (I < count) target[I] = source[I] + uint8_t(addend); }
"""


@pytest.fixture(params=[WebGpu, Vulkan])
def executor(request):
    return request.param()


@pytest.fixture(scope="module")
def add():
    shader = compile_glsl(ADD_TO_BYTES)

    def dispatch(source, target, count, addend):
        constants = np.array([count, addend], "u4").tobytes()
        return Dispatch(shader, {0: source, 1: target}, (1, 1, 1), push_constants=constants)

    return dispatch


def one_step(dispatch, size=5):
    buffers = {"a": Buffer(size, np.zeros(size, "u1")), "b": Buffer(size)}
    return Program(buffers, (dispatch,), ("b",))


A, B = Binding("a"), Binding("b")


@pytest.mark.parametrize("size", [69, 5_000_001], ids=["small", "large"])
def test_each_dispatch_sees_the_last_even_within_one_buffer(executor, add, size):
    steps = (add(A, B, 5, 1), add(Binding("b", 0, 5), Binding("b", 64, 5), 5, 2))
    steps += (add(Binding("b", 64), A, 3, 4),)
    buffers = {name: Buffer(size, np.zeros(size, "u1")) for name in "ab"}
    program = Program(buffers, steps, ("a", "b"))
    outputs = executor.run(program)
    assert outputs["a"][:6].tolist() == [7, 7, 7, 0, 0, 0]
    assert outputs["b"][64:69].tolist() == [3] * 5
    assert outputs["b"].size == size
    assert not program.buffers["a"].contents.any()


def test_an_output_that_nothing_writes_fails(executor, add):
    executor.run(one_step(add(A, B, 5, 0)))
    with pytest.raises(RuntimeError, match="no dispatch wrote to the output 'b'"):
        executor.run(one_step(add(A, B, 0, 0)))


def test_an_unwritten_element_is_not_left_over_from_an_earlier_run(executor, add):
    executor.run(one_step(add(A, B, 5, 9)))
    with pytest.raises(
        Mismatch, match="1 of the 5 bytes of output 'b' were never written: bytes 4"
    ):
        executor.run(one_step(add(A, B, 4, 9)))


@pytest.mark.parametrize("value", POISONS)
def test_an_output_may_equal_the_poison(executor, add, value):
    assert executor.run(one_step(add(A, B, 5, value)))["b"].tolist() == [value] * 5


def test_empty_buffers(executor, add):
    assert executor.run(one_step(add(A, B, 0, 0), size=0))["b"].size == 0


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"groups": (1, 2**31, 1)}, Unsupported, "workgroups exceed"),
        ({"bindings": {0: A}}, ValueError, "uses binding 1"),
        ({"bindings": {0: A, 1: Binding("b", 0, 12)}}, ValueError, "outside its buffer"),
        ({"bindings": {0: A, 1: Binding("b", 1)}}, Unsupported, "needs a multiple"),
        ({"entry_point": "other"}, CompileError, "no compute entry point is named 'other'"),
    ],
)
def test_a_bad_dispatch_is_refused_and_the_device_lives_on(executor, add, change, error, words):
    good = add(A, B, 5, 1)
    with pytest.raises(error, match=words):
        executor.run(one_step(replace(good, **change)))
    assert executor.run(one_step(good))["b"].tolist() == [1] * 5


def test_buffers_beyond_the_device_are_unsupported(executor, add):
    program = Program({"a": Buffer(2**50), "b": Buffer(4)}, (add(A, B, 1, 1),), ("b",))
    with pytest.raises(Unsupported, match="exceed the device's"):
        executor.run(program)


def test_too_much_workgroup_memory_is_unsupported(executor):
    source = "shared int tile[1000000]; void main() { tile[L] = a[0]; o[0] = tile[L]; }"
    dispatch = Dispatch(compile_glsl(source), {0: A, 1: B}, (1, 1, 1))
    with pytest.raises(Unsupported, match="4000000 bytes of workgroup memory"):
        executor.run(one_step(dispatch))


def test_code_by_stage(add):
    program = one_step(add(A, B, 5, 1))
    assert list(Vulkan().code(program)) == ["spirv"]
    assert list(WebGpu().code(program)) == ["spirv", *PASSES, "wgsl"]
    assert list(WebGpu(passes=[]).code(program)) == ["spirv"]


def test_an_unknown_pass_is_named():
    with pytest.raises(ValueError, match=r"no pass is named 'emulate-wide'.*emulate-wide-integers"):
        WebGpu(passes=["emulate-wide"])


WGSL = """
// @group(0) @binding(7) var<uniform> commented_out: u32;
@group(0) @binding(0u) var<uniform> source: vec4<u32>;
@binding(1) @group(0)
var<storage,read_write> sums: array<u32>;
@compute @workgroup_size(1) fn start() {
    for (var i = 0u; i < 4u; i++) { sums[i] = source.x + 7u; }
}
"""


def wgsl_program(text):
    return one_step(Dispatch(text, {0: A, 1: B}, (1, 1, 1), "start"), size=16)


def test_wgsl_text_runs_on_webgpu_alone():
    assert WebGpu().run(wgsl_program(WGSL))["b"].view("u4")[0] == 7
    with pytest.raises(Unsupported, match="WGSL"):
        Vulkan().run(wgsl_program(WGSL))


@pytest.mark.parametrize(
    ("old", "new", "error", "words"),
    [
        ("source.x", "sauce.x", CompileError, "sauce"),
        ("fn start", "fn other", CompileError, "start"),
        ("// @group", "enable f16; //", CompileError, "f16"),
        ("size(1)", "size(1024, 1024)", Unsupported, "workgroup (size|invocations)"),
        ("binding(1)", "binding(0 + 1)", Unsupported, "a literal @binding"),
        ("array<u32>", "array<u32, 36>", RuntimeError, "144"),
    ],
)
@pytest.mark.parametrize("engine", ["wgpu", "dawn"])
def test_faulty_wgsl(old, new, error, words, engine):
    with pytest.raises(error, match=words):
        WebGpu(engine=engine).run(wgsl_program(WGSL.replace(old, new)))
    assert WebGpu(engine=engine).run(wgsl_program(WGSL))["b"].view("u4")[0] == 7


def test_a_binding_may_be_hexadecimal():
    program = wgsl_program(WGSL.replace("binding(1)", "binding(0x1)"))
    assert WebGpu().run(program)["b"].view("u4")[0] == 7


def test_wgsl_with_too_much_workgroup_memory_is_unsupported_on_dawn():
    text = "var<workgroup> tile: array<u32, 50000>;" + WGSL.replace("source.x", "tile[source.x]")
    with pytest.raises(Unsupported, match="workgroup storage"):
        WebGpu(engine="dawn").run(wgsl_program(text))


def test_an_edit_to_a_users_own_pass_takes_effect(add, monkeypatch, tmp_path):
    def broken(module):
        raise Unsupported("the edited pass ran")

    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path))
    program = one_step(add(A, B, 5, 1))
    assert WebGpu().run(program)["b"].tolist() == [1] * 5
    name = "emulate-narrow-types"
    monkeypatch.setitem(PASSES, name, replace(PASSES[name], rewrite=broken))
    with pytest.raises(Unsupported, match="the edited pass ran"):
        WebGpu().run(program)


def test_dawn_refuses_wgsl_that_wgpu_lets_through():
    program = wgsl_program(WGSL.replace("source.x + 7u", "source.x & 0u | 7u"))
    assert WebGpu().run(program)["b"].view("u4")[0] == 7
    with pytest.raises(CompileError, match="requires parenthes"):
        load_backend("wgsl", engine="dawn").executor.run(program)


def test_an_unknown_engine_is_named():
    with pytest.raises(Unavailable, match="engine=tint is none of wgpu, dawn"):
        load_backend("wgsl", engine="tint")


@pytest.mark.parametrize("shape", ["2048 1 1", "64 64 1"])
def test_too_large_a_workgroup_is_unsupported(executor, shape):
    with pytest.raises(Unsupported, match="workgroup size"):
        executor.run(idle_program(shape=shape))


def idle_program(capability="Shader", shape="1 1 1", mode=""):
    text = f"""
        OpCapability Shader
        OpCapability {capability}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize {shape}
        {mode and "OpExecutionMode %main " + mode}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %start = OpLabel
        OpReturn
        OpFunctionEnd
    """
    return Program({}, (Dispatch(assemble(text), {}, (1, 1, 1)),), ())


@pytest.mark.parametrize(
    ("capability", "mode", "words"),
    [
        ("TensorsARM", "", "lacks TensorsARM"),
        ("DenormPreserve", "DenormPreserve 8", "lacks shaderDenormPreserveFloat8"),
    ],
)
def test_what_a_vulkan_device_lacks_never_reaches_its_driver(capability, mode, words):
    assert Vulkan().run(idle_program("GroupNonUniform")) == {}
    with pytest.raises(Unsupported, match=words):
        Vulkan().run(idle_program(capability, mode=mode))


def test_a_uniform_buffer_has_limits_of_its_own():
    source = """
        layout(binding = 0) uniform Source { uint source; };
        layout(binding = 1) buffer Target { uvec4 target; };
        void main() { target = uvec4(source + 7u); }
    """
    for executor, dispatch in (
        (Vulkan(), Dispatch(compile_glsl(source), {0: A, 1: B}, (1, 1, 1))),
        (WebGpu(), wgsl_program(WGSL).dispatches[0]),
    ):
        assert executor.run(one_step(dispatch, size=16))["b"].view("u4")[0] == 7
        with pytest.raises(Unsupported, match="a binding of 1048576 bytes exceeds"):
            executor.run(one_step(dispatch, size=1 << 20))


def test_a_lost_vulkan_device_costs_one_program(add, monkeypatch):
    executor, program = Vulkan(), one_step(add(A, B, 5, 1))
    import vulkan  # only now is there sure to be a loader

    submit, queues = vulkan.vkQueueSubmit, []

    def submit_unless_lost(queue, *arguments):
        queues.append(queue)
        if queue == queues[0]:
            raise vulkan.VkErrorDeviceLost
        submit(queue, *arguments)

    monkeypatch.setattr(vulkan, "vkQueueSubmit", submit_unless_lost)
    with pytest.raises(DeviceLost):
        executor.run(program)
    assert executor.run(program)["b"].tolist() == [1] * 5


def test_no_adapter_stands_in_for_the_one_that_is_named():
    start = [sys.executable, "-c", "from tosa_backends.wgsl.executor import WebGpu; WebGpu()"]
    named = os.environ | {"WGPUPY_WGPU_ADAPTER_NAME": "Voodoo"}
    done = subprocess.run(start, env=named, capture_output=True, text=True)
    assert "Voodoo is part of no adapter's name" in done.stderr


def test_shipped_kernels_ask_vulkan_for_ieee_behaviour():
    tensor_type = TensorType(DType.F32, (2,))
    graph = Graph(
        (Node("add", ("a", "a"), ("sum",)),),
        {"a": tensor_type, "sum": tensor_type},
        ("a",),
        ("sum",),
    )
    inputs, backend = {"a": np.array([-0.0, np.inf], "f4")}, load_backend("vulkan")
    assert "SignedZeroInfNanPreserve 32" in backend.code(graph, inputs)["spirv"]
    assert backend.run(graph, inputs)["sum"].tobytes() == inputs["a"].tobytes()
