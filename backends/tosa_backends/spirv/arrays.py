"""`interpret`: runs one dispatch of any compute module on numpy arrays, in the interpreter.

This is the interpreter's public entry, which `tosa_backends.spirv` exports for users who want to
run or check a shader of their own. The backends go through `executor` instead.
"""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from tosa_backends.program import Constants
from tosa_backends.spirv.interpreter.dispatch import (
    STEP_LIMIT,
    SUBGROUP_SIZE,
    Range,
    dispatch,
)
from tosa_backends.spirv.interpreter.imprecision import Imprecision
from tosa_backends.spirv.interpreter.memory import Allocation
from tosa_backends.spirv.loading import load_kernel
from tosa_backends.spirv.specialization import Specialization, by_spec_id
from tosa_harness.toolkit.graphs import Tensor


def interpret(
    binary: bytes,
    buffers: Mapping[Any, Tensor],
    groups: Sequence[int] = (1, 1, 1),
    *,
    entry_point: str | None = None,
    push_constants: bytes | Tensor = b"",
    specialization: Specialization | None = None,
    subgroup_size: int = SUBGROUP_SIZE,
    step_limit: int = STEP_LIMIT,
    inexact: bool | Sequence[str] = False,
    error_direction: str = "mixed",
) -> None:
    """Run one dispatch of a compute module. The arrays change in place.

    `buffers` is keyed by binding in set 0, or by `(set, binding)`, and `specialization` by SpecId.
    `inexact` makes floats as inexact as Vulkan allows, as `Imprecision.of` describes.
    Raises `InvalidModule`, `Unsupported` or `UndefinedBehavior`.
    """
    if not 1 <= len(groups) <= 3:
        raise ValueError(f"groups is {groups}, and must have one to three numbers")
    # An axis that is left out has one workgroup.
    x, y, z, *_ = *map(operator.index, groups), 1, 1
    constants = Constants(by_spec_id(specialization).items())
    imprecision = Imprecision.of(inexact, error_direction)
    kernel = load_kernel(memoryview(binary).tobytes(), entry_point, constants, imprecision)
    pushed = (
        push_constants.tobytes()
        if isinstance(push_constants, np.ndarray | np.generic)
        else push_constants
    )
    dispatch(kernel, _ranges(buffers), (x, y, z), pushed, subgroup_size, step_limit)


def _ranges(buffers: Mapping[Any, Tensor]) -> dict[tuple[int, int], Range]:
    """Put arrays that overlap in one allocation, so that races between them are seen."""
    # Each span is an array's first address, its end, its set and binding, and its bytes.
    spans = []
    for key, array in buffers.items():
        if (
            not isinstance(array, np.ndarray)
            or not array.flags.c_contiguous
            or array.dtype.hasobject
        ):
            raise ValueError(f"binding {key} must be a C-contiguous numpy array")
        data = array.reshape(-1).view(np.uint8)
        spans.append((*byte_bounds(data), key if isinstance(key, tuple) else (0, key), data))
    # A cluster is a series of spans that overlap. Its allocation views the memory of them all.
    clusters: list[list[Any]] = []
    for span in sorted(spans, key=lambda span: span[:2]):
        if not clusters or span[0] >= max(end for _, end, *_ in clusters[-1]):
            clusters.append([])
        clusters[-1].append(span)
    ranges: dict[tuple[int, int], Range] = {}
    for cluster in clusters:
        low, _, _, first = cluster[0]
        size = max(end for _, end, *_ in cluster) - low
        # `as_strided` stretches the first array's view over the whole cluster, without a copy. That
        # stays within valid memory, as the arrays overlap with no gaps.
        allocation = Allocation(as_strided(first, (size,), (1,)) if cluster[1:] else first)
        ranges |= {
            key: Range(allocation, start - low, data.size) for start, _, key, data in cluster
        }
    return ranges
