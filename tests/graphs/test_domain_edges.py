"""An element that may lie outside its operator's domain leaves the other elements checked."""

import json

import pytest

from tests.command import write
from tests.graphs import legal
from tests.graphs.test_verdict import LEGAL, on_targets, results_of, statuses, wrong

SHIFT = {"dtype": "i8", "values": [0]}


def node(op, name, to=None, **inputs):
    outputs = {"outputs": {"output": {"dtype": to}}} if to else {}
    return {"op": op, "name": name, "inputs": inputs, **outputs}


def case(name, values, *graph):
    return {"name": name, "inputs": {"x": {"dtype": "f32", "values": values}}, "graph": graph}


SQUARE = node("mul", "s", input1="x", input2="x", shift=SHIFT)
CASES = [
    # The first square underflows, so that its range reaches below zero.
    case(
        "root_of_square",
        [1e-40, -3, 0.7, 5],
        SQUARE,
        node("pow", "y", input1="s", input2={"dtype": "f32", "values": [0.5]}),
    ),
    # The first product is -0 once it is rounded, but negative in a wider type.
    case(
        "root_of_underflow",
        [-1e-30, 3, 0.7, 5],
        node("mul", "s", input1="x", input2={"dtype": "f32", "values": [1e-30]}, shift=SHIFT),
        node("pow", "y", input1="s", input2={"dtype": "f32", "values": [0.5]}),
    ),
    # Only a cast to bool at zero may go either way.
    case("is_nonzero", [0, 0.3, 0.7, 5.1], SQUARE, node("cast", "y", "bool", input="s")),
    # The first square may or may not be flushed, so its reciprocal has no bound.
    case("pole", [1e-30, 0.3, 0.7, 5.1], SQUARE, node("reciprocal", "y", input1="s")),
    # Rounding may make the first difference negative, and then a NaN is cast to an integer.
    case(
        "nan_to_integer",
        [0.5] * 6 + [3, 4, 5, 6, 7, 8, 9, 10],
        node("exp", "a", input1="x"),
        node("sub", "d", input1="a", input2={"dtype": "f32", "values": [1.6487211]}),
        node("log", "l", input1="d"),
        node("cast", "y", "i32", input="l"),
        node("mul", "z", input1="y", input2="y", shift=SHIFT),
    )
    | {"results": ["y", "z"]},
]


def write_cases(folder, cases):
    """Only the draft casts a float to a bool."""
    write(folder / "t.yaml", json.dumps({"spec": "1.1", "cases": cases}))


@pytest.mark.parametrize(
    ("name", "at", "value"),
    [
        ("root_of_square", 1, "nan"),
        ("root_of_square", 0, 7),
        ("root_of_underflow", 1, "nan"),
        ("is_nonzero", 1, 0),
        ("pole", 1, 3),
        ("nan_to_integer", 13, 11),
    ],
)
def test_a_wrong_element_is_a_mismatch(tmp_path, name, at, value):
    targets = {
        "always": wrong("Overwrites", at=at, value=value) | {"spec": ["1.1"]},
        "fused": wrong("Overwrites", at=at, value=value, fused=True) | {"spec": ["1.1"]},
    }
    write_cases(tmp_path, [one for one in CASES if one["name"] == name])
    found = on_targets(tmp_path, "t.yaml", **targets)
    assert statuses(found) == {"always": ["mismatch"], "fused": ["mismatch"]}


def test_legal_backends_pass(tmp_path):
    write_cases(tmp_path, CASES)
    backends = [f"--backend={LEGAL}:{name}" for name in legal.NAMES]
    results = results_of(tmp_path, *backends, "t.yaml")
    assert len(results) == len(CASES) * len(backends)
    # Two backends round EXP down, and so really do cast a NaN.
    others = [(one["case"], one["status"]) for one in results if one["status"] != "pass"]
    assert others == [("nan_to_integer", "unpredictable")] * 2


def test_an_element_that_may_be_outside_the_domain_may_be_nan(tmp_path):
    write_cases(tmp_path, [one for one in CASES if one["name"] == "root_of_underflow"])
    target = wrong("Overwrites", at=0, value="nan") | {"spec": ["1.1"]}
    assert statuses(on_targets(tmp_path, "t.yaml", wide=target)) == {"wide": ["pass"]}
