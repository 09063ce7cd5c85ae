"""Reading a module of any dialect that MLIR printed in the generic form.

`module.py` and `reader.py` turn TOSA functions into graphs. This module stops at the operations,
for a backend that has to interpret a compiler's own output. It uses the same scanner, and likewise
parses a function's body only when it is asked for.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from tosa_harness.formats.mlir.module import Module
from tosa_harness.formats.mlir.operations import Operation, block_label, generic_form, result_names
from tosa_harness.formats.mlir.scanner import Elements, Scanner
from tosa_harness.formats.mlir.values import tensor
from tosa_harness.tosa.types import Tensor, TensorType

ENTRY_BLOCK = "^bb0"
"""The label of a region's first block, which the text may leave out."""


@dataclass
class GenericOperation(Operation):
    """An operation whose regions are not parsed yet. `GenericModule.blocks` parses one."""

    bodies: list[slice] = field(default_factory=list)
    """For each region, the span of the text between its braces."""


@dataclass
class Block:
    """A basic block: the `%names` of its arguments, and its operations in order."""

    arguments: list[str]
    operations: list[GenericOperation] = field(default_factory=list)


@dataclass
class GenericModule(Module):
    """The operations of a module, with the text and the aliases that they refer to."""

    operations: list[GenericOperation] = field(default_factory=list)

    def read_member(self, scanner: Scanner) -> None:
        """Keep any top-level operation, where `Module` takes only functions and variables.

        `Module.declare` calls this for each one.
        """
        op = _operation(scanner)
        if op.name == "builtin.module":
            self.operations += self.blocks(op.bodies[0])[ENTRY_BLOCK].operations
        else:
            self.operations.append(op)

    def blocks(self, body: slice) -> dict[str, Block]:
        """Parse a region, and return its blocks by their labels."""
        scanner = self.scanner(body.start)
        blocks = {ENTRY_BLOCK: (block := Block([]))}
        while scanner.at < body.stop:
            if label := block_label(scanner):
                name, arguments = label
                block = blocks[name] = Block(arguments)
            else:
                block.operations.append(_operation(scanner))
        return blocks

    def tensors(self, attribute: Any) -> list[tuple[TensorType, Tensor]]:
        """Read a `dense` attribute, or each in the list that a dialect's attribute holds.

        A vector is read as a tensor. Raises `ValueError` for values that cannot be read.
        """
        if isinstance(attribute, Elements):
            as_tensor = replace(attribute, type=attribute.type.replace("vector<", "tensor<", 1))
            return [tensor(self, as_tensor)]
        if not isinstance(attribute, str) or "[" not in attribute:
            raise ValueError(f"{str(attribute)[:200]} holds no tensors")
        # The scanner keeps a dialect's attribute as its text, such as `#name<[dense<1> : ...]>`.
        # That text is scanned here as a file of its own, from its first `[`.
        inner, found = GenericModule(attribute, self.file, aliases=self.aliases), []
        scanner = inner.scanner(attribute.index("[") + 1)
        while not scanner.take("]"):
            found += inner.tensors(scanner.attribute())
            scanner.take(",")
        return found


def read_generic(text: str) -> GenericModule:
    """Read the operations at a module's top level. Raises `Unreadable` for any other text."""
    module = GenericModule(text, file="")
    module.declare()
    return module


def _operation(scanner: Scanner) -> GenericOperation:
    def skip_region() -> slice:
        if not scanner.sees("{"):
            raise scanner.expected("a region")
        return scanner.skip_brackets()

    at, results = scanner.at, result_names(scanner)
    op = GenericOperation(scanner.name(), at, results)
    op.bodies = generic_form(scanner, op, skip_region)
    op.location = scanner.location()
    return op
