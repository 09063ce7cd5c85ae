"""The graphs that the fuzzer may draw: what the command line asks for, and a target can take.

A *target* is a backend with its settings. Its keys, such as `profiles` and `max_rank`, narrow the
cases that it runs. Drawing within them wastes far fewer graphs than filtering afterwards would.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tosa_harness.targets.build import TargetSpec
from tosa_harness.targets.interface import Interface
from tosa_harness.tosa.levels import MAX_RANK_8K
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import PROFILES, Mode
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version


def fuzzed_ops(version: Version) -> tuple[str, ...]:
    """List the operators of a version that compute results from operands."""
    records = operators_of(version).values()
    return tuple(op.name for op in records if op.operands and op.results and op.modes[0].outputs[0])


FUZZED = fuzzed_ops(DEFAULT_VERSION)
STRUCTURAL = tuple(name for name, op in OPERATORS.items() if op.runs_on_host)
"""The operators of control flow and variables."""


@dataclass(frozen=True)
class Space:
    """The operators, types and sizes from which graphs are drawn."""

    modes: Mapping[str, Sequence[Mode]]
    """The allowed rows of each operator's table of supported types. None is empty."""
    max_elements: int = 20_000
    max_rank: int = 32
    interface: Interface = field(default_factory=Interface)
    constant_operands: Collection[str] = ()
    """The operands, such as `weight`, that the target needs as constants."""
    dynamic_shapes: bool = False
    version: Version = DEFAULT_VERSION

    @classmethod
    def of(
        cls,
        ops: Sequence[str],
        dtypes: Sequence[str] = tuple(DType),
        version: Version = DEFAULT_VERSION,
    ) -> "Space":
        """Allow the modes of these operators whose first operand and results have these types."""
        allowed, records = {*dtypes, None, "shape"}, operators_of(version)
        found = {
            op: [
                mode
                for form in records[op].forms
                for mode in form.modes
                if {*mode.inputs[:1], *mode.outputs} <= allowed
            ]
            for op in ops
        }
        return cls({op: modes for op, modes in found.items() if modes}, version=version)

    def within(self, spec: TargetSpec) -> "Space":
        """Narrow the space to what a target takes."""
        modes = self.modes
        if spec.profiles is not None or spec.extensions is not None:
            claimed = {*(spec.profiles or PROFILES), *(spec.extensions or ())}
            modes = {
                op: [mode for mode in some if any(map(claimed.issuperset, mode.sufficient_claims))]
                for op, some in modes.items()
            }
        return replace(
            self,
            modes={op: some for op, some in modes.items() if some},
            max_elements=min(self.max_elements, spec.max_elements or self.max_elements),
            # Real compilers stop at the rank of level 8K, whatever their target says.
            max_rank=MAX_RANK_8K if spec.max_rank is None else spec.max_rank,
            interface=spec.interface,
            constant_operands=spec.constants,
            dynamic_shapes=spec.dynamic_shapes,
        )

    @property
    def computing_ops(self) -> list[str]:
        """The operators that compute tensors."""
        return [op for op in self.modes if op not in STRUCTURAL and not self.record(op).gives_shape]

    @property
    def shape_ops(self) -> list[str]:
        return [op for op in self.modes if self.record(op).computes_shape]

    def forms(self, op: str) -> Iterator[tuple[Operator, Sequence[Mode]]]:
        """Yield each form of an operator, with those of the allowed modes that are its own."""
        for form in (forms := self.record(op).forms):
            modes = self.modes[op]
            yield form, [m for m in modes if m in form.modes] if len(forms) > 1 else modes

    def record(self, op: str) -> Operator:
        return operators_of(self.version)[op]

    def holds(self, tensor_type: TensorType) -> bool:
        return tensor_type.size <= self.max_elements and (
            len(tensor_type.shape) <= self.max_rank or tensor_type.dtype == "shape"
        )

    def takes(self, dtype: DType) -> bool:
        return self.interface.takes is None or dtype in self.interface.takes

    def returns(self, dtype: DType) -> bool:
        return self.interface.returns is None or dtype in self.interface.returns
