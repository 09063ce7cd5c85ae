"""A damaged module gets a clear error, or runs to an end."""

import random
import struct
from collections import Counter

import pytest

from tests.spirv.assembly import module, text
from tests.spirv.glsl import GROUPS, arrays, compile_glsl, optimize, shaders
from tosa_backends.spirv import InvalidModule, UndefinedBehavior, assemble, disassemble, interpret
from tosa_harness import Unsupported

SHADERS = shaders("arithmetic", "composites", "control", "cooperation")
SEEDS = ["switch_in_loop", "buffer_matrices", "shared_atomics", "specialization_defaults"]


def damage(binary, rng):
    data = bytearray(binary)
    words = len(data) // 4
    kind = rng.choices(["truncate", "flip", "oversize", "rewire", "repeat"], [1, 6, 3, 9, 1])[0]
    if kind == "truncate":
        return binary[: rng.randrange(len(binary))]
    at = 4 * rng.randrange(words)
    if kind == "flip":
        data[at + rng.choice([0, 0, 0, 1, 2, 3])] ^= 1 << rng.randrange(8)
    elif kind == "oversize":
        struct.pack_into("<I", data, at, rng.choice([2**32 - 1, 2**31, 2**31 - 1, 2**20, 65535]))
    elif kind == "rewire":
        small = [i for i, (word,) in enumerate(struct.iter_unpack("<I", binary)) if word < 4096]
        target = rng.randrange(len(small))
        source = small[max(target - rng.randrange(1, 40), 0)]
        data[4 * small[target] : 4 * small[target] + 4] = binary[4 * source : 4 * source + 4]
    else:
        data[at:at] = data[at : at + 4 * rng.randrange(1, 40)] * rng.randrange(1, 50)
    return bytes(data)


def outcome(binary):
    buffers = arrays() | {3: arrays()[0]}
    try:
        interpret(binary, buffers, GROUPS, push_constants=bytes(16), step_limit=3000)
    except (InvalidModule, Unsupported, UndefinedBehavior) as error:
        return type(error).__name__
    except ValueError as error:
        if "nothing is bound" not in str(error):
            raise
        return "unbound"
    return "ran"


def without_debug_text(name):
    return compile_glsl(SHADERS[name], "--target-env", "vulkan1.1", "-g0")


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_binaries(name):
    rng, plain = random.Random(name), without_debug_text(name)
    seen = Counter(outcome(damage(binary, rng)) for binary in [plain, optimize(plain)] * 150)
    assert seen["ran"] and seen["InvalidModule"]


def test_damaged_text():
    rng, tokens = random.Random(0), disassemble(without_debug_text(SEEDS[3])).split(" ")
    refused = 0
    for _ in range(150):
        changed = list(tokens)
        changed[rng.randrange(len(tokens))] = rng.choice(
            [*filter(None, tokens), '"', "=", "9" * 5000]
        )
        try:
            outcome(assemble(" ".join(changed)))
        except InvalidModule as error:
            assert str(error).startswith("line ")
            refused += 1
    assert refused


def chain(line, count):
    return "\n".join(line.format(n=n, m=n + 1) for n in range(count))


def huge_variable(length):
    declarations = f"""%length = OpConstant %u32 {length}
    %huge = OpTypeArray %u32 %length
    %huge_pointer = OpTypePointer Private %huge
    %null = OpConstantNull %huge
    %variable = OpVariable %huge_pointer Private"""
    return module("OpStore %variable %null", declarations)


def doubling_calls():
    function = """%g{m} = OpFunction %void None %signature
    %l{m} = OpLabel
    %x{m} = OpFunctionCall %void %g{n}
    %y{m} = OpFunctionCall %void %g{n}
    OpReturn
    OpFunctionEnd"""
    leaf = "%g0 = OpFunction %void None %signature\n%l0 = OpLabel\nOpReturn\nOpFunctionEnd\n"
    return module("%r = OpFunctionCall %void %g40", functions=leaf + chain(function, 40))


def nested_branches():
    opening = "OpSelectionMerge %j{n} None\nOpBranchConditional %low %t{n} %j{n}\n%t{n} = OpLabel"
    closing = "\n".join(f"OpBranch %j{n}\n%j{n} = OpLabel" for n in reversed(range(2000)))
    return module(f"{chain(opening, 2000)}\n{closing}")


OVERSIZED = {
    "bytes": lambda: module() + bytes(17 << 20),
    "ids": lambda: module()[:12] + b"\xff" * 4 + module()[16:],
    "workgroup": lambda: assemble(text().replace("LocalSize 4 1 1", "LocalSize 65536 65536 9")),
    "variable": lambda: huge_variable(2**32 - 1),
    "deep types": lambda: module(
        "", "%t0 = OpTypeStruct %u32\n" + chain("%t{m} = OpTypeStruct %t{n}", 2000)
    ),
    "doubling types": lambda: module(
        "", "%t0 = OpTypeStruct %u32\n" + chain("%t{m} = OpTypeStruct %t{n} %t{n}", 60)
    ),
    "doubling calls": doubling_calls,
    "nested branches": nested_branches,
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized(name):
    with pytest.raises((InvalidModule, Unsupported), match=r"limit|more than|over \d+"):
        interpret(OVERSIZED[name](), arrays())
