"""The part of `desc.json` that tells Arm's runner how to judge a test."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.formats.flatbuffer.schema import TYPE_NAMES, Document
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.modes import PROFILES
from tosa_harness.tosa.needs import claims_needed
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.precision import exact, exp_error_base, ordering
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.validate import call_of

_WITHOUT_BOUNDS_FILE = ("EXACT", "ULP", "REDUCE_PRODUCT", "MAX_RELATIVE")
NO_TEST_SET = -1


def _mode(name: str, **info: Any) -> Document:
    return {"mode": name} | ({f"{name.lower()}_info": info} if info else {})


def _ulp(count: float) -> Callable[[Call], Document]:
    return lambda _: _mode("ULP", ulp=count)


def _periodic(**info: float) -> Document:
    return _mode("ABS_ERROR", bound_as_magnitude=True, normal_divisor=2, **info)


def _resize(call: Call) -> Document:
    largest = np.fmin(np.abs(call.input.astype(np.float64)).max(), 1e300)  # JSON has no infinity
    return _mode("MAX_RELATIVE", max=float(largest), scale=0.006, ulp_bound=20.0)


def _cast(call: Call) -> Document:
    towards_zero = {"ulp_lower": 1.0} if call.operand_types[0].dtype.is_float else {}
    return _mode("ULP", ulp=0.5, **towards_zero)


_FLOAT_RULES: dict[str, Callable[[Call], Document]] = {
    **dict.fromkeys(("add", "sub", "mul", "ceil", "floor"), _ulp(0.5)),
    "reciprocal": _ulp(1),
    "rsqrt": _ulp(2),
    "erf": _ulp(5),
    "cast": _cast,
    "sigmoid": lambda _: _mode("ABS_ERROR"),
    "log": lambda _: _mode("ABS_ERROR", lower_bound=0.5),
    "exp": lambda call: _mode("ABS_ERROR", base_bound=exp_error_base(call)),
    "tanh": lambda call: _mode("ABS_ERROR", lower_bound=0.5, base_bound=4 * exp_error_base(call)),
    "cos": lambda _: _periodic(base_bound=1),
    "sin": lambda call: _periodic(base_bound=2, max_compare=np.pi * call.types.output.normal_min),
    "pow": lambda _: _mode("PRECOMPUTED"),
    "resize": _resize,
    "reduce_product": lambda call: _mode("REDUCE_PRODUCT", n=call.input.shape[call.axis]),
}


def _dot_product(call: Call, test_set: int | None) -> Document:
    ksb = Evaluation(call).bounds[0].ksb
    assert ksb is not None
    # Other data than a test set has no statistics to meet: the bound on each element implies this.
    variance = (2 * ksb) ** 2 if test_set is None else 1.6 * ksb
    number = NO_TEST_SET if test_set is None else test_set
    return _mode("DOT_PRODUCT", s=number, ksb=ksb, abs_bound=2 * ksb, variance_error_bound=variance)


def _is_exact(graph: Graph, node: Node) -> bool:
    if node.attrs.get("rounding_mode") == "INEXACT_ROUND":
        return False
    floats = any(graph.types[name].dtype.is_float for name in node.outputs)
    rule = call_of(graph, node).op.precision.bounds
    return not floats or rule in (exact.bounds, ordering.bounds)


def _rule(trial: Trial) -> Document:
    """Return how the outputs are judged."""
    graph = trial.graph
    if all(_is_exact(*found) for found in graph.walk()):
        return _mode("EXACT")
    node, *others = graph.nodes
    if others or node.regions:
        raise Unsupported(
            "Arm's runner has no rule for an inexact operator among others: any result would pass"
        )
    values = graph.constants | trial.inputs
    call = call_of(graph, node, [values[name] for name in node.inputs])
    if node.op == "rescale":
        return _mode("RESCALE_INEXACT", unsigned_data=call.output_unsigned)
    if node.op in _FLOAT_RULES:
        return _FLOAT_RULES[node.op](call)
    return _dot_product(call, trial.test_set)


def judging(trial: Trial) -> Document:
    """Describe the outcome that a test must have, and what it needs of an implementation."""
    graph = trial.graph
    if "custom" in graph.ops:
        raise Unsupported("Arm's runner has no CUSTOM operators")
    if any(graph.types[name].dtype == "shape" for name in graph.outputs if name in graph.types):
        raise Unsupported("an output of an Arm test cannot be a shape")
    rule = None if trial.invalid else _rule(trial)
    profiles, extensions = claims_needed(graph)
    description: Document = {
        "version": "1.2",
        "expected_failure": trial.invalid,
        "test_requirements": {
            "profiles_supported": [f"tosa-{name.lower()}" for name in profiles or PROFILES],
            "extensions_required": [f"tosa-{name.lower()}" for name in extensions],
            "bounds_file_required": rule is not None and rule["mode"] not in _WITHOUT_BOUNDS_FILE,
        },
    }
    if rule is not None:
        types = {name: graph.types[name] for name in graph.outputs}
        tensors = {
            name: rule | {"data_type": TYPE_NAMES[held.dtype], "shape": held.shape}
            for name, held in types.items()
        }
        description["meta"] = {"compliance": {"version": "1.2", "tensors": tensors}}
    return description
