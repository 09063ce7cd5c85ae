"""The interpreter's quicker ways with large dispatches change no result and no report."""

from itertools import combinations

import numpy as np
import pytest

from tests.spirv.glsl import GROUPS, arrays, compile_glsl, shaders
from tests.spirv.random_glsl import random_shader
from tosa_backends.spirv import UndefinedBehavior, interpret
from tosa_backends.spirv.interpreter import steps
from tosa_backends.spirv.interpreter.compaction import Compactable

DIVERGENT = {f"random_{seed}": random_shader(seed) for seed in range(1, 5)} | shaders("control")
WRONG = {
    "read": "if (ID % 3u == 1u) put(ints[ID * 100u]);",
    "race": "if (ID % 3u == 1u) { if (ID > 50u) results[ID / 6u] = 1u; }",
    "undefined_going_in": "uint x = 1u << (ID / 3u); if (ID % 5u == 4u) put(x);",
    "undefined_coming_out": "uint x = 1u; if (ID % 5u == 4u) x <<= ID / 3u; put(x);",
    "undefined_beside_an_undefined_arm": (
        "uint x = 1u << ID, wide = gl_NumWorkGroups.x * 20u;"
        "if (ID < 9u) x = U(0) << wide; if (ID > 100u) put(x);"
    ),
    "never_written": "uint x; if (ID % 7u != 3u || ID < 40u) x = U(0); put(x);",
    "division": "uint x = 0u; for (uint i = 0u; i < ID; i++) x += 9u / (150u - i); put(x);",
    "endless": "uint x = ID; while (x != 0u) x = x == 170u ? x : x / 2u; put(x);",
}


def outcome(body):
    buffers = arrays()
    try:
        interpret(compile_glsl(body), buffers, GROUPS, step_limit=20_000)
    except UndefinedBehavior as error:
        return str(error)
    return [array.tobytes() for array in buffers.values()]


@pytest.mark.parametrize("name", [*DIVERGENT, *WRONG])
def test_compacting_lanes_changes_nothing(name, monkeypatch):
    body = DIVERGENT.get(name) or f"void main() {{ {WRONG[name]} }}"
    monkeypatch.setattr(Compactable, "is_worth_it", lambda *_: False)
    never = outcome(body)
    assert isinstance(never, str) == (name in WRONG)
    monkeypatch.setattr(Compactable, "is_worth_it", Compactable.is_possible)
    monkeypatch.setattr(steps, "_LEAST_COMPACTED_LOOP", 2)
    assert outcome(body) == never


STRIDED = """
struct Access { uint writes, stride, offset, lanes; };
layout(push_constant) uniform Accesses { Access all[4]; };
#define ACCESS(a) if (ID < a.lanes) { uint at = ID * a.stride + a.offset; \\
    if (a.writes != 0u) results[at] = sum; else sum += results[at]; }
void main() { uint sum = 0u; ACCESS(all[0]) ACCESS(all[1]) ACCESS(all[2]) ACCESS(all[3]) }
"""


def has_race(first, second):
    """Say whether two different invocations make these two accesses to one element."""
    cells = [np.arange(lanes) * stride + offset for _, stride, offset, lanes in (first, second)]
    _, *invocations = np.intersect1d(*cells, assume_unique=True, return_indices=True)
    return bool(first[0] or second[0]) and not np.array_equal(*invocations)


def test_races_between_strided_accesses():
    random, races = np.random.default_rng(0), 0
    for _ in range(300):
        size, stride = random.choice([64, 4096, 20480]), random.integers(1, 5)
        accesses = [
            (
                random.integers(2),
                stride if random.random() < 0.9 else 1,
                random.choice(
                    [0, 0, 0, 1, 2, stride, size * stride - stride, size * stride, 16384]
                ),
                size if random.random() < 0.8 else random.integers(1, size),
            )
            for _ in range(4)
        ]
        arguments = compile_glsl(STRIDED), {2: np.zeros(200_000, np.uint32)}, (size // 32, 1, 1)
        if any(has_race(*pair) for pair in combinations(accesses, 2)):
            races += 1
            with pytest.raises(UndefinedBehavior, match="data race"):
                interpret(*arguments, push_constants=np.uint32(accesses))
        else:
            interpret(*arguments, push_constants=np.uint32(accesses))
    assert 60 < races < 240
