"""The option `validate`, and the features with which a Vulkan device is opened."""

import subprocess
import sys

import pytest

from tosa_backends.program import Dispatch, Program
from tosa_backends.spirv import assemble
from tosa_backends.vulkan import Vulkan
from tosa_backends.vulkan.device import Device
from tosa_backends.vulkan.validation import LAYER, ValidationError

IDLE = """
    OpCapability Shader
    {}
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %short = OpTypeInt 16 0
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %start = OpLabel
    OpReturn
    OpFunctionEnd
"""


@pytest.fixture
def vk():
    Vulkan()
    import vulkan  # only now is there sure to be a loader

    return vulkan


@pytest.fixture
def layer(vk):
    if LAYER not in [each.layerName for each in vk.vkEnumerateInstanceLayerProperties()]:
        pytest.skip("Vulkan's validation layer is not installed")


def idle(capability):
    return Program({}, (Dispatch(assemble(IDLE.format(capability)), {}, (1, 1, 1)),), ())


def test_the_layer_reports_what_the_driver_forgives(layer):
    validated = Vulkan(validate=True)
    assert Vulkan().run(idle("")) == {}
    for _ in range(12):  # by default the layer falls silent after ten
        with pytest.raises(ValidationError, match="Int16"):
            validated.run(idle(""))
    assert validated.run(idle("OpCapability Int16")) == {}


def test_a_silenced_layer_stops_the_backend(layer, monkeypatch):
    monkeypatch.setenv("VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_ALL_EXT")
    monkeypatch.setenv("VK_LAYER_STATELESS_PARAM", "0")
    start = "from tosa_backends.vulkan import Vulkan; Vulkan(validate=True)"
    done = subprocess.run([sys.executable, "-c", start], capture_output=True, text=True)
    assert "reported 0 of 11 faulty calls" in done.stderr


def test_only_features_for_compute_shaders_are_enabled(vk, monkeypatch):
    create, enabled = vk.vkCreateDevice, set()

    def noting_features(physical, request, allocator):
        features = vk.ffi.cast("VkPhysicalDeviceFeatures2 *", request.pNext).features
        enabled.update(name for name in dir(features) if getattr(features, name))
        return create(physical, request, allocator)

    monkeypatch.setattr(vk, "vkCreateDevice", noting_features)
    Device(vk, validate=False)
    assert "shaderInt64" in enabled
    assert enabled <= {"shaderInt16", "shaderInt64", "shaderFloat64"}
