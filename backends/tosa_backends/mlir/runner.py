"""Keeps one `mlir-runner` running with many graphs compiled into it, and calls their functions.

`linking` describes the program and its requests. Each run of a graph gets a forked copy of the
process. So a graph that crashes or writes out of bounds harms no other, and its variables start
afresh. Tensors go to and from that copy through a temporary file.
"""

import os
import signal
import socket
import subprocess
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

import numpy as np

from tosa_backends.mlir.linking import SERVICES, link
from tosa_backends.mlir.memrefs import (
    WORD,
    Memref,
    descriptor,
    descriptor_bytes,
    reads_as_poison,
    to_bytes,
)
from tosa_backends.poison import POISONS, run_checking_writes
from tosa_backends.processes import as_text, describe_exit
from tosa_harness import CompileError, Mismatch
from tosa_harness.toolkit.graphs import Graph, Tensor

_FLAGS = ("--entry-point-result=void", "--enable-misched=false", "--disable-post-ra")
"""The last two turn off instruction scheduling, which changes no result. It takes LLVM 7 s for a
function with 200 results, such as a model has when every intermediate is an output."""
_MOST_SERVICE_ARGUMENTS = 4
_GAP = 4096
"""Inputs start on multiples of this, with at least as much poison around each."""
_SHOWN_BYTES = 1000


class RunError(Exception):
    """A graph's code crashed, or returned memory that cannot be read."""


class Runner:
    """One process of `mlir-runner`. It ends when this object is closed or dropped."""

    def __init__(self, command: Sequence[str | Path], modules: Sequence[str], inputs: int) -> None:
        """Compile lowered graphs, none with more than so many `inputs`, or raise `CompileError`."""
        self._argument_count = max(1 + inputs, _MOST_SERVICE_ARGUMENTS)
        resources = ExitStack()
        self.close = weakref.finalize(self, resources.close)
        self._transfer = resources.enter_context(TemporaryFile(buffering=0))  # noqa: SIM115
        self._log = resources.enter_context(TemporaryFile("a+b", buffering=0))  # noqa: SIM115
        self._socket, theirs = socket.socketpair()
        self._answers = resources.enter_context(self._socket.makefile("rb"))
        with theirs, NamedTemporaryFile("w", encoding="utf-8", suffix=".mlir") as program:
            program.write(link(modules, self._argument_count))
            program.flush()
            process = subprocess.Popen(
                [*command, program.name, *_FLAGS],
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                pass_fds=[self._transfer.fileno()],
                env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},  # or a crash takes seconds
            )
            theirs.close()
            for action in (process.wait, process.kill, self._socket.close):  # run in reverse
                resources.callback(action)
            try:
                addresses = self._receive(len(SERVICES) + len(modules))
            except ConnectionError:
                printed = self._printed().replace(program.name, "")
                raise CompileError(
                    f"mlir-runner {describe_exit(process.wait())}:\n{printed}"
                ) from None
        self._services = dict(zip(SERVICES, addresses, strict=False))
        self._functions = addresses[len(SERVICES) :]
        self._child: int | None = None
        """The id of the forked process, while it lives."""

    def run(self, index: int, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Run the graph that was lowered to `modules[index]`. It must write all its outputs."""
        return run_checking_writes(
            partial(self._run_once, index, graph, inputs), partial(_find_poison, graph)
        )

    def _run_once(
        self, index: int, graph: Graph, inputs: dict[str, Tensor], poison: int
    ) -> dict[str, Tensor]:
        self._log.truncate(0)
        try:
            self._child, _ = self._request(self._services["harness.fork"])
            self._call(self._services["harness.set_poison"], poison)
            return self._run_in_child(self._functions[index], graph, inputs)
        except (RunError, Mismatch):
            raise
        except BaseException:  # such as a time limit, which leaves a request unanswered
            if self._child:
                with suppress(ProcessLookupError):
                    os.kill(self._child, signal.SIGKILL)
            self._child = None
            self.close()
            raise
        finally:
            if self._child:
                self._request(self._services["_exit"], 0)
                self._child = None

    def _run_in_child(
        self, function: int, graph: Graph, inputs: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        result_sizes = [descriptor_bytes(graph.types[name]) for name in graph.outputs]
        arguments = [self._copy_in(bytes(sum(result_sizes)))] if graph.outputs else []
        for name in graph.inputs:
            address = self._copy_in(to_bytes(inputs[name], graph.types[name].dtype))
            arguments.append(self._copy_in(descriptor(address, graph.types[name].shape)))
        self._call(function, *arguments)
        outputs, place = {}, arguments[0] if graph.outputs else 0
        for name, size in zip(graph.outputs, result_sizes, strict=True):
            declared = graph.types[name]
            result = Memref.read(self._copy_out(range(place, place + size)), declared.dtype)
            if result.shape != declared.shape:
                shapes = f"{list(result.shape)}, not {list(declared.shape)}"
                raise Mismatch(f"the output {name} has shape {shapes}")
            outputs[name] = result.tensor(self._copy_out(result.byte_range))
            place += size
        return outputs

    def _copy_in(self, data: bytes) -> int:
        """Put bytes into the child's memory, with poison around them, and return their address."""
        gap = bytes([POISONS[0]]) * _GAP
        size = len(data) + 2 * _GAP
        os.pwritev(self._transfer.fileno(), [gap, data, gap], 0)
        start = self._call(self._services["malloc"], size + _GAP)
        start += -start % _GAP
        self._move("pread", range(start, start + size))
        return start + _GAP

    def _copy_out(self, addresses: range) -> bytes:
        self._move("pwrite", addresses)
        return os.pread(self._transfer.fileno(), len(addresses), 0)

    def _move(self, service: str, addresses: range) -> None:
        """Have the child read or write the start of the temporary file."""
        file, size = self._transfer.fileno(), len(addresses)
        if self._call(self._services[service], file, addresses.start, size, 0) != size:
            raise RunError(f"{service} fails on a tensor's memory")

    def _call(self, function: int, *arguments: int) -> int:
        """Call a function in the child. If the child dies, its parent answers with the status."""
        process, result = self._request(function, *arguments)
        if process != self._child:
            self._child = None
            ending = describe_exit(os.waitstatus_to_exitcode(result & 0xFFFF))
            raise RunError(f"the lowered code {ending}\n{self._printed()}".strip())
        return result

    def _request(self, function: int, *arguments: int) -> list[int]:
        """Return the id of the process that answers, and its result."""
        words = [function, *arguments, *[0] * (self._argument_count - len(arguments))]
        self._socket.sendall(np.array(words, np.int64).tobytes())
        return self._receive(2)

    def _receive(self, count: int) -> list[int]:
        data = self._answers.read(WORD * count)
        if len(data) < WORD * count:
            raise ConnectionError("mlir-runner has ended")
        return np.frombuffer(data, np.int64).tolist()

    def _printed(self) -> str:
        """Return the start of what the process printed, without LLVM's report of a crash."""
        text = as_text(os.pread(self._log.fileno(), _SHOWN_BYTES, 0))
        return text.partition("PLEASE submit a bug report")[0].strip()


def _find_poison(graph: Graph, outputs: dict[str, Tensor], poison: int) -> dict[str, Tensor]:
    return {
        name: reads_as_poison(values, graph.types[name].dtype, poison)
        for name, values in outputs.items()
    }
