"""The part of `desc.json` that tells Arm's test runner how to judge a test.

Arm's verifier has a *mode* for each kind of precision rule, with that rule's numbers as the mode's
`info`. This module translates the rule in an operator's definition (`tosa/record.py`) into those
terms. For most modes the runner also needs a *bounds file*, which Arm's reference model writes: it
holds the part of the rule that differs from element to element.
"""

from typing import Any

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.formats.arm_files import PART_SUFFIXES
from tosa_harness.formats.flatbuffer.packing import part_types
from tosa_harness.formats.flatbuffer.schema import TYPE_NAMES, Document
from tosa_harness.tosa import precision
from tosa_harness.tosa.bounds import DotProductLimits
from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.extensions import claims_needed
from tosa_harness.tosa.lookup import records_in
from tosa_harness.tosa.modes import PROFILES
from tosa_harness.tosa.operators.conversion import ConversionRounding, RescaleRounding
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.validate import call_of, validate

_MODES_WITHOUT_BOUNDS_FILE = ("EXACT", "ULP", "REDUCE_PRODUCT", "MAX_RELATIVE")
_FORMAT_VERSION = "1.2"
"""The version of Arm's format for `desc.json`, which is not that of the specification."""
NO_TEST_SET = -1
"""Arm's number for data that is none of the specification's six sets for dot products."""


def compliance_of(trial: Trial) -> Document:
    """Describe the outcome that a test must have, and what it requires of an implementation.

    A trial is a graph with its data. Raises `Unsupported` for one that Arm's runner cannot judge.
    """
    graph = trial.graph
    if any(record.is_custom for record in records_in(graph)):
        raise Unsupported("Arm's runner has no CUSTOM operators")
    mode = None if trial.invalid else _mode_of_outputs(trial)
    profiles, extensions = claims_needed(graph)
    has_bounds_file = mode is not None and mode["mode"] not in _MODES_WITHOUT_BOUNDS_FILE
    description: Document = {
        "version": _FORMAT_VERSION,
        "expected_failure": trial.invalid,
        "test_requirements": {
            "profiles_supported": [f"tosa-{name.lower()}" for name in profiles or PROFILES],
            "extensions_required": [f"tosa-{name.lower()}" for name in extensions],
            "bounds_file_required": has_bounds_file,
        },
    }
    if mode is not None:
        types = {
            name + suffix: part
            for name in graph.outputs
            for suffix, part in zip(PART_SUFFIXES, part_types(graph.types[name]), strict=False)
        }
        tensors = {
            name: mode | {"data_type": TYPE_NAMES[tensor_type.dtype], "shape": tensor_type.shape}
            for name, tensor_type in types.items()
        }
        description["meta"] = {"compliance": {"version": _FORMAT_VERSION, "tensors": tensors}}
    return description


def _mode_of_outputs(trial: Trial) -> Document:
    """Return the mode by which Arm's runner is to judge all the graph's outputs."""
    graph = trial.graph
    try:
        validate(graph, trial.inputs)
    except InvalidGraph as error:
        raise Unsupported(f"no result is right: {error}") from None
    calls = (call_of(region, node) for region, node in graph.walk())
    if all(call.op.precision.rule.is_exact(call) for call in calls):
        return _mode("EXACT")
    node, *others = graph.nodes
    if others or node.regions:
        raise Unsupported(
            "Arm's runner has no rule for an inexact operator among others: any result would pass"
        )
    if any(graph.types[name].dtype.is_coded for name in graph.outputs):
        raise Unsupported("the rule for an inexact block-scaled result has no form in Arm's terms")
    values = graph.constants | trial.inputs
    call = call_of(graph, node, [values[name] for name in node.inputs])
    with np.errstate(invalid="ignore"):  # the operands may hold signalling NaNs
        return _mode_of_rule(call, trial.test_set)


def _mode(name: str, **info: Any) -> Document:
    return {"mode": name} | ({f"{name.lower()}_info": info} if info else {})


def _mode_of_rule(call: Call, test_set: int | None) -> Document:
    """State the precision rule of an inexact call in Arm's terms."""
    match rule := call.op.precision.rule:
        case precision.Ulps():
            return _mode("ULP", ulp=rule.count_for(call))
        case ConversionRounding():
            # A CAST that may round towards zero can fall a whole ULP short, which is Arm's
            # `ulp_lower`.
            return _mode("ULP", ulp=0.5, **({"ulp_lower": 1.0} if rule.may_truncate(call) else {}))
        case RescaleRounding():
            return _mode("RESCALE_INEXACT", unsigned_data=call.output_unsigned)
        case precision.ScaledError():
            return _scaled_error(rule, call)
        case precision.RelativeToLargest():
            largest = float(np.fmin(rule.largest_input(call), 1e300))  # JSON has no infinity
            return _mode("MAX_RELATIVE", max=largest, scale=rule.share, ulp_bound=rule.ulps)
        case precision.RoundedProduct():
            return _mode("REDUCE_PRODUCT", n=rule.factors(call))
        case precision.ComputedError():
            return _mode("PRECOMPUTED")
        case precision.DotProduct():
            return _dot_product(rule.roundings(call), rule.limits(call), test_set)
    raise Unsupported(f"Arm's runner has no mode for the precision rule of {call.op.name.upper()}")


def _scaled_error(rule: precision.ScaledError, call: Call) -> Document:
    """State a rule such as EXP's as Arm's ABS_ERROR mode, leaving out the fields that are not set.

    The keys are Arm's names. The parts that differ by element, the rule's `element_scale` or
    `magnitude`, are in the bounds file instead.
    """
    dtype = call.types.output
    info = {
        "bound_as_magnitude": rule.magnitude is not None,
        "normal_divisor": None if rule.normal_divisor == 1 else rule.normal_divisor,
        "lower_bound": rule.lower_bound,
        "base_bound": rule.base_scale(dtype),
        "max_compare": rule.least_normals * dtype.normal_min,
    }
    return _mode("ABS_ERROR", **{key: value for key, value in info.items() if value})


def _dot_product(ksb: int, limits: DotProductLimits, test_set: int | None) -> Document:
    """State the rule of a dot product. `ksb` is the number of roundings that each sum has."""
    # Only a test set has a limit on variance. For other data, state one that is always met.
    variance = limits.error**2 if test_set is None else limits.variance
    number = NO_TEST_SET if test_set is None else test_set
    return _mode(
        "DOT_PRODUCT", s=number, ksb=ksb, abs_bound=limits.error, variance_error_bound=variance
    )
