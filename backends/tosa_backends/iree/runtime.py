"""Runs compiled modules on IREE's own runtime."""

import atexit
import re
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from tosa_backends.arena import ALIGNMENT, POISONS, round_up
from tosa_backends.driver import describe, prepare_driver, quiet
from tosa_backends.iree.compiler import INSTALL
from tosa_backends.iree.layout import from_bytes, to_bytes
from tosa_backends.iree.library import MODULE
from tosa_backends.iree.store import Compiled, read_archive
from tosa_harness import Unavailable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType

_LOADED_MODULES = 128
_SLAB = 64 << 20
"""IREE's Vulkan driver cuts results and temporaries from a slab of this size, and reuses it."""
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
            self._device().load(compiled)
        except RuntimeFailure:
            return False
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Run on poisoned memory, so that what an earlier case left there decides nothing."""
        device = self._device()
        if not self._vulkan:
            return device.run(compiled, graph, inputs)
        used = sum(round_up(held.size * held.dtype.numpy.itemsize, ALIGNMENT) for held in graph.types.values())
        runs = []
        for poison in POISONS:
            device.load(compiled)
            device.poison(min(_GROWTH * used, _SLAB), poison)
            runs.append(device.run(compiled, graph, inputs))
        for name in graph.outputs:
            _check_written(name, *(outputs[name] for outputs in runs))
        return runs[0]

    def _device(self) -> "_Device":
        if self._open is None:
            # `debug` poisons each allocation. Vulkan's queues go around it.
            allocators = [] if self._vulkan else ["debug"]
            with quiet():
                self._open = _Device(self._iree, self._driver.create_default_device(allocators))
        return self._open


def _check_written(name: str, first: Tensor, second: Tensor) -> None:
    bits = f"u{first.itemsize}"
    if len(changed := np.argwhere(first.view(bits) != second.view(bits))):
        raise RuntimeFailure(
            f"memory that nothing wrote decides the result: {len(changed)} of {first.size} "
            f"elements of {name}, first {changed[0].tolist()}"
        )


def _release(reference: Callable[[], Runtime | None]) -> None:
    if runtime := reference():
        runtime._open = runtime._driver = None


class _Device:
    def __init__(self, iree: Any, device: Any) -> None:
        self._iree, self._device = iree, device
        self._instance = iree.VmInstance()
        self._hal = iree.create_hal_module(self._instance, device)
        self._loaded: dict[Path, tuple[Any, Any]] = {}

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        module, context = self.load(compiled)
        if "variable" in graph.ops:  # they live in the context, and the next run must start afresh
            del self._loaded[compiled.archive]
        taken, given = (self._iree.VmVariantList(len(n)) for n in (graph.inputs, graph.outputs))
        for name in graph.inputs:
            taken.push_ref(self._upload(inputs[name], graph.types[name]))
        try:
            context.invoke(module.lookup_function(compiled.function), taken, given)
            views = [given.get_as_object(n, self._iree.HalBufferView) for n in range(len(given))]
            return {
                name: self._download(view, graph.types[name])
                for name, view in zip(graph.outputs, views, strict=True)
            }
        except (RuntimeError, ValueError, IndexError) as error:
            raise RuntimeFailure(str(error)) from None

    def poison(self, size: int, poison: int) -> None:
        """Fill the memory that the queue hands out next."""
        iree, device = self._iree, self._device
        semaphore = device.create_semaphore(0)
        buffer = device.queue_alloca(size, [(semaphore, 0)], [(semaphore, 1)])
        iree.HalFence.create_at(semaphore, 1).wait()
        commands = iree.HalCommandBuffer(device)
        commands.fill(buffer, bytes([poison] * 4), 0, size, end=True)
        device.queue_execute(commands, [(semaphore, 1)], [(semaphore, 2)])
        device.queue_dealloca(buffer, [(semaphore, 2)], [(semaphore, 3)])
        iree.HalFence.create_at(semaphore, 3).wait()

    def load(self, compiled: Compiled) -> tuple[Any, Any]:
        """Return a module and its context."""
        archive, load = compiled.archive, self._instantiate if compiled.alone else self._guarded
        self._loaded[archive] = loaded = self._loaded.pop(archive, None) or load(archive)
        if len(self._loaded) > _LOADED_MODULES:
            del self._loaded[next(iter(self._loaded))]
        return loaded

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

    def _upload(self, tensor: Tensor, held: TensorType) -> Any:
        iree = self._iree
        buffer = self._device.allocator.allocate_buffer_copy(
            memory_type=iree.MemoryType.DEVICE_LOCAL,
            allowed_usage=iree.BufferUsage.DEFAULT,
            device=self._device,
            buffer=to_bytes(tensor, held),
        )
        return iree.HalBufferView(buffer, held.shape, self._element_type(held.dtype))

    def _element_type(self, dtype: DType) -> int:
        name = _ELEMENT_TYPES.get(dtype)
        return int(self._iree.HalElementType[name]) if name else _INTEGER | dtype.bits

    def _download(self, view: Any, held: TensorType) -> Tensor:
        iree, source = self._iree, view.get_buffer()
        size = source.byte_length()
        host = self._device.allocator.allocate_buffer(
            memory_type=int(iree.MemoryType.HOST_LOCAL | iree.MemoryType.DEVICE_VISIBLE),
            allowed_usage=int(iree.BufferUsage.TRANSFER_TARGET | iree.BufferUsage.MAPPING_SCOPED),
            allocation_size=size,
        )
        semaphore = self._device.create_semaphore(0)
        self._device.queue_copy(source, host, [(semaphore, 0)], [(semaphore, 1)])
        iree.HalFence.create_at(semaphore, 1).wait()
        data = np.array(host.map().asarray([size], np.dtype(np.uint8)))
        return from_bytes(data, TensorType(held.dtype, tuple(view.shape)))
