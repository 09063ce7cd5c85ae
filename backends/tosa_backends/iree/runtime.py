"""Runs compiled modules on IREE's own runtime."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from tosa_backends.driver import prepare_driver, quiet
from tosa_backends.iree.compiler import INSTALL
from tosa_backends.iree.layout import from_bytes, to_bytes
from tosa_backends.iree.library import MODULE
from tosa_backends.iree.store import Compiled, read_archive
from tosa_harness import Unavailable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType

_LOADED_MODULES = 32
_INTEGER = 0x10 << 24
"""A signless integer's `iree_hal_element_type_t`, less its width."""
_ELEMENT_TYPES = {
    DType.BOOL: "BOOL_8",
    DType.F16: "FLOAT_16",
    DType.BF16: "BFLOAT_16",
    DType.F32: "FLOAT_32",
    DType.FP8E4M3: "FLOAT_8_E4M3_FN",
    DType.FP8E5M2: "FLOAT_8_E5M2",
}


class RuntimeFailure(Exception):
    """IREE's runtime could not load or run a module."""


class Runtime:
    def __init__(self, driver: str) -> None:
        try:
            from iree import runtime
        except ImportError:
            raise Unavailable(f"IREE's runtime is not installed. Run: {INSTALL}") from None
        self._iree = runtime
        if driver == "vulkan":
            prepare_driver()
        try:
            with quiet():
                self._device = runtime.get_device(driver)
                self.device = self._describe(driver)
        except (RuntimeError, ValueError) as error:
            raise Unavailable(f"IREE's {driver} driver does not start: {error}") from None
        self._instance = runtime.VmInstance()
        self._hal = runtime.create_hal_module(self._instance, self._device)
        self._loaded = lru_cache(_LOADED_MODULES)(self._load)

    def _describe(self, driver: str) -> str:
        if driver != "vulkan":
            return "llvm-cpu"
        from tosa_backends.vulkan import Vulkan

        # IREE gives no driver's version, so borrow it if both chose the same device.
        name = self._iree.get_driver(driver).query_available_devices()[0]["name"]
        described = Vulkan().device
        return described if described.partition(",")[0] in name else name

    def loads(self, compiled: Compiled) -> bool:
        """Say whether a module loads. One shader that the driver cannot take spoils it for all."""
        try:
            self._loaded(compiled.archive, not compiled.alone)
        except RuntimeFailure:
            return False
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        # Variables live in the context, and each run must start from their initial values.
        load = self._load if "variable" in graph.ops else self._loaded
        module, context = load(compiled.archive, not compiled.alone)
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

    def _load(self, archive: Path, shared: bool) -> tuple[Any, Any]:
        if not shared:
            return self._instantiate(archive)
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
