"""`translate` builds in the values of specialization constants, and guesses no workgroup size."""

import pytest

from tests.spirv.glsl import tool
from tosa_backends.spirv.passes import PASSES
from tosa_backends.wgsl import translate
from tosa_harness import Unsupported

SOURCE = b"""#version 450
layout(local_size_x = 2, local_size_y_id = 3) in;
layout(constant_id = 4) const uint TILE = 4;
layout(constant_id = 5) const float SCALE = 0.5;
layout(binding = 0) buffer Data { float data[]; };
shared float tiles[TILE / 8];
void main() { tiles[0] = data[0] * SCALE; data[1] = tiles[0]; }
"""


# Vulkan 1.3 has the execution mode LocalSizeId, and earlier versions a constant WorkgroupSize.
@pytest.fixture(scope="module", params=["vulkan1.1", "vulkan1.3"])
def binary(request):
    return tool("glslang", "--target-env", request.param, data=SOURCE)


def test_values_are_built_in_and_defaults_are_shown(binary):
    text = translate(binary, PASSES, specialization={3: 16, "4": 40})
    assert "@workgroup_size(2, 16, 1)" in text
    assert "array<f32, 5>" in text
    assert "// SpecId 5 is fixed at 0.5, its default." in text


@pytest.mark.parametrize(
    ("values", "error", "words"),
    [
        ({4: 8}, Unsupported, "the workgroup size depends on SpecId 3"),
        ({3: 16}, Unsupported, "length of array .* depends on SpecId 4"),
        ({3: 2**32, 4: 8}, ValueError, "cannot hold"),
        ({"TILE": 8}, ValueError, "is no SpecId"),
    ],
)
def test_a_missing_or_unfit_value_is_named(binary, values, error, words):
    with pytest.raises(error, match=words):
        translate(binary, PASSES, specialization=values)
