"""Interprets IREE's host code in place of its runtime, so that its SPIR-V can run on any executor.

The host code is the MLIR that allocates a module's buffers and launches its shaders. Its device
commands go to a `Queue`, which turns them into `Program`s for an executor: the SPIR-V interpreter,
WebGPU or Vulkan. This module holds a buffer as a `Binding` that always has a
size; a command buffer as a list of functions; and a scalar as its bit pattern. Fences, devices and
flags are all None, because commands simply run in order. A fill is a `queue.copy` of one scalar,
which repeats its source to the end of the target.
"""

import math
import operator
import struct
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.arena import round_up
from tosa_backends.iree.host_code import Function, HostCode, bits_of, width
from tosa_backends.iree.queue import Queue
from tosa_backends.program import Binding, Dispatch
from tosa_harness import Unsupported
from tosa_harness.toolkit.graphs import Shape, Tensor
from tosa_harness.toolkit.mlir import ENTRY_BLOCK, GenericOperation

BindingTable = Sequence[Binding]
"""The buffers that a reusable command buffer refers to by number. Each submission supplies them."""

_WHOLE_BUFFER = (1 << 64) - 1
"""As a size, this means the rest of the buffer."""

_IGNORED = frozenset(
    """
    hal.buffer.assert hal.buffer_usage hal.buffer_view.assert hal.command_buffer.execution_barrier
    hal.command_buffer.finalize hal.device.allocator hal.device.queue.barrier
    hal.device.queue.dealloca hal.device.queue.flush hal.element_type hal.encoding_type
    hal.fence.await hal.fence.create hal.fence.join hal.fence.signal hal.memory_type util.null
    util.status.check_ok
    """.split()  # noqa: SIM905
)
"""The operations that only check, synchronize or release, or whose result nothing here needs."""

_UNSIGNED_OPS: dict[str, Callable[..., Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "ceildivui": lambda a, b: -(-a // b),
    "maxui": max,
    "minui": min,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": operator.lshift,
    "shrui": operator.rshift,
    **dict.fromkeys(("bitcast", "extui", "index_castui", "trunci"), int),
}
_SIGNED_OPS: dict[str, Callable[..., Any]] = {
    "divsi": lambda a, b: math.trunc(Fraction(a, b)),
    "remsi": lambda a, b: a - b * math.trunc(Fraction(a, b)),
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
    "maxsi": max,
    "minsi": min,
    "shrsi": operator.rshift,
    **dict.fromkeys(("extsi", "index_cast"), int),
}
_PREDICATES = (operator.eq, operator.ne, *(operator.lt, operator.le, operator.gt, operator.ge) * 2)
"""The comparisons of `arith.cmpi`, by the number of its predicate. The signed ones come first."""

_FIRST_UNSIGNED_PREDICATE = 6


class Contents(NamedTuple):
    """A tensor as a function takes or gives it: its bytes, and its shape."""

    data: Tensor
    shape: Shape


class _View(NamedTuple):
    """A buffer with the shape of the tensor in it, from which host code reads dynamic sizes."""

    buffer: Binding
    shape: Shape


class Host:
    """Runs one call of a compiled function, and only the global initializers that it depends on.

    `shaders` holds the module's SPIR-V binaries by file name.
    """

    def __init__(self, code: HostCode, shaders: Mapping[str, bytes], queue: Queue) -> None:
        self.code, self.shaders, self.queue = code, shaders, queue
        self._globals: dict[str, Any] = {}
        self._initialized: set[Function] = set()

    def run(self, function: str, inputs: Sequence[Contents]) -> list[Contents]:
        """Call a function on its input tensors, and return its results."""
        arguments = [_View(self.queue.upload("input", one.data), one.shape) for one in inputs]
        views = self._call(self.code.functions[function], arguments)
        results = self.queue.finish([view.buffer for view in views])
        return [Contents(data, view.shape) for data, view in zip(results, views, strict=True)]

    def _call(self, function: Function, block_arguments: Sequence[Any]) -> Sequence[Any]:
        """Run a function block by block, and return its results.

        MLIR has no phis: a branch passes values to the arguments of the block that it goes to.

            "cf.cond_br"(%condition, %a, %b)[^then, ^else] <{operandSegmentSizes = ...}>
        """
        values: dict[str, Any] = {}
        block = function.blocks[ENTRY_BLOCK]
        while True:
            values.update(zip(block.arguments, block_arguments, strict=True))
            *body, last = block.operations
            for operation in body:
                result = self._execute(operation, [values[name] for name in operation.operands])
                results = [result] if len(operation.results) == 1 else result or ()
                values.update(zip(operation.results, results, strict=False))
            block_arguments = [values[name] for name in last.operands]
            if last.name == "util.return":
                return block_arguments
            taken = 0
            if last.name == "cf.cond_br":
                [condition], *branches = _operand_groups(last, block_arguments)
                taken = 0 if condition else 1
                block_arguments = branches[taken]
            elif last.name != "cf.br":
                raise _unknown(last)
            block = function.blocks[last.successors[taken]]

    def _execute(self, operation: GenericOperation, operands: list[Any]) -> Any:
        """Execute an operation that is not a terminator, and return its result or results.

        Operations are matched without their dialect, `hal` or `util`. The operands that a pattern
        skips are those that mean nothing here: the device, its queue affinity, fences and flags.
        """
        dialect, _, name = operation.name.partition(".")
        if operation.name in _IGNORED:
            return None
        if dialect == "arith":
            return _arithmetic(operation, name, operands)
        if name.startswith("command_buffer."):
            return self._record(operation, operands)
        queue = self.queue
        match name, operands:
            case "call", _:
                results = self._call(self.code.functions[operation.attrs["callee"]], operands)
                return results[0] if len(results) == 1 else results
            case "assume.int", _:
                return operands[0] if len(operands) == 1 else operands
            case "align", [size, alignment]:
                return round_up(size, alignment)
            case "global.load", _:
                return self._global(operation.attrs["global"], operation.result_types[0])
            case "global.store", [value]:
                self._globals[operation.attrs["global"]] = value
            case "buffer.constant", _:
                return queue.upload("constant", self.code.constant(operation))
            case "allocator.import", [*_, source, offset, size]:
                return 1, _subrange(source, offset, size)  # the first result says that it succeeded
            case "allocator.allocate" | "device.queue.alloca", [*_, size]:
                return queue.allocate("buffer", size)
            case "ex.file.from_memory", [_, _, source, offset, size, _]:
                return _subrange(source, offset, size)
            case "buffer_view.buffer", [view]:
                return view.buffer
            case "buffer_view.dim", [view]:
                return view.shape[int(operation.attrs["index"].text)]
            case "buffer_view.create", [buffer, offset, size, _, _, *shape]:
                return _View(_subrange(buffer, offset, size), tuple(shape))
            case "buffer.subspan", [buffer, offset, size]:
                return _subrange(buffer, offset, size)
            case "buffer.load", [buffer, offset]:
                bits = width(operation.result_types[0])
                data = queue.peek(_subrange(buffer, offset, -(-bits // 8)))
                return int.from_bytes(data.tobytes(), "little") % (1 << bits)
            case "buffer.store", [value, buffer, offset]:
                source = self._upload_scalar(value, operation.operand_types[0])
                queue.copy(source, _subrange(buffer, offset, source.size or 0))
            case "executable.lookup.function", _:
                executable, _, entry = operation.attrs["entry_point"].split("::")
                return self._shader(executable, entry), entry
            case "device.queue.copy" | "device.queue.read" | "device.queue.update", [
                *_, source, source_at, target, target_at, size
            ]:  # fmt: skip
                queue.copy(_subrange(source, source_at, size), _subrange(target, target_at, size))
            case "device.queue.fill", [*_, target, offset, size, value]:
                source = self._upload_scalar(value, operation.operand_types[-1])
                queue.copy(source, _subrange(target, offset, size))
            case "device.queue.execute" | "device.queue.execute.indirect", [
                _, _, _, _, commands, *listed
            ]:  # fmt: skip
                # The binding table comes as all its buffers, then their offsets, then their sizes.
                count = len(listed) // 3
                table = list(map(_subrange, listed[:count], listed[count:], listed[2 * count :]))
                for command in commands:
                    command(table)
            case _:
                raise _unknown(operation)
        return None

    def _record(self, operation: GenericOperation, operands: list[Any]) -> Any:
        """Execute a `hal.command_buffer` operation, by adding a function to the buffer's list.

        The function runs when the command buffer is submitted. Only then is the binding table
        known, in which a command's buffers may have to be looked up.
        """
        queue = self.queue

        def copy(source: Sequence[Any], target: Sequence[Any]) -> Callable[[BindingTable], None]:
            return lambda table: queue.copy(
                _resolve_range(table, *source), _resolve_range(table, *target)
            )

        match operation.name.removeprefix("hal.command_buffer."), operands:
            case "create", _:
                return []
            # `skip` and `at` are the offsets in the source and in the target. `*_` skips the size
            # of the source, which only an update has.
            case "copy_buffer" | "update_buffer", [commands, source, *_, skip, target, at, size]:
                commands.append(copy((source, skip, size), (target, at, size)))
            case "fill_buffer", [commands, target, offset, size, value]:
                source = self._upload_scalar(value, operation.operand_types[-1])
                commands.append(copy((source, 0, _WHOLE_BUFFER), (target, offset, size)))
            case "dispatch", [commands, _, (shader, entry), x, y, z, *_]:
                *_, constants, buffers, offsets, sizes = _operand_groups(operation, operands)
                pushed = struct.pack(f"<{len(constants)}I", *constants)

                def dispatch(table: BindingTable) -> None:
                    ranges = zip(buffers, offsets, sizes, strict=True)
                    bindings = dict(enumerate(_resolve_range(table, *each) for each in ranges))
                    queue.dispatches.append(Dispatch(shader, bindings, (x, y, z), entry, pushed))

                commands.append(dispatch)
            case _:
                raise _unknown(operation)
        return None

    def _global(self, name: str, type_: str) -> Any:
        """Return a global's value, running its initializers on first use."""
        # The initializers of these would query a real device, and no command here needs their
        # values: a shader is found by its name.
        if type_ in ("!hal.device", "!hal.executable"):
            return None
        if name not in self._globals:
            initial = self.code.globals[name].attrs.get("initial_value")
            self._globals[name] = None if initial is None else bits_of(initial, type_)
            for initializer in self.code.initializers_of(name):
                if initializer not in self._initialized:
                    self._initialized.add(initializer)
                    self._call(initializer, [])
        return self._globals[name]

    def _upload_scalar(self, value: int, type_: str) -> Binding:
        data = value.to_bytes(-(-width(type_) // 8), "little")
        return self.queue.upload("pattern", np.frombuffer(data, np.uint8))

    def _shader(self, executable: str, entry: str) -> bytes:
        ending = f"_{executable}_{entry}.spv"
        return next(binary for name, binary in self.shaders.items() if name.endswith(ending))


def _unknown(operation: GenericOperation) -> Unsupported:
    return Unsupported(f"IREE's host code uses {operation.name}, which only its runtime can run")


def _operand_groups(operation: GenericOperation, operands: list[Any]) -> list[list[Any]]:
    """Split an operation's operands into the groups that its `operandSegmentSizes` gives."""
    sizes = (int(size.text) for size in operation.attrs["operandSegmentSizes"])
    return [operands[start:end] for start, end in pairwise([0, *accumulate(sizes)])]


def _subrange(whole: Binding, offset: int, size: int) -> Binding:
    size = (whole.size or 0) - offset if size == _WHOLE_BUFFER else size
    return Binding(whole.buffer, whole.offset + offset, size)


def _resolve_range(table: BindingTable, buffer: Binding | int, offset: int, size: int) -> Binding:
    """Return a range of a buffer that is given directly, or by its number in the binding table."""
    return _subrange(table[buffer] if isinstance(buffer, int) else buffer, offset, size)


def _arithmetic(operation: GenericOperation, name: str, operands: list[Any]) -> Any:
    if name == "constant":
        return bits_of(operation.attrs["value"], operation.result_types[0])
    if name == "select":
        return operands[1] if operands[0] else operands[2]
    sign = 1 << (width(operation.operand_types[0]) - 1)
    # Scalars are held as unsigned bit patterns. This reads them as two's complement.
    signed = [(operand ^ sign) - sign for operand in operands]
    if name == "cmpi":
        predicate = int(operation.attrs["predicate"].text)
        compared = signed if predicate < _FIRST_UNSIGNED_PREDICATE else operands
        return int(_PREDICATES[predicate](*compared))
    if name not in _UNSIGNED_OPS and name not in _SIGNED_OPS:
        raise _unknown(operation)
    result = _SIGNED_OPS[name](*signed) if name in _SIGNED_OPS else _UNSIGNED_OPS[name](*operands)
    return result % (1 << width(operation.result_types[0]))
