"""Stands in for a device queue of IREE's runtime: turns the commands that it gets into `Program`s.

The commands come from `host`, which interprets a module's *host code*: the part that allocates
buffers and launches shaders. Dispatches are gathered until the host code needs to read a result,
and then run together by `Queue.execute`, on the SPIR-V interpreter, WebGPU or Vulkan. A range of
device memory is a `Binding`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from tosa_backends.poison import POISONS
from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_harness.toolkit.graphs import Tensor

_WORKGROUP_SIZE = 128
_MAX_TRANSFER = _WORKGROUP_SIZE * 65535
"""The most bytes that one dispatch copies. Every device allows 65,535 workgroups on an axis."""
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
"""A kernel that does the device's copies and fills, since a `Program` has only dispatches.

It is in the language of `kernels.language`. It writes `count` bytes at the offset `end` in the
target, repeating the `period` bytes at `start` in the source.
"""


@cache
def _transfer_shader() -> bytes:
    from tosa_backends.kernels.language.emit import compile_kernel

    return compile_kernel(_TRANSFER, "transfer.kernel", _WORKGROUP_SIZE)


@dataclass
class Queue:
    """The buffers and the pending dispatches of one call of a compiled function."""

    execute: Callable[[Program], dict[str, Tensor]]
    result_element_sizes: Sequence[int] = ()
    """The bytes in an element of each of the function's results, where they are known."""
    poison: int | None = None
    """A byte with which to fill new buffers. By default their contents are undefined."""
    has_read_back: bool = False
    """Whether the host code has read memory before the function's end."""
    buffers: dict[str, Buffer] = field(default_factory=dict)
    dispatches: list[Dispatch] = field(default_factory=list)

    def allocate(self, kind: str, size: int, contents: Tensor | None = None) -> Binding:
        """Make a buffer. `kind` is the start of its name, which messages show."""
        if contents is None and self.poison is not None:
            contents = np.full(size, self.poison, np.uint8)
        name = f"{kind}{len(self.buffers)}"
        self.buffers[name] = Buffer(size, contents)
        return Binding(name, 0, size)

    def upload(self, kind: str, contents: Tensor) -> Binding:
        return self.allocate(kind, contents.nbytes, contents)

    def copy(self, source: Binding, target: Binding) -> None:
        """Fill the target with the source, which repeats if it is shorter."""
        size, period = target.size or 0, source.size or 1
        for done in range(0, size, _MAX_TRANSFER):
            count = min(_MAX_TRANSFER, size - done)
            # These are `_TRANSFER`'s parameters: start, period, end and count. Offsets go as
            # parameters, and whole buffers are bound, because a binding's offset must be aligned.
            words = [source.offset + done % period, period, target.offset + done, count]
            parameters = self.upload("parameters", np.array(words, np.uint32))
            bindings = {0: parameters, 1: Binding(source.buffer), 2: Binding(target.buffer)}
            groups = (-(-count // _WORKGROUP_SIZE), 1, 1)
            self.dispatches.append(Dispatch(_transfer_shader(), bindings, groups))

    def peek(self, part: Binding) -> Tensor:
        """Run the pending dispatches, and read memory for the host code's control flow.

        Executors keep nothing between programs, so every buffer in use is read back. From here on,
        bytes that nothing wrote hold a known filler, the poison, and the executor no longer knows
        them to be undefined.
        """
        self.has_read_back = True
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

    def finish(self, results: Sequence[Binding]) -> list[Tensor]:
        """Run the pending dispatches, and return the bytes of the function's results."""
        names = []
        for result in results:
            # Results can share a buffer, with gaps that nothing writes. The executor would report
            # those as unwritten output, so each such result is copied to a buffer of its own.
            if result.size != self.buffers[result.buffer].size:
                part, result = result, self.allocate("output", result.size or 0)
                self.copy(part, result)
            names.append(result.buffer)
        # Tell the executor in what units to look for unwritten output (see `Buffer.element_size`).
        # A buffer that is no whole number of elements keeps the default of one byte.
        for name, element_size in zip(names, self.result_element_sizes, strict=False):
            if self.buffers[name].size % element_size == 0:
                self.buffers[name] = replace(self.buffers[name], element_size=element_size)
        outputs = tuple(dict.fromkeys(names))
        contents = self.execute(Program(self._used(names), tuple(self.dispatches), outputs))
        return [contents[name] for name in names]

    def _used(self, more: Iterable[str]) -> dict[str, Buffer]:
        """Return the buffers that the pending dispatches bind, and those named in `more`."""
        bound = (each.buffer for step in self.dispatches for each in step.bindings.values())
        return {name: self.buffers[name] for name in (*more, *bound)}
