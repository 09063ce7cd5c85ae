"""Faults of kernels and devices, seen through the command line on `wgsl` and `vulkan`."""

import ml_dtypes
import numpy as np
import pytest

from tests.command import run, write
from tosa_backends.poison import POISONS

TYPES = {"i8": "i1", "i16": "i2", "i32": "i4", "f16": "f2", "f32": "f4", "bf16": ml_dtypes.bfloat16}
COPY_ONE_WORD = """
    #version 450
    layout(binding = 0) readonly buffer Source { uint source[]; };
    layout(binding = 1) buffer Target { uint target[]; };
    void main() { target[0] = source[0]; }
"""
BUILD = """
    targets:
      mine:
        suite: cases.yaml
        backend: {backend}
        options:
          kernels:
            identity: {{file: copy.comp, bindings: [input1, output], groups: 1}}
        include: ["*"]
"""

# A software driver cannot be made to lose its device, so these backends lose it for the driver.
LOSING_BACKENDS = """
    from tosa_backends.kernels.backend import VulkanBackend, WgslBackend


    class Wgsl(WgslBackend):
        def __init__(self, engine="wgpu"):
            if engine == "dawn":
                import wgpudawn.backends.dawn as native
            else:
                import wgpu.backends.wgpu_native as native

            request, self.devices = native.GPUAdapter.request_device_sync, []

            def remember(*arguments, **options):
                self.devices.append(request(*arguments, **options))
                return self.devices[-1]

            native.GPUAdapter.request_device_sync = remember
            super().__init__(engine=engine)

        def run(self, graph, inputs):
            if inputs["input1"].size == 2:
                self.devices[-1].destroy()
            return super().run(graph, inputs)


    class Vulkan(VulkanBackend):
        def __init__(self, call):
            super().__init__()
            import vulkan

            working, self.lost, self.is_fatal = getattr(vulkan, call), [], False

            def fail_once_lost(handle, *arguments):
                if self.is_fatal:
                    self.lost.append(handle)
                if handle in self.lost:
                    raise vulkan.VkErrorDeviceLost
                return working(handle, *arguments)

            setattr(vulkan, call, fail_once_lost)

        def run(self, graph, inputs):
            self.is_fatal = inputs["input1"].size == 2
            return super().run(graph, inputs)
"""


def identity_case(name, dtype, values):
    return f"  - {{name: {name}, inputs: {{input1: {{dtype: {dtype}, values: {values}}}}}}}\n"


@pytest.mark.parametrize("backend", ["wgsl", "vulkan"])
def test_an_unwritten_element_fails_even_where_the_poison_is_expected(tmp_path, backend):
    cases, expected = "op: identity\ncases:\n", {}
    for dtype, numpy_type in TYPES.items():
        for poison in POISONS:
            word = np.full(4, poison, np.uint8).view(numpy_type).tolist()
            for name, values in (("pass", word), ("mismatch", word + word[:1])):
                cases += identity_case(f"{name}_{dtype}_{poison}", dtype, values)
                expected[f"{name}_{dtype}_{poison}"] = name
    write(tmp_path / "cases.yaml", cases)
    write(tmp_path / "copy.comp", COPY_ONE_WORD)
    write(tmp_path / "BUILD.yaml", BUILD.format(backend=backend))
    done = run("--jobs=0", cwd=tmp_path)
    assert {result["case"]: result["status"] for result in done.results} == expected, done.output
    assert "were never written: bytes 4" in done.by_case()["mismatch_i8_123"]["message"]


@pytest.mark.parametrize(
    "words",
    [
        ["--backend=losing:Wgsl"],
        ["--backend=losing:Wgsl", "--option=engine=dawn"],
        ["--backend=losing:Vulkan", "--option=call=vkQueueSubmit"],
        ["--backend=losing:Vulkan", "--option=call=vkCreateComputePipelines"],
    ],
    ids=["wgsl", "dawn", "vulkan_submit", "vulkan_compile"],
)
def test_a_lost_device_costs_one_case(tmp_path, words):
    write(tmp_path / "losing.py", LOSING_BACKENDS)
    rows = [("before", "i32", [1]), ("loses", "i16", [1, 2]), ("after", "i8", [1, 2, 3])]
    cases = "".join(identity_case(*row) for row in rows)
    manifest = write(tmp_path / "cases.yaml", f"op: identity\ncases:\n{cases}")
    done = run(*words, "--jobs=0", manifest, cwd=tmp_path)
    assert [status == "pass" for status in done.statuses] == [True, False, True], done.output
    assert "the device was lost" in done.results[1]["message"]
