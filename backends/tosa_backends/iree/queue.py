"""Turns the commands that IREE gives a device into `Program`s."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from tosa_backends.arena import POISONS
from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_harness.tosa.types import Tensor

_WORKGROUP = 128
_MOST_BYTES = _WORKGROUP * 65535
_TRANSFER = """\
start: Parameter[u32]
period: Parameter[u32]
end: Parameter[u32]
count: Parameter[u32]
source: Input[u8]
target: Output[u8]

def main(invocation: u32) -> None:
    if invocation < count:
        target[end + invocation] = source[start + invocation % period]
"""
"""A program has only dispatches, so this stands in for the device's copies and fills."""


@cache
def _transfer_shader() -> bytes:
    from tosa_backends.kernels.language.emit import compile_kernel

    return compile_kernel(_TRANSFER, "transfer.kernel", _WORKGROUP)


@dataclass
class Queue:
    """Gathers dispatches until the host wants to see their results."""

    execute: Callable[[Program], dict[str, Tensor]]
    buffers: dict[str, Buffer] = field(default_factory=dict)
    dispatches: list[Dispatch] = field(default_factory=list)

    def allocate(self, kind: str, size: int, contents: Tensor | None = None) -> Binding:
        name = f"{kind}{len(self.buffers)}"
        self.buffers[name] = Buffer(size, contents)
        return Binding(name, 0, size)

    def upload(self, kind: str, contents: Tensor) -> Binding:
        return self.allocate(kind, contents.nbytes, contents)

    def copy(self, source: Binding, target: Binding) -> None:
        """Fill the target with the source, which repeats if it is shorter."""
        size, period = target.size or 0, source.size or 1
        for done in range(0, size, _MOST_BYTES):
            count = min(_MOST_BYTES, size - done)
            words = [source.offset + done % period, period, target.offset + done, count]
            parameters = self.upload("parameters", np.array(words, np.uint32))
            bindings = {0: parameters, 1: Binding(source.buffer), 2: Binding(target.buffer)}
            groups = (-(-count // _WORKGROUP), 1, 1)
            self.dispatches.append(Dispatch(_transfer_shader(), bindings, groups))

    def peek(self, part: Binding) -> Tensor:
        """Read memory on the way, as control flow does.

        Executors keep nothing between programs, so all that is in use is read back. From here on,
        bytes that nothing wrote hold poison, and no longer count as undefined.
        """
        used = self._used([part.buffer])
        for name, buffer in used.items():
            if buffer.contents is None:
                used[name] = Buffer(buffer.size, np.full(buffer.size, POISONS[0], np.uint8))
        if self.dispatches:
            after = self.execute(Program(used, tuple(self.dispatches), tuple(used)))
            used = {name: Buffer(data.size, data) for name, data in after.items()}
        self.buffers |= used
        self.dispatches = []
        contents = used[part.buffer].contents
        assert contents is not None
        return contents[part.offset :][: part.size]

    def finish(self, results: Iterable[Binding]) -> list[Tensor]:
        names = []
        for result in results:
            # Results can share a buffer, with gaps between them that nothing writes.
            if result.size != self.buffers[result.buffer].size:
                part, result = result, self.allocate("output", result.size or 0)
                self.copy(part, result)
            names.append(result.buffer)
        outputs = tuple(dict.fromkeys(names))
        contents = self.execute(Program(self._used(names), tuple(self.dispatches), outputs))
        return [contents[name] for name in names]

    def _used(self, more: Iterable[str]) -> dict[str, Buffer]:
        bound = (each.buffer for step in self.dispatches for each in step.bindings.values())
        return {name: self.buffers[name] for name in (*more, *bound)}
