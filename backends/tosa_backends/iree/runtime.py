"""Runs compiled modules on IREE's own runtime, through its Python bindings.

The runtime reuses memory without clearing it, so an output element that no shader writes could hold
the right answer by chance. Each run therefore starts on memory filled with a known byte, the
*poison*, and a second run on other memory tells whether a result depends on it. On Vulkan every
graph runs twice. On the CPU, only one whose output holds the poison does.
"""

import atexit
import gc
import re
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from tosa_backends.arena import WORD, round_up
from tosa_backends.compiling.store import Archive, Compiled, FailedToLoadBefore
from tosa_backends.driver import describe, prepare_driver, quiet
from tosa_backends.iree.compiler import INSTALL
from tosa_backends.iree.layout import find_poison, from_bytes, to_bytes
from tosa_backends.iree.memory import BLOCK, Memory
from tosa_backends.iree.modules import MODULE
from tosa_backends.iree.spinning import wake_at_once
from tosa_backends.poison import POISONS, check_written
from tosa_harness import Mismatch, Unavailable
from tosa_harness.toolkit.graphs import DType, Graph, Tensor, TensorType, unsigned

_LOADED_MODULES = 128
"""The most modules of several functions that stay loaded on a device."""
_DEBUG_POISON = 0xCD
"""The byte with which IREE's `debug` allocator fills new buffers."""
_POISON_FACTOR = 16
"""How many times the size of the graph's tensors is poisoned, to cover padding and temporaries."""
_SOFTWARE = re.compile("llvmpipe|SwiftShader")
"""Finds a software device by its name, which is all that IREE's bindings tell of a device."""
_INTEGER = 0x10 << 24
"""The `iree_hal_element_type_t` of a signless integer, with its bit width still to be added."""
_ELEMENT_TYPES = {
    DType.BOOL: "BOOL_8",
    DType.I48: "INT_64",
    DType.F16: "FLOAT_16",
    DType.BF16: "BFLOAT_16",
    DType.F32: "FLOAT_32",
    DType.FP8E4M3: "FLOAT_8_E4M3_FN",
    DType.FP8E5M2: "FLOAT_8_E5M2",
}
"""The names in `HalElementType`. Any other type is a signless integer of its own width."""


class RuntimeFailure(Exception):
    """IREE's runtime could not load or run a module."""


class Runtime:
    """IREE's runtime with one of its HAL drivers: `local-sync` for the CPU, or `vulkan`."""

    def __init__(self, driver: str) -> None:
        try:
            from iree import runtime
        except ImportError:
            raise Unavailable(f"IREE's runtime is not installed. Run: {INSTALL}") from None
        if driver == "vulkan":
            prepare_driver()
        self._iree, self._is_vulkan = runtime, driver == "vulkan"
        self._devices: dict[bool, _Device] = {}
        """The open devices, by whether they use the `debug` allocator."""
        # IREE's bindings complain at length about whatever is still alive when Python ends.
        atexit.register(_release, weakref.ref(self))
        try:
            with quiet():
                self._driver: Any = runtime.get_driver(driver)
                available = self._driver.query_available_devices()
            # The first GPU, or else the first software device. IREE's default may be neither.
            self._chosen = min(available, key=lambda each: bool(_SOFTWARE.search(each["name"])))
            name = self._chosen["name"]
            self.spins = "llvmpipe" in name
            """Whether an open device keeps two threads spinning. See `spinning`."""
            if self.spins:
                wake_at_once()
            self._device()
        except (RuntimeError, ValueError, IndexError) as error:
            raise Unavailable(f"IREE's {driver} driver does not start: {error}") from None
        # lavapipe calls itself "llvmpipe (LLVM ...) (llvmpipe Mesa 26.2.3 (LLVM ...))".
        mesa = re.fullmatch(r"(.*) \(\w+ (Mesa .*)\)", name)
        self.device = describe(*mesa.groups()) if mesa else name if self._is_vulkan else "llvm-cpu"

    def close_if_spinning(self) -> None:
        """Close any Vulkan device until the next run. The backend has this called before a compile.

        On lavapipe, Mesa's software driver, an idle device's queues keep two cores busy.
        """
        if self._is_vulkan:
            self._devices.clear()

    def can_load(self, compiled: Compiled) -> bool:
        """Say whether a module loads. One shader that the driver cannot take spoils it for all."""
        try:
            self._device().load(compiled.archive)
        except RuntimeFailure:
            return False
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        run = self._run_on_vulkan if self._is_vulkan else self._run_on_cpu
        return run(compiled, graph, inputs)

    def _run_on_cpu(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        """Run with the `debug` allocator, and raise `Mismatch` for an unwritten output element.

        That allocator always fills with the same byte. So if an element holds that byte, the graph
        runs again without the allocator, and the element was never written if its value changes.
        """
        first = self._device().run(compiled, graph, inputs)
        suspects = find_poison(first, graph, _DEBUG_POISON)
        if any(map(np.any, suspects.values())):
            second = self._device(debug_allocator=False).run(compiled, graph, inputs)
            again = find_poison(second, graph, _DEBUG_POISON)
            check_written(first, {name: suspects[name] & ~again[name] for name in suspects})
        return first

    def _run_on_vulkan(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        """Run twice, with two poisons, and require the same results."""
        try:
            first, second = [self._device().run(compiled, graph, inputs, each) for each in POISONS]
        except (RuntimeFailure, RuntimeError, ValueError):
            self._devices.clear()  # the device may be lost, and must not fail the next case too
            raise
        for name in graph.outputs:
            _check_same(name, first[name], second[name])
        return first

    def _device(self, debug_allocator: bool = True) -> "_Device":
        """Return a device, which is opened on first use."""
        debug_allocator &= not self._is_vulkan  # Vulkan's queues allocate without it
        if debug_allocator not in self._devices:
            with quiet():
                allocators = ["debug"] if debug_allocator else []
                handle = self._driver.create_device(self._chosen, allocators=allocators)
                self._devices[debug_allocator] = _Device(self._iree, handle, self._is_vulkan)
        return self._devices[debug_allocator]


def _check_same(name: str, first: Tensor, second: Tensor) -> None:
    if len(changed := np.argwhere(unsigned(first) != unsigned(second))):
        raise Mismatch(
            f"unwritten memory or a race decides the result: two runs differ in {len(changed)} of "
            f"{first.size} elements of {name}, first {changed[0].tolist()}"
        )


def _release(reference: Callable[[], Runtime | None]) -> None:
    """When Python exits, release all that we hold of IREE's bindings.

    A run freezes the garbage collector's objects, for speed. The bindings' modules are among them,
    and must be collected too.
    """
    gc.unfreeze()
    if runtime := reference():
        runtime._devices.clear()
        runtime._driver = None


class _Device:
    """An open HAL device, with the modules of several functions that are loaded on it."""

    def __init__(self, iree: Any, device: Any, vulkan: bool) -> None:
        self._iree, self._device, self._is_vulkan = iree, device, vulkan
        self._memory = Memory(iree, self._device)
        self._instance = iree.VmInstance()
        self._hal = iree.create_hal_module(self._instance, self._device)
        self._shared: dict[Archive, tuple[Any, Any]] = {}

    def run(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor], poison: int | None = None
    ) -> dict[str, Tensor]:
        """Call a graph's function. If `poison` is given, first fill free memory with that byte.

        A module of one function is loaded afresh for each run, because it may hold variables.
        """
        # The order matters. A shared module is loaded first, since loading uses free memory and
        # would spoil the poison. A module of one function is loaded after the poisoning, so that
        # its initializer runs on poisoned memory too.
        shared = None if compiled.is_alone else self.load(compiled.archive)
        if poison is not None:
            sizes = (
                tensor_type.size * tensor_type.dtype.numpy.itemsize
                for tensor_type in graph.types.values()
            )
            used = sum(round_up(size, BLOCK) for size in sizes)
            self._memory.poison(_POISON_FACTOR * used, bytes([poison] * WORD))
        module, context = shared or self._instantiate(compiled.archive)
        arguments, results = (
            self._iree.VmVariantList(len(n)) for n in (graph.inputs, graph.outputs)
        )
        # Each item also holds the host buffer that the data came through. That must outlive the
        # call: freeing it would leave memory with no poison for a result to be allocated in.
        written = self._memory.write([to_bytes(inputs[n], graph.types[n]) for n in graph.inputs])
        for name, (buffer, _) in zip(graph.inputs, written, strict=True):
            arguments.push_ref(self._view(buffer, graph.types[name]))
        try:
            context.invoke(module.lookup_function(compiled.function), arguments, results)
            view_type = self._iree.HalBufferView
            views = [results.get_as_object(n, view_type) for n in range(len(results))]
            contents = self._memory.read([view.get_buffer() for view in views])
            return {
                name: from_bytes(data, TensorType(graph.types[name].dtype, tuple(view.shape)))
                for name, view, data in zip(graph.outputs, views, contents, strict=True)
            }
        except (RuntimeError, ValueError, IndexError) as error:
            raise RuntimeFailure(str(error)) from None

    def load(self, archive: Archive) -> tuple[Any, Any]:
        """Return a module of several functions, and its context.

        The module stays loaded for its other graphs. This goes through `_load_once`, which
        remembers failures, to `_instantiate`, which does the loading.
        """
        if archive not in self._shared:
            if len(self._shared) >= _LOADED_MODULES:  # unloading only some would fragment memory
                self._shared.clear()
                self._memory.gap_fillers.clear()
            self._shared[archive] = self._load_once(archive)
            if self._is_vulkan:  # its initializer's temporaries leave gaps, which hold no poison
                self._memory.fill_gaps()
        return self._shared[archive]

    def _load_once(self, archive: Archive) -> tuple[Any, Any]:
        """Load a module, unless an earlier attempt failed or crashed, in this process or another.

        On a `RuntimeFailure`, the backend compiles each of the module's graphs separately.
        """
        try:
            with archive.store.guard_loading(archive):
                return self._instantiate(archive)
        except FailedToLoadBefore:
            raise RuntimeFailure("the module failed to load before") from None

    def _instantiate(self, archive: Archive) -> tuple[Any, Any]:
        try:
            module = self._iree.VmModule.copy_buffer(self._instance, archive.files()[MODULE])
            return module, self._iree.VmContext(self._instance, modules=[self._hal, module])
        except (RuntimeError, ValueError, IndexError) as error:
            raise RuntimeFailure(f"the module does not load: {error}") from None

    def _view(self, buffer: Any, tensor_type: TensorType) -> Any:
        name = _ELEMENT_TYPES.get(tensor_type.dtype)
        element = (
            int(self._iree.HalElementType[name]) if name else _INTEGER | tensor_type.dtype.bits
        )
        return self._iree.HalBufferView(buffer, tensor_type.shape, element)
