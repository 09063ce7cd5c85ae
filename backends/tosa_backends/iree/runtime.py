"""Runs compiled modules on IREE's own runtime."""

import atexit
import re
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from tosa_backends.arena import POISONS, WORD, round_up
from tosa_backends.driver import describe, prepare_driver, quiet
from tosa_backends.iree.compiler import INSTALL
from tosa_backends.iree.layout import from_bytes, to_bytes
from tosa_backends.iree.library import MODULE
from tosa_backends.iree.memory import BLOCK, Memory
from tosa_backends.iree.store import Compiled, read_archive
from tosa_harness import Mismatch, Unavailable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType, unsigned

_LOADED_MODULES = 128
_GROWTH = 16
"""How much more than the graph's own tensors is poisoned, for padding and wider temporaries."""
_INTEGER = 0x10 << 24
"""A signless integer's `iree_hal_element_type_t`, less its width."""
_ELEMENT_TYPES = {
    DType.BOOL: "BOOL_8",
    DType.I48: "INT_64",
    DType.F16: "FLOAT_16",
    DType.BF16: "BFLOAT_16",
    DType.F32: "FLOAT_32",
    DType.FP8E4M3: "FLOAT_8_E4M3_FN",
    DType.FP8E5M2: "FLOAT_8_E5M2",
}


class RuntimeFailure(Exception):
    """IREE's runtime could not load or run a module."""


class Runtime:
    """Opens the device when it is needed."""

    def __init__(self, driver: str) -> None:
        try:
            from iree import runtime
        except ImportError:
            raise Unavailable(f"IREE's runtime is not installed. Run: {INSTALL}") from None
        if driver == "vulkan":
            prepare_driver()
        self._iree, self._vulkan = runtime, driver == "vulkan"
        self._open: _Device | None = None
        # IREE's bindings complain at length about whatever is still alive when Python ends.
        atexit.register(_release, weakref.ref(self))
        try:
            with quiet():
                self._driver: Any = runtime.get_driver(driver)
                name = self._driver.query_available_devices()[0]["name"]
            self._device()
        except (RuntimeError, ValueError, IndexError) as error:
            raise Unavailable(f"IREE's {driver} driver does not start: {error}") from None
        # lavapipe calls itself "llvmpipe (LLVM ...) (llvmpipe Mesa 26.2.3 (LLVM ...))".
        mesa = re.fullmatch(r"(.*) \(\w+ (Mesa .*)\)", name)
        self.device = describe(*mesa.groups()) if mesa else name if self._vulkan else "llvm-cpu"

    def rest(self) -> None:
        """Close a Vulkan device. On lavapipe, IREE's idle queues keep two cores busy."""
        if self._vulkan:
            self._open = None

    def loads(self, compiled: Compiled) -> bool:
        """Say whether a module loads. One shader that the driver cannot take spoils it for all."""
        try:
            self._device().load(compiled.archive)
        except RuntimeFailure:
            return False
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Run on poisoned memory. On Vulkan that is done twice, and the poison must not matter."""
        if not self._vulkan:
            return self._device().run(compiled, graph, inputs)
        first, second = (self._device().run(compiled, graph, inputs, each) for each in POISONS)
        for name in graph.outputs:
            _check_written(name, first[name], second[name])
        return first

    def _device(self) -> "_Device":
        if self._open is None:
            with quiet():
                self._open = _Device(self._iree, self._driver, self._vulkan)
        return self._open


def _check_written(name: str, first: Tensor, second: Tensor) -> None:
    if len(changed := np.argwhere(unsigned(first) != unsigned(second))):
        raise Mismatch(
            f"unwritten memory or a race decides the result: two runs differ in {len(changed)} of "
            f"{first.size} elements of {name}, first {changed[0].tolist()}"
        )


def _release(reference: Callable[[], Runtime | None]) -> None:
    if runtime := reference():
        runtime._open = runtime._driver = None


class _Device:
    def __init__(self, iree: Any, driver: Any, vulkan: bool) -> None:
        self._iree, self._vulkan = iree, vulkan
        # `debug` poisons each allocation, but Vulkan's queues go around it.
        self._device = driver.create_default_device([] if vulkan else ["debug"])
        self._memory = Memory(iree, self._device)
        self._instance = iree.VmInstance()
        self._hal = iree.create_hal_module(self._instance, self._device)
        self._shared: dict[Path, tuple[Any, Any]] = {}

    def run(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor], poison: int | None = None
    ) -> dict[str, Tensor]:
        """A module of one function is loaded for each run: it may hold variables."""
        shared = None if compiled.alone else self.load(compiled.archive)
        if poison is not None:
            sizes = (held.size * held.dtype.numpy.itemsize for held in graph.types.values())
            used = sum(round_up(size, BLOCK) for size in sizes)
            self._memory.poison(_GROWTH * used, bytes([poison] * WORD))
        module, context = shared or self._instantiate(compiled.archive)
        taken, given = (self._iree.VmVariantList(len(n)) for n in (graph.inputs, graph.outputs))
        written = [self._memory.write(to_bytes(inputs[n], graph.types[n])) for n in graph.inputs]
        for name, (buffer, _) in zip(graph.inputs, written, strict=True):
            taken.push_ref(self._view(buffer, graph.types[name]))
        try:
            context.invoke(module.lookup_function(compiled.function), taken, given)
            views = [given.get_as_object(n, self._iree.HalBufferView) for n in range(len(given))]
            return {
                name: self._download(view, graph.types[name])
                for name, view in zip(graph.outputs, views, strict=True)
            }
        except (RuntimeError, ValueError, IndexError) as error:
            raise RuntimeFailure(str(error)) from None

    def load(self, archive: Path) -> tuple[Any, Any]:
        """Return a module of several functions, and its context."""
        if archive not in self._shared:
            if len(self._shared) >= _LOADED_MODULES:  # all at once, which leaves no gaps
                self._shared.clear()
                self._memory.plugs.clear()
            self._shared[archive] = self._guarded(archive)
            if self._vulkan:  # its initializer may have had temporaries
                self._memory.plug_gaps()
        return self._shared[archive]

    def _guarded(self, archive: Path) -> tuple[Any, Any]:
        # The mark outlives a crash, so that the module's functions are then compiled apart.
        mark = archive.with_suffix(".loading")
        with FileLock(archive.with_suffix(".lock")):
            if mark.exists():
                raise RuntimeFailure("the module failed to load before")
            mark.touch()
            loaded = self._instantiate(archive)
            mark.unlink()
        return loaded

    def _instantiate(self, archive: Path) -> tuple[Any, Any]:
        try:
            module = self._iree.VmModule.copy_buffer(self._instance, read_archive(archive)[MODULE])
            return module, self._iree.VmContext(self._instance, modules=[self._hal, module])
        except (RuntimeError, ValueError, IndexError) as error:
            raise RuntimeFailure(f"the module does not load: {error}") from None

    def _view(self, buffer: Any, held: TensorType) -> Any:
        name = _ELEMENT_TYPES.get(held.dtype)
        element = int(self._iree.HalElementType[name]) if name else _INTEGER | held.dtype.bits
        return self._iree.HalBufferView(buffer, held.shape, element)

    def _download(self, view: Any, held: TensorType) -> Tensor:
        data = self._memory.read(view.get_buffer())
        return from_bytes(data, TensorType(held.dtype, tuple(view.shape)))
