"""IREE's host code: the functions that allocate buffers and dispatch a module's shaders.

IREE's compiler prints them after its `hal` phase, in MLIR's generic form. This module finds the
functions, the globals and their initializers in that text, for `host.py` to interpret.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tosa_harness import Unsupported
from tosa_harness.toolkit.graphs import Tensor, round_to, unsigned
from tosa_harness.toolkit.mlir import (
    DTYPES,
    Block,
    GenericModule,
    GenericOperation,
    Unreadable,
    read_generic,
)
from tosa_harness.toolkit.tensor_files import pack


@contextmanager
def _unsupported_if_unreadable() -> Iterator[None]:
    try:
        yield
    except (Unreadable, ValueError) as error:
        raise Unsupported(f"IREE's host code cannot be read: {error}") from None


@dataclass(frozen=True, eq=False)
class Function:
    """A function or an initializer. Its body is parsed when it is first called."""

    module: GenericModule
    body: slice

    @cached_property
    def blocks(self) -> dict[str, Block]:
        with _unsupported_if_unreadable():
            return self.module.blocks(self.body)

    def stores_to(self, name: str) -> bool:
        """Say whether the function sets a global. It is parsed only if it mentions that name."""
        return self.module.text.find(f"@{name}", self.body.start, self.body.stop) >= 0 and any(
            operation.name == "util.global.store" and operation.attrs["global"] == name
            for block in self.blocks.values()
            for operation in block.operations
        )


class HostCode:
    """The host code of one compiled module, which may hold the functions of many graphs."""

    def __init__(self, text: str) -> None:
        with _unsupported_if_unreadable():
            self._module = read_generic(text)
        self.functions: dict[str, Function] = {}
        self.globals: dict[str, GenericOperation] = {}
        self._initializers: list[Function] = []
        for member in self._module.operations:
            if member.name == "util.func":
                self.functions[member.attrs["sym_name"]] = Function(self._module, member.bodies[0])
            elif member.name == "util.initializer":
                self._initializers.append(Function(self._module, member.bodies[0]))
            elif member.name == "util.global":
                self.globals[member.attrs["sym_name"]] = member

    def initializers_of(self, name: str) -> list[Function]:
        """Return the initializers that set the global of this name."""
        return [function for function in self._initializers if function.stores_to(name)]

    def constant(self, operation: GenericOperation) -> Tensor:
        """Return the bytes of a `util.buffer.constant`, which may join several tensors."""
        with _unsupported_if_unreadable():
            tensors = self._module.tensors(operation.attrs["value"])
        parts = (pack(values, tensor_type.dtype) for tensor_type, values in tensors)
        return np.frombuffer(b"".join(parts), np.uint8)


def bits_of(attribute: Any, type_: str) -> int:
    """Return the bit pattern of a bool or number attribute, which is how `host` holds a scalar."""
    if isinstance(attribute, bool):
        return int(attribute)
    # MLIR prints a float either with a point, as in 1.0e+00, or as its bits in hex. The hex form is
    # read below, in the same way as an integer.
    if "." in attribute.text:
        return int(unsigned(round_to(DTYPES[type_], np.asarray(float(attribute.text)))))
    return int(attribute.text, 0) % (1 << width(type_))


def width(type_: str) -> int:
    """Return the bits of a scalar type. An `index` has 64."""
    return int(found[0]) if (found := re.search(r"\d+", type_)) else 64
