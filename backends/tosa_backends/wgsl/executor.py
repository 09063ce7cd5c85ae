"""The executor that runs a `Program` through WebGPU.

A dispatch whose shader is WGSL runs as it is. One whose shader is SPIR-V first goes through
`spirv.passes`, which remove what WGSL lacks, and then the WGSL writer, and the resulting text is
cached on disk.
"""

import functools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tosa_backends.arena import Arena
from tosa_backends.disk_cache import cached_on_disk
from tosa_backends.program import (
    Binding,
    Buffer,
    Constants,
    DeviceLost,
    Dispatch,
    Program,
    join_stages,
)
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.passes import PASSES, SHIPPED_PASSES, check_names, each_stage
from tosa_backends.wgsl import PUSH_CONSTANT_BINDING, stages, write_wgsl
from tosa_backends.wgsl.device import Device, Pipeline
from tosa_backends.wgsl.engines import DEFAULT_ENGINE
from tosa_harness import CompileError
from tosa_harness.toolkit.graphs import Tensor

_CACHED_TRANSLATIONS = 2048

_shared_device = functools.cache(Device)
"""Returns the process's one device for an engine: opened on the first call, and after a loss."""


class WebGpu:
    """An `Executor` for WGSL text, and for SPIR-V by way of `passes` and the WGSL writer.

    `engine` names the implementation of WebGPU: `wgpu` or `dawn`.
    """

    def __init__(self, passes: Iterable[str] = tuple(PASSES), engine: str = DEFAULT_ENGINE) -> None:
        self.engine = str(engine)
        self.passes = check_names(passes)
        self.device = _shared_device(self.engine).name
        self._wgsl_of = functools.lru_cache(_CACHED_TRANSLATIONS)(self._translate)

    def run(self, program: Program) -> dict[str, Tensor]:
        gpu = _shared_device(self.engine)
        program = _bind_push_constants(program)
        arena = Arena.of(program, gpu.limits)
        try:
            pipelines = [self._pipeline(gpu, dispatch) for dispatch in program.dispatches]
            return arena.run(functools.partial(gpu.execute, arena, pipelines))
        except Exception as error:
            # A lost device shows as an ordinary error of whichever call comes next.
            if not gpu.is_lost():
                raise
            _shared_device.cache_clear()
            raise DeviceLost from error

    def code(self, program: Program) -> dict[str, str]:
        shaders = dict.fromkeys(
            (each.shader, each.entry_point, each.specialization) for each in program.dispatches
        )
        return join_stages(
            {"wgsl": shader}
            if isinstance(shader, str)
            else stages(shader, self.passes, entry, dict(values))
            for shader, entry, values in shaders
        )

    def _pipeline(self, gpu: Device, dispatch: Dispatch) -> Pipeline:
        if isinstance(dispatch.shader, str):
            return gpu.pipeline(dispatch.shader, dispatch.entry_point, dispatch.specialization)
        text = self._wgsl_of(dispatch.shader, dispatch.entry_point, dispatch.specialization)
        # The WGSL writer names the entry point `main`, and builds the constants' values in.
        return gpu.pipeline(text, "main", Constants())

    def _translate(self, binary: bytes, entry_point: str, specialization: Constants) -> str:
        limits = _shared_device(self.engine).limits

        def translate() -> bytes:
            *_, (_, module) = each_stage(binary, self.passes, dict(specialization))
            limits.check_module(module, entry_point)
            return write_wgsl(module, entry_point).encode()

        try:
            if PASSES != SHIPPED_PASSES:  # the key covers no source but this package's
                return translate().decode()
            # The limits are in the key because a cached translation skips the check against them.
            inputs = (binary, entry_point, specialization, self.passes, limits)
            return cached_on_disk("wgsl", inputs, translate).decode()
        except InvalidModule as error:
            raise CompileError(str(error)) from None


def _bind_push_constants(program: Program) -> Program:
    """Move each dispatch's push constants, which WebGPU lacks, to a buffer for the WGSL."""
    if not any(dispatch.push_constants for dispatch in program.dispatches):
        return program
    buffers, dispatches = dict(program.buffers), []
    for index, dispatch in enumerate(program.dispatches):
        name, constants = f"push constants {index}", dispatch.push_constants
        buffers[name] = Buffer(len(constants), np.frombuffer(constants, np.uint8))
        bindings = {**dispatch.bindings, PUSH_CONSTANT_BINDING: Binding(name)}
        dispatches.append(replace(dispatch, bindings=bindings) if constants else dispatch)
    return Program(buffers, tuple(dispatches), program.outputs)
