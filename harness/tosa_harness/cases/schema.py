"""What a manifest may hold, once its templates are filled in."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tosa_harness.cases.validation import Several, StrictModel
from tosa_harness.tosa.types import SPEC_TYPES, DType
from tosa_harness.wording import unknown

_SPELLINGS = {
    **{dtype.numpy.name: dtype for dtype in reversed(DType) if dtype not in ("i4", "i48", "shape")},
    **{name.lower(): dtype for name, dtype in SPEC_TYPES.items()},
    **{dtype.value: dtype for dtype in DType},
    "int4": DType.I4,
    "i1": DType.BOOL,
}


def element_type(name: Any) -> DType:
    """Return the element type of this name, as we, the specification or numpy spell it."""
    if (dtype := _SPELLINGS.get(str(name).lower().removesuffix("_t"))) is None:
        raise ValueError(unknown("element type", name, DType))
    return dtype


ElementType = Annotated[DType, BeforeValidator(element_type)]
Dimensions = list[Annotated[int, Field(ge=0, strict=True)]]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class TypeSpec(StrictModel):
    dtype: ElementType | None = None
    shape: Dimensions | None = None


class StatedTensor(TypeSpec):
    values: Any = Field(None, description="Nested lists; with `shape`, a flat list or one value")
    file: str | None = Field(None, description="A .npy file, relative to the manifest")


class TensorSpec(StatedTensor):
    data: str | None = Field(None, description="The kind of data to generate")
    range: tuple[Any, Any] | None = None
    const: bool | None = Field(None, description="Whether it is a constant of the graph")


class ToleranceSpec(StrictModel):
    abs: Amount = 0
    rel: Amount = 0
    ulp: Amount = 0


class ExpectedSpec(StatedTensor):
    tolerance: ToleranceSpec | None = None


class NodeSpec(StrictModel):
    op: str
    name: Several[str] = Field([], description="The names of its results")
    inputs: dict[str, Any] = {}
    attrs: dict[str, Any] = {}
    outputs: dict[str, Several[TypeSpec]] = {}


class RegionSpec(StrictModel):
    inputs: list[str] | dict[str, TypeSpec] = []
    graph: list[NodeSpec] = []
    results: Several[str]


class CaseSpec(StrictModel):
    name: str
    op: str | None = None
    graph: list[NodeSpec] | None = None
    model: str | None = Field(None, description="A .tosa or .mlir file that holds the graph")
    inputs: dict[str, Any] = {}
    attrs: dict[str, Any] = {}
    outputs: dict[str, Several[TypeSpec]] = {}
    results: Several[str] = Field([], description="The graph's outputs")
    expect: Literal["error"] | dict[str, Any] = {}
    markers: Several[str | None] = []

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *Sweep.model_fields]


class Sweep(StrictModel):
    """The keys of a case that are read before its templates are filled in."""

    use: str | None = Field(None, description="A file of shared cases, which these keys extend")
    matrix: dict[str, Any] = {}
    let: dict[str, Any] = Field({}, description="More variables, computed from the matrix")
    where: str | bool = True
    checks: dict[str, str] = Field({}, description="FileCheck lines, by stage")


class ManifestSpec(StrictModel):
    op: str | None = None
    model: str | None = None
    macros: Several[str] = Field([], description="jinja2 files, relative to the manifest")
    cases: Annotated[list[Any], Field(min_length=1)]
