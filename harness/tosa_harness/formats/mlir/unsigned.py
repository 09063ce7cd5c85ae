"""Reading CLAMP on an unsigned type, which MLIR allows and TOSA's signless integers cannot state.

Flipping the top bit of an unsigned integer gives a signed one, and keeps the order of values. So
the node becomes three that any backend can run: a flip, the operator on signed values, and a flip.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tosa_harness.formats.mlir.scope import Scope
from tosa_harness.formats.mlir.spelling import FLIP_BITS
from tosa_harness.tosa.graph import Node
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, TensorType


def only_orders(record: Operator) -> bool:
    """Say whether an operator holds its one operand against limits that are its attributes."""
    has_limits = any(attribute.kind == "element" for attribute in record.attributes.values())
    return has_limits and len(record.operands) == 1


def signed_limits(record: Operator, attrs: dict[str, Any], dtype: DType) -> dict[str, int]:
    """Flip the top bit of each limit, which was read as the signed integer that has its bits."""
    names = (name for name, attribute in record.attributes.items() if attribute.kind == "element")
    return {name: attrs[name] ^ dtype.min for name in names}


def add_between_flips(scope: Scope, node: Node) -> None:
    """Append a node that has `signed_limits`, with the flips of its operand and its result."""
    [source], [result], tensors = node.inputs, node.outputs, scope.tensors
    dtype, ones = tensors.types[source].dtype, (1,) * len(tensors.types[source].shape)
    top_bit = tensors.new("top_bit", TensorType(dtype, ones), np.full(ones, dtype.min, dtype.numpy))
    signed = scope.add(FLIP_BITS, [source, top_bit], f"{source}_signed")
    limited = tensors.like(f"{result}_signed", result)
    scope.nodes += [
        replace(node, inputs=(signed,), outputs=(limited,)),
        Node(FLIP_BITS, (limited, top_bit), (result,), {}, node.location),
    ]
