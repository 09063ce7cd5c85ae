"""The interface between the code that makes GPU work and the code that runs it.

A `Program` is a set of buffers and a list of compute dispatches over them. Our kernel templates and
IREE's modules are both turned into programs. An `Executor` runs one: on the SPIR-V interpreter, on
WebGPU or on Vulkan. Any maker of programs can therefore be paired with any executor.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from tosa_harness import Mismatch, Unsupported
from tosa_harness.toolkit.graphs import Tensor, TensorType


class Constants(tuple[tuple[int | str, float], ...]):
    """Values for a shader's specialization constants, as pairs of a SpecId and a value.

    For WGSL, each pair has the `@id` or else the name of an `override`. Compiled shaders are cached
    by their constants, so these compare as they are written: 0.0 differs from -0.0.
    """

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


@dataclass(frozen=True)
class Buffer:
    """Device memory of an exact size in bytes. An executor that needs whole words pads it."""

    size: int
    contents: Tensor | None = None
    """A contiguous array of `size` bytes, which is never changed. None leaves it undefined."""
    element_size: int = 1
    """The bytes in the smallest piece that a dispatch writes.

    An executor looks for unwritten output in pieces of this size. 1 is always right, but slower.
    """


@dataclass(frozen=True)
class Binding:
    """A range of a buffer, in bytes. With no size, it reaches to the end."""

    buffer: str
    offset: int = 0
    size: int | None = None


@dataclass(frozen=True)
class Dispatch:
    """One launch of a compute shader, over `groups` workgroups in x, y and z."""

    shader: bytes | str
    """A SPIR-V binary, or WGSL text, which only WebGPU runs."""
    bindings: Mapping[int, Binding]
    """By binding number, in descriptor set 0."""
    groups: tuple[int, int, int]
    entry_point: str = "main"
    push_constants: bytes = b""
    specialization: Constants = field(default_factory=Constants)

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


class DeviceLost(Exception):
    """The driver has given up on the GPU. The executor opens a new device for its next program."""

    def __str__(self) -> str:
        return "the device was lost: a kernel faulted, or ran for longer than the driver allows"


class Executor(Protocol):
    """Runs programs, on a GPU or in software."""

    device: str
    """What the programs run on, as results show it."""

    def run(self, program: Program) -> dict[str, Tensor]:
        """Return the bytes of each output buffer, as a uint8 array."""

    def code(self, program: Program) -> dict[str, str]:
        """Return the shaders' text by stage: `spirv`, the name of each pass, and `wgsl`.

        Only the stages that this executor has appear, up to the first that refuses a shader.
        """


def as_tensor(data: Tensor, tensor_type: TensorType) -> Tensor:
    """View a buffer's bytes as a tensor.

    A bool that is neither 0 nor 1 is a `Mismatch`: numpy would take any other byte for true.
    """
    if tensor_type.dtype == "bool" and len(wrong := np.flatnonzero(data > 1)):
        first = [int(index) for index in np.unravel_index(wrong[0], tensor_type.shape)]
        raise Mismatch(
            f"a bool result is neither 0 nor 1, as when nothing writes it: {len(wrong)} of "
            f"{tensor_type.size} elements, first {first} ({data[wrong[0]]:#x})"
        )
    return data.view(tensor_type.dtype.numpy).reshape(tensor_type.shape)


def join_stages(shaders: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Merge the texts of several shaders, given by stage name, into one text for each stage."""
    # The inner dicts are ordered sets: a shader that is dispatched twice is shown once.
    texts: dict[str, dict[str, None]] = {}
    for stages in shaders:
        for stage, text in stages.items():
            texts.setdefault(stage, {})[text] = None
    return {stage: "\n".join(parts) for stage, parts in texts.items()}
