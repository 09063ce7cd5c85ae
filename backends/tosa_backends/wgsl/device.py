"""A WebGPU device, opened through wgpu or Dawn: its pipelines, its memory and its queue.

`engines` loads one of the two, and this module makes every call to the device. `executor` gives it
WGSL text to compile, and an `Arena` to run: a program of compute dispatches, with all its
buffers laid out in one allocation. It knows nothing of SPIR-V.
"""

import functools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.arena import KEPT_MEMORY, WORD, Arena, bindings_for, round_up
from tosa_backends.driver import ADVICE, quiet
from tosa_backends.limits import BindingLimits, Limits
from tosa_backends.program import Binding, Constants, Dispatch
from tosa_backends.wgsl.engines import Engine, load_engine
from tosa_harness import CompileError, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import Tensor

_CACHED_PIPELINES = 2048
_CACHED_BIND_GROUPS = 4096
_ADAPTER_VARIABLE = "WGPUPY_WGPU_ADAPTER_NAME"
_ADAPTER_PREFERENCE = ("DiscreteGPU", "IntegratedGPU", "Unknown", "CPU")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_RESOURCE = re.compile(r"((?:@\s*\w+\s*\([^)]*\)\s*)+)var\s*<\s*(storage|uniform)\b([^>]*)>")
"""Matches a buffer's declaration in WGSL: its attributes, its address space and its access mode."""
_ATTRIBUTE = re.compile(r"@\s*(\w+)\s*\(\s*(0[xX][0-9a-fA-F]+|0|[1-9]\d*)[iu]?[\s,]*\)")
"""Matches an attribute whose argument is one integer literal."""
_BEYOND_LIMITS = re.compile(
    r"workgroup size .* must be less|(exceeds|is larger than).* (limit|maximum allowed)"
)
"""Matches the message for a valid shader that is too large for the device.

Both engines raise the same kind of error for a faulty shader, so only the message tells them apart.
"""
_UNSET_OVERRIDE = re.compile(r"(Missing value for|uninitialized) pipeline.overridable")
"""Matches the message for an `override` that has no default, and was given no value."""
_WRITABLE = "storage"
"""WebGPU's binding type for a buffer that a shader may write."""


@dataclass(frozen=True, eq=False)
class _Layout:
    """The buffers that a shader binds. Shaders that bind alike share one, and so bind groups."""

    kinds: dict[int, str]
    """WebGPU's buffer binding types, by binding number."""
    of_bind_group: Any
    of_pipeline: Any


@dataclass(frozen=True)
class Pipeline:
    """A compiled shader, with the layout of the buffers that it binds."""

    handle: Any
    layout: _Layout


_Ranges = tuple[tuple[int, int], ...]
"""The offset and the size of each of a layout's bindings."""


class _Memory:
    """The three WebGPU buffers that hold an arena."""

    def __init__(self, gpu: Any, size: int, output_size: int) -> None:
        self.writable = gpu.create_buffer(size=size, usage="STORAGE|COPY_SRC|COPY_DST")
        self.mirror = gpu.create_buffer(size=size, usage="STORAGE|UNIFORM|COPY_DST")
        """A copy for read-only bindings: no dispatch may write a buffer and bind it read-only."""
        self.readback = gpu.create_buffer(size=output_size, usage="MAP_READ|COPY_DST")
        """Where the outputs are copied, since the host cannot map a storage buffer."""
        # With no reference to `self`, so that a large program's buffers are freed at once.
        make = functools.partial(_bind_group, gpu, self.writable, self.mirror)
        self.bind_group = functools.lru_cache(_CACHED_BIND_GROUPS)(make)
        """Returns the bind group for a layout and its ranges. One costs more than a dispatch."""


def _bind_group(gpu: Any, writable: Any, mirror: Any, layout: _Layout, ranges: _Ranges) -> Any:
    entries = []
    for (number, kind), (offset, size) in zip(layout.kinds.items(), ranges, strict=True):
        buffer = writable if kind == _WRITABLE else mirror
        resource = {"buffer": buffer, "offset": offset, "size": size}
        entries.append({"binding": number, "resource": resource})
    return gpu.create_bind_group(layout=layout.of_bind_group, entries=entries)


class Device:
    """The machine's best adapter, with no optional feature and the adapter's own limits."""

    def __init__(self, engine_name: str) -> None:
        engine = load_engine(engine_name)
        self._gpu_error: type[Exception] = engine.api.GPUError
        adapter = _find_adapter(engine)
        with quiet():
            self._gpu = adapter.request_device_sync(
                required_features=[], required_limits=adapter.limits
            )
        self.name = engine.name_device(adapter.info)
        self.limits = _limits(self._gpu.limits)
        self.pipeline = functools.lru_cache(_CACHED_PIPELINES)(self._compile)
        """Returns the compiled pipeline for WGSL text, an entry point and overrides, cached."""
        self._layout = functools.cache(self._make_layout)
        self._kept = _Memory(self._gpu, KEPT_MEMORY, KEPT_MEMORY)
        """The memory that every small program reuses."""

    def is_lost(self) -> bool:
        """Say whether the device has stopped working. wgpu does not implement `GPUDevice.lost`."""
        try:
            # Dawn goes on making buffers once it is lost, but maps none.
            self._gpu.create_buffer(size=WORD, usage="MAP_READ").map_sync("READ")
        except (self._gpu_error, RuntimeError):
            return True
        return False

    def execute(self, arena: Arena, pipelines: Sequence[Pipeline], image: Tensor) -> Tensor:
        """Upload the arena's bytes, run its program, and return the bytes of its outputs."""
        is_small = arena.size <= KEPT_MEMORY
        try:
            memory = self._kept if is_small else _Memory(self._gpu, arena.size, arena.output_size)
            commands = self._record(arena, pipelines, memory)
            self._gpu.queue.write_buffer(memory.writable, 0, image)
            self._gpu.queue.submit([commands])
            memory.readback.map_sync("READ", 0, arena.output_size)
        except self._gpu_error as error:
            raise RuntimeError(f"WebGPU refused a dispatch: {error}") from None
        try:
            return np.frombuffer(memory.readback.read_mapped(), np.uint8)
        finally:
            memory.readback.unmap()

    def _compile(self, wgsl: str, entry_point: str, overrides: Constants) -> Pipeline:
        constants = {str(key): float(value) for key, value in overrides}
        kinds = _binding_kinds(wgsl)
        self.limits.check_bindings(kinds)
        try:
            module = self._gpu.create_shader_module(code=wgsl)
            layout = self._layout(tuple(kinds.items()))
            handle = self._gpu.create_compute_pipeline(
                layout=layout.of_pipeline,
                compute={"module": module, "entry_point": entry_point, "constants": constants},
            )
        except self._gpu_error as error:
            is_valid = _BEYOND_LIMITS.search(str(error)) or _UNSET_OVERRIDE.search(str(error))
            raise (Unsupported if is_valid else CompileError)(str(error).strip()) from None
        return Pipeline(handle, layout)

    def _make_layout(self, kinds: tuple[tuple[int, str], ...]) -> _Layout:
        entries = [
            {"binding": number, "visibility": "COMPUTE", "buffer": {"type": kind}}
            for number, kind in kinds
        ]
        layout = self._gpu.create_bind_group_layout(entries=entries)
        return _Layout(
            dict(kinds), layout, self._gpu.create_pipeline_layout(bind_group_layouts=[layout])
        )

    def _record(self, arena: Arena, pipelines: Sequence[Pipeline], memory: _Memory) -> Any:
        """Return a command buffer with all the program's dispatches, and the read-back.

        WebGPU tracks use by whole buffers, and the arena is one buffer. So writable bindings go to
        `memory.writable`, and read-only ones to its copy, `memory.mirror`.
        """
        encoder = self._gpu.create_command_encoder()
        encoder.copy_buffer_to_buffer(memory.writable, 0, memory.mirror, 0, arena.size)
        for compute_pass in _passes(arena.program.dispatches, pipelines):
            for name in compute_pass.refreshed:
                start, size = arena.offsets[name], round_up(arena.program.buffers[name].size, WORD)
                encoder.copy_buffer_to_buffer(memory.writable, start, memory.mirror, start, size)
            compute = encoder.begin_compute_pass()
            for dispatch, pipeline, bindings in compute_pass.dispatches:
                self.limits.check_groups(dispatch)
                ranges = tuple(map(arena.locate, bindings, pipeline.layout.kinds.values()))
                compute.set_pipeline(pipeline.handle)
                compute.set_bind_group(0, memory.bind_group(pipeline.layout, ranges))
                compute.dispatch_workgroups(*dispatch.groups)
            compute.end()
        encoder.copy_buffer_to_buffer(memory.writable, 0, memory.readback, 0, arena.output_size)
        return encoder.finish()


class _Pass(NamedTuple):
    """Dispatches that need no copy to the mirror between them."""

    refreshed: list[str]
    """The buffers to copy to the mirror first: an earlier pass wrote them, and this reads them."""
    dispatches: list[tuple[Dispatch, Pipeline, list[Binding]]]


def _passes(dispatches: Sequence[Dispatch], pipelines: Sequence[Pipeline]) -> list[_Pass]:
    """Cut a program before each dispatch that reads the mirror of what its own pass has written."""
    passes = [_Pass([], [])]
    stale: dict[str, _Pass] = {}  # the last pass to write each buffer whose mirror is out of date
    for dispatch, pipeline in zip(dispatches, pipelines, strict=True):
        bindings = bindings_for(dispatch, pipeline.layout.kinds)
        uses = list(zip(bindings, pipeline.layout.kinds.values(), strict=True))
        for binding, kind in uses:
            if kind != _WRITABLE and binding.buffer in stale:
                if stale.pop(binding.buffer) is passes[-1]:
                    passes.append(_Pass([], []))
                passes[-1].refreshed.append(binding.buffer)
        stale |= {binding.buffer: passes[-1] for binding, kind in uses if kind == _WRITABLE}
        passes[-1].dispatches.append((dispatch, pipeline, bindings))
    return passes


def _find_adapter(engine: Engine) -> Any:
    with quiet():
        adapters = engine.adapters()
    if not adapters:
        raise Unavailable(f"WebGPU finds no Vulkan, Metal or D3D12 device. {ADVICE}")
    # wgpu obeys this variable only when it chooses the adapter. We choose, so we obey it here.
    wanted = os.environ.get(_ADAPTER_VARIABLE, "")
    named = [each for each in adapters if wanted in each.summary]
    if not named:
        summaries = "; ".join(each.summary for each in adapters)
        raise Unavailable(f"{_ADAPTER_VARIABLE}={wanted} is part of no adapter's name: {summaries}")
    return min(named, key=lambda each: _ADAPTER_PREFERENCE.index(each.info["adapter_type"]))


def _limits(limits: Mapping[str, int]) -> Limits:
    storage, uniform = (
        BindingLimits(
            count=limits[f"max-{kind}-buffers-per-shader-stage"],
            size=limits[f"max-{kind}-buffer-binding-size"],
            alignment=limits[f"min-{kind}-buffer-offset-alignment"],
        )
        for kind in ("storage", "uniform")
    )
    x, y, z = (limits[f"max-compute-workgroup-size-{axis}"] for axis in "xyz")
    return Limits(
        memory=limits["max-buffer-size"],
        storage=storage,
        uniform=uniform,
        groups=(limits["max-compute-workgroups-per-dimension"],) * 3,
        workgroup_size=(x, y, z),
        invocations=limits["max-compute-invocations-per-workgroup"],
        workgroup_memory=limits["max-compute-workgroup-storage-size"],
    )


def _binding_kinds(text: str) -> dict[int, str]:
    """Return WebGPU's type of each buffer that a shader declares, by binding number.

    wgpu could derive a layout itself, but would leave out unused bindings without saying which.
    """
    kinds = {}
    for attributes, space, access in _RESOURCE.findall(_COMMENT.sub(" ", text)):
        numbers = {name: int(number, 0) for name, number in _ATTRIBUTE.findall(attributes)}
        if numbers.get("group") != 0 or "binding" not in numbers:
            raise Unsupported(
                f"a buffer needs @group(0) and a literal @binding, not {attributes.strip()}"
            )
        read_only = space == "storage" and "read_write" not in access
        kinds[numbers["binding"]] = "read-only-storage" if read_only else space
    return kinds
