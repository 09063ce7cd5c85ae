"""Buffers and dispatches. Whatever makes a `Program` can be paired with whatever runs one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tosa_harness import Mismatch, Unsupported
from tosa_harness.tosa.types import Tensor, TensorType


@dataclass(frozen=True)
class Buffer:
    """Device memory of an exact size in bytes. An executor that needs whole words pads it."""

    size: int
    contents: Tensor | None = None
    """A contiguous array of `size` bytes, which is never changed. None leaves it undefined."""


@dataclass(frozen=True)
class Binding:
    """A range of a buffer, in bytes. With no size, it reaches to the end."""

    buffer: str
    offset: int = 0
    size: int | None = None


@dataclass(frozen=True)
class Dispatch:
    shader: bytes | str
    """A SPIR-V binary, or WGSL text, which only WebGPU runs."""
    bindings: Mapping[int, Binding]
    """By binding number, in descriptor set 0."""
    groups: tuple[int, int, int]
    entry_point: str = "main"
    push_constants: bytes = b""

    @property
    def binary(self) -> bytes:
        """The shader, for an executor that takes only SPIR-V."""
        if isinstance(self.shader, str):
            raise Unsupported("this kernel is WGSL, which only the backend wgsl runs")
        return self.shader


@dataclass(frozen=True)
class Program:
    """Dispatches that run in order, each seeing what the earlier ones wrote."""

    buffers: Mapping[str, Buffer]
    dispatches: tuple[Dispatch, ...]
    outputs: tuple[str, ...]
    """The buffers to read back. The dispatches must write every byte that starts undefined."""


class Executor(Protocol):
    device: str

    def run(self, program: Program) -> dict[str, Tensor]:
        """Return the bytes of each output buffer, as a uint8 array."""

    def code(self, program: Program) -> dict[str, str]:
        """Return the shaders' text by stage (`spirv`, each pass, `wgsl`), as far as it gets."""


def elements(data: Tensor, held: TensorType) -> Tensor:
    """Return a buffer's bytes as a tensor. numpy would take poison in a bool for true."""
    if held.dtype == "bool" and len(wrong := np.flatnonzero(data > 1)):
        first = [int(index) for index in np.unravel_index(wrong[0], held.shape)]
        raise Mismatch(
            f"a bool result is neither 0 nor 1, as when nothing writes it: {len(wrong)} of "
            f"{held.size} elements, first {first} ({data[wrong[0]]:#x})"
        )
    return data.view(held.dtype.numpy).reshape(held.shape)


def join_stages(shaders: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Put several shaders' texts together, stage by stage, with each text once."""
    texts: dict[str, dict[str, None]] = {}
    for stages in shaders:
        for stage, text in stages.items():
            texts.setdefault(stage, {})[text] = None
    return {stage: "\n".join(parts) for stage, parts in texts.items()}
