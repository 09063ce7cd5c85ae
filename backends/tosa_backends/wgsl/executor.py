"""Runs programs through WebGPU, on a device with no optional feature."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import wgpu

from tosa_backends.arena import (
    KEPT_MEMORY,
    WORD,
    Arena,
    BindingLimits,
    Limits,
    bindings_for,
    round_up,
)
from tosa_backends.driver import ADVICE, describe, prepare_driver, quiet
from tosa_backends.memo import remembered
from tosa_backends.program import Binding, Buffer, Dispatch, Program, join_stages
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.passes import PASSES, check_names, each_stage
from tosa_backends.wgsl import PUSH_CONSTANT_BINDING, stages, write_wgsl
from tosa_backends.wgsl.native import import_native
from tosa_harness import CompileError, Unavailable, Unsupported
from tosa_harness.tosa.types import Tensor

_CACHED = 2048
_ADAPTER_NAME = "WGPUPY_WGPU_ADAPTER_NAME"
_ADAPTER_ORDER = ("DiscreteGPU", "IntegratedGPU", "Unknown", "CPU")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_RESOURCE = re.compile(r"((?:@\s*\w+\s*\([^)]*\)\s*)+)var\s*<\s*(storage|uniform)\b([^>]*)>")
_ATTRIBUTE = re.compile(r"@\s*(\w+)\s*\(\s*(\d+)")
_WRITABLE = "storage"


@dataclass(frozen=True)
class _Pipeline:
    handle: Any
    layout: Any
    kinds: dict[int, str]
    """WebGPU's buffer binding types, by binding number."""


@dataclass(frozen=True)
class _Memory:
    """WebGPU lets no dispatch both write a buffer and bind it read-only, hence the mirror."""

    arena: Any
    mirror: Any
    readback: Any


class WebGpu:
    """An `Executor` for WGSL text, and for SPIR-V by way of `passes` and the WGSL writer."""

    def __init__(self, passes: Iterable[str] = tuple(PASSES)) -> None:
        self.passes = check_names(passes)
        self._gpu = _open_device()
        self.device = describe(*(self._gpu.adapter.info[key] for key in ("device", "description")))
        self._limits = _limits(self._gpu.limits)
        self._kept = self._allocate(KEPT_MEMORY, KEPT_MEMORY)
        self._pipeline = functools.lru_cache(_CACHED)(self._compile)

    def run(self, program: Program) -> dict[str, Tensor]:
        program = _bind_push_constants(program)
        arena = Arena.of(program, self._limits)
        pipelines = [self._pipeline(each.shader, each.entry_point) for each in program.dispatches]
        try:
            return arena.run(functools.partial(self._execute, arena, pipelines))
        except wgpu.GPUError as error:
            raise RuntimeError(f"WebGPU refused a dispatch: {error}") from None

    def code(self, program: Program) -> dict[str, str]:
        shaders = dict.fromkeys((each.shader, each.entry_point) for each in program.dispatches)
        return join_stages(
            {"wgsl": shader} if isinstance(shader, str) else stages(shader, self.passes, entry)
            for shader, entry in shaders
        )

    def _compile(self, shader: bytes | str, entry_point: str) -> _Pipeline:
        if isinstance(shader, bytes):
            shader, entry_point = self._translate(shader, entry_point), "main"
        kinds = _binding_kinds(shader)
        self._limits.check_bindings(kinds)
        try:
            module = self._gpu.create_shader_module(code=shader)
            layout = self._gpu.create_bind_group_layout(
                entries=[
                    {"binding": number, "visibility": "COMPUTE", "buffer": {"type": kind}}
                    for number, kind in kinds.items()
                ]
            )
            handle = self._gpu.create_compute_pipeline(
                layout=self._gpu.create_pipeline_layout(bind_group_layouts=[layout]),
                compute={"module": module, "entry_point": entry_point},
            )
        except wgpu.GPUError as error:
            too_large = re.search(r"workgroup size .* must be less|exceeds.* limit", str(error))
            raise (Unsupported if too_large else CompileError)(str(error).strip()) from None
        return _Pipeline(handle, layout, kinds)

    def _translate(self, binary: bytes, entry_point: str) -> str:
        def translate() -> bytes:
            *_, (_, module) = each_stage(binary, self.passes)
            self._limits.check_module(module, entry_point)
            return write_wgsl(module, entry_point).encode()

        try:
            inputs = (binary, entry_point, self.passes, self._limits)
            return remembered("wgsl", inputs, translate).decode()
        except InvalidModule as error:
            raise CompileError(str(error)) from None

    def _allocate(self, size: int, output_size: int) -> _Memory:
        create: Callable[..., Any] = self._gpu.create_buffer
        return _Memory(
            create(size=size, usage="STORAGE|COPY_SRC|COPY_DST"),
            create(size=size, usage="STORAGE|UNIFORM|COPY_DST"),
            create(size=output_size, usage="MAP_READ|COPY_DST"),
        )

    def _execute(self, arena: Arena, pipelines: Sequence[_Pipeline], image: Tensor) -> Tensor:
        small = arena.size <= KEPT_MEMORY
        memory = self._kept if small else self._allocate(arena.size, arena.output_size)
        encoder = self._gpu.create_command_encoder()
        encoder.copy_buffer_to_buffer(memory.arena, 0, memory.mirror, 0, arena.size)
        stale: set[str] = set()
        for dispatch, pipeline in zip(arena.program.dispatches, pipelines, strict=True):
            self._encode(encoder, arena, memory, dispatch, pipeline, stale)
        encoder.copy_buffer_to_buffer(memory.arena, 0, memory.readback, 0, arena.output_size)
        self._gpu.queue.write_buffer(memory.arena, 0, image)
        self._gpu.queue.submit([encoder.finish()])
        # A mode of wgpu's own, which leaves out the empty submit that it makes before each map.
        memory.readback.map_sync("READ_NOSYNC", 0, arena.output_size)
        try:
            return np.frombuffer(memory.readback.read_mapped(), np.uint8)
        finally:
            memory.readback.unmap()

    def _encode(
        self,
        encoder: Any,
        arena: Arena,
        memory: _Memory,
        dispatch: Dispatch,
        pipeline: _Pipeline,
        stale: set[str],
    ) -> None:
        """Record one dispatch. `stale` holds the buffers written since they were mirrored."""
        self._limits.check_groups(dispatch)
        entries, written = [], set()
        bindings = bindings_for(dispatch, pipeline.kinds)
        for (number, kind), binding in zip(pipeline.kinds.items(), bindings, strict=True):
            name = binding.buffer
            if kind == _WRITABLE:
                written.add(name)
            elif name in stale:
                stale.remove(name)
                start, size = arena.offsets[name], round_up(arena.program.buffers[name].size, WORD)
                encoder.copy_buffer_to_buffer(memory.arena, start, memory.mirror, start, size)
            offset, size = arena.locate(binding, kind)
            buffer = memory.arena if kind == _WRITABLE else memory.mirror
            resource = {"buffer": buffer, "offset": offset, "size": size}
            entries.append({"binding": number, "resource": resource})
        stale |= written
        group = self._gpu.create_bind_group(layout=pipeline.layout, entries=entries)
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(pipeline.handle)
        compute.set_bind_group(0, group)
        compute.dispatch_workgroups(*dispatch.groups)
        compute.end()


@functools.cache
def _open_device() -> Any:
    prepare_driver()
    extras = import_native().extras
    with quiet():
        with suppress(RuntimeError):  # The user's own code may have started wgpu already.
            extras.set_instance_extras(backends=["Vulkan", "Metal", "DX12"], flags=[])
        # wgpu falls back to OpenGL, whose integer arithmetic is wrong.
        found = wgpu.gpu.enumerate_adapters_sync()
        adapters = [each for each in found if "OpenGL" not in each.info["backend_type"]]
        if not adapters:
            raise Unavailable(f"WebGPU finds no Vulkan, Metal or D3D12 device. {ADVICE}")
        adapter = _choose(adapters)
        return adapter.request_device_sync(required_features=[], required_limits=adapter.limits)


def _choose(adapters: Sequence[Any]) -> Any:
    """wgpu heeds its variable only where it chooses the adapter itself."""
    wanted = os.environ.get(_ADAPTER_NAME, "")
    named = [each for each in adapters if wanted in each.summary]
    if not named:
        found = "; ".join(each.summary for each in adapters)
        raise Unavailable(f"{_ADAPTER_NAME}={wanted} is part of no adapter's name: {found}")
    return min(named, key=lambda each: _ADAPTER_ORDER.index(each.info["adapter_type"]))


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
    """Find a shader's bindings. wgpu can too, but never tells which ones it left out as unused."""
    kinds = {}
    for attributes, space, access in _RESOURCE.findall(_COMMENT.sub(" ", text)):
        numbers = {name: int(number) for name, number in _ATTRIBUTE.findall(attributes)}
        if numbers.get("group") != 0 or "binding" not in numbers:
            raise Unsupported(
                f"a buffer needs @group(0) and a literal @binding, not {attributes.strip()}"
            )
        read_only = space == "storage" and "read_write" not in access
        kinds[numbers["binding"]] = "read-only-storage" if read_only else space
    return kinds


def _bind_push_constants(program: Program) -> Program:
    """WebGPU has no push constants, so the WGSL writer reads them from a buffer."""
    if not any(dispatch.push_constants for dispatch in program.dispatches):
        return program
    buffers, dispatches = dict(program.buffers), []
    for index, dispatch in enumerate(program.dispatches):
        name, constants = f"push constants {index}", dispatch.push_constants
        buffers[name] = Buffer(len(constants), np.frombuffer(constants, np.uint8))
        bindings = {**dispatch.bindings, PUSH_CONSTANT_BINDING: Binding(name)}
        dispatches.append(replace(dispatch, bindings=bindings) if constants else dispatch)
    return Program(buffers, tuple(dispatches), program.outputs)
