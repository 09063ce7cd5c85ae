"""Each kind of undefined behaviour is reported, and its correct twin is not."""

import pytest

from tests.spirv.glsl import GROUPS, arrays, compile_glsl, shaders
from tosa_backends.spirv import UndefinedBehavior, interpret

CASES = [
    pytest.param(body, title.partition(": ")[2], id=title.partition(": ")[0])
    for title, body in shaders("undefined", "ordering").items()
]


def run(body, fixed, *flags):
    binary = compile_glsl(f"layout(constant_id = 9) const bool FIXED = false;\n{body}", *flags)
    options = {"specialization": {9: fixed}, "subgroup_size": 8, "step_limit": 20_000}
    interpret(binary, arrays(), GROUPS, **options)


@pytest.mark.parametrize(("body", "message"), CASES)
def test_reported_and_twin_is_not(body, message):
    with pytest.raises(UndefinedBehavior, match=f"(?s){message}"):
        run(body, False)
    run(body, True)


def test_vulkan_memory_model_makes_each_access_coherent_or_not():
    [body] = (case.values[0] for case in CASES if case.id == "buffer_is_not_coherent")
    body = f"#pragma use_vulkan_memory_model\n{body}"
    with pytest.raises(UndefinedBehavior, match="coherent"):
        run(body, False)
    run(body, True)


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_message_quotes_the_source_line(flag):
    body = "void main() {\n    int x = 1;\n    ints[5000] = x;\n}"
    with pytest.raises(UndefinedBehavior, match=r"shader.comp:4: ints\[5000\] = x;$"):
        run(body, False, "--target-env", "vulkan1.2", flag)
