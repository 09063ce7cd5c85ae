"""The executor that runs a `Program` on the SPIR-V interpreter.

A `Program` is a list of compute dispatches over buffers, made by the backend `spirv` or `iree`.
Unlike a GPU, the interpreter knows which bytes are undefined and where each buffer ends, so it
reports undefined behaviour that a driver would let pass.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tosa_backends.poison import describe_unwritten
from tosa_backends.program import Binding, Buffer, Constants, Program, join_stages
from tosa_backends.spirv.errors import UndefinedBehavior
from tosa_backends.spirv.interpreter.dispatch import (
    STEP_LIMIT,
    SUBGROUP_SIZE,
    Range,
    dispatch,
)
from tosa_backends.spirv.interpreter.imprecision import Imprecision
from tosa_backends.spirv.interpreter.memory import Allocation
from tosa_backends.spirv.loading import load_kernel
from tosa_harness.toolkit.graphs import Tensor


class Interpreter:
    """An executor that checks for undefined behaviour as it runs.

    `passes` names the rewrites in `spirv.passes` to apply to each module first. A loop that is
    still running after `step_limit` units of work is reported as endless. `inexact` and
    `error_direction` make floats as inexact as Vulkan allows, as `Imprecision.of` describes.
    """

    def __init__(
        self,
        subgroup_size: int = SUBGROUP_SIZE,
        passes: Sequence[str] = (),
        step_limit: int = STEP_LIMIT,
        inexact: bool | Sequence[str] = False,
        error_direction: str = "mixed",
    ) -> None:
        self.imprecision = Imprecision.of(inexact, error_direction)
        precision = f", {self.imprecision}" if self.imprecision else ""
        self.device = f"interpreter (subgroups of {subgroup_size}{precision})"
        self.subgroup_size = subgroup_size
        self.passes: tuple[str, ...] = ()
        if passes:
            from tosa_backends.spirv.passes import check_names

            self.passes = check_names(passes)
        self.step_limit = step_limit
        # This pass accesses narrow elements by whole words, so buffers must be padded to words.
        self._size_unit = 4 if "emulate-narrow-types" in self.passes else 1

    def run(self, program: Program) -> dict[str, Tensor]:
        """Run the dispatches in order, and return the bytes of each output buffer."""
        allocations = {name: self._allocate(buffer) for name, buffer in program.buffers.items()}
        for each in program.dispatches:
            binary = _after_passes(each.binary, self.passes, each.specialization)
            kernel = load_kernel(binary, each.entry_point, each.specialization, self.imprecision)
            ranges = {  # by descriptor set, which is always 0, and binding number
                (0, number): self._range(binding, allocations[binding.buffer])
                for number, binding in each.bindings.items()
            }
            dispatch(
                kernel,
                ranges,
                each.groups,
                each.push_constants,
                self.subgroup_size,
                self.step_limit,
            )
            for range_ in ranges.values():
                # A buffer that is now fully written need no longer track undefined bits.
                range_.allocation.drop_shadow_if_defined()
        return {
            name: _read_back(name, allocations[name], program.buffers[name].size)
            for name in program.outputs
        }

    def code(self, program: Program) -> dict[str, str]:
        """Return the shaders' disassembly, keyed `spirv` before any pass and by name after each."""
        from tosa_backends.spirv.passes import stages

        shaders = dict.fromkeys((each.binary, each.specialization) for each in program.dispatches)
        return join_stages(stages(binary, self.passes, dict(values)) for binary, values in shaders)

    def _padded(self, size: int) -> int:
        return -(-size // self._size_unit) * self._size_unit

    def _allocate(self, buffer: Buffer) -> Allocation:
        size = self._padded(buffer.size)
        if buffer.contents is None:
            return Allocation.uninitialized(size)
        contents = buffer.contents.reshape(-1).view(np.uint8)
        if size == buffer.size:
            # A borrowed array is copied only if a dispatch writes to it.
            return Allocation(contents, borrowed=True)
        # The contents are defined and the padding is not. `undefined` masks the undefined bits.
        allocation = Allocation.uninitialized(size)
        assert allocation.undefined is not None
        allocation.data[: buffer.size], allocation.undefined[: buffer.size] = contents, 0
        return allocation

    def _range(self, binding: Binding, allocation: Allocation) -> Range:
        room = allocation.data.size - binding.offset
        if binding.offset < 0 or not 0 <= (binding.size or 0) <= room:
            raise UndefinedBehavior(
                f"out of bounds: {binding} is not within the buffer's {allocation.data.size} bytes"
            )
        size = room if binding.size is None else min(room, self._padded(binding.size))
        return Range(allocation, binding.offset, size)


@lru_cache(maxsize=512)
def _after_passes(binary: bytes, passes: tuple[str, ...], specialization: Constants) -> bytes:
    if not passes:
        return binary
    from tosa_backends.spirv.passes import run_passes

    return run_passes(binary, passes, dict(specialization))


def _read_back(name: str, allocation: Allocation, size: int) -> Tensor:
    """Return an output's bytes, all of which must have been written."""
    if allocation.undefined is not None and allocation.undefined[:size].any():
        raise UndefinedBehavior(describe_unwritten(name, allocation.undefined[:size]))
    allocation.copy_if_borrowed()
    return allocation.data[:size]
