"""What a manifest may hold, once its templates are filled in."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tosa_harness.cases.document import Misplaced
from tosa_harness.tosa.types import SPEC_TYPES, DType
from tosa_harness.wording import brief, unknown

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


def as_list(value: Any) -> Any:
    if not isinstance(value, list):
        return [] if value is None else [value]
    if not any(item is None or isinstance(item, list) for item in value):
        return value
    return [inner for item in value for inner in as_list(item)]


Item = TypeVar("Item")
Several = Annotated[list[Item], BeforeValidator(as_list)]
"""A list, which may be written as its only item. A list within it, such as an alias, is spliced."""
ElementType = Annotated[DType, BeforeValidator(element_type)]
Dimensions = list[Annotated[int, Field(ge=0, strict=True)]]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class TypeSpec(Model):
    dtype: ElementType | None = None
    shape: Dimensions | None = None


class StatedTensor(TypeSpec):
    values: Any = Field(None, description="Nested lists; with `shape`, a flat list or one value")
    file: str | None = Field(None, description="A .npy file, relative to the manifest")


class TensorSpec(StatedTensor):
    data: str | None = Field(None, description="The kind of data to generate")
    range: tuple[Any, Any] | None = None
    const: bool | None = Field(None, description="Whether it is a constant of the graph")


class ToleranceSpec(Model):
    abs: Amount = 0
    rel: Amount = 0
    ulp: Amount = 0


class ExpectedSpec(StatedTensor):
    tolerance: ToleranceSpec | None = None


class NodeSpec(Model):
    op: str
    name: Several[str] = Field([], description="The names of its results")
    inputs: dict[str, Any] = {}
    attrs: dict[str, Any] = {}
    outputs: dict[str, Several[TypeSpec]] = {}


class RegionSpec(Model):
    inputs: list[str] | dict[str, TypeSpec] = []
    graph: list[NodeSpec] = []
    results: Several[str]


class CaseSpec(Model):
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


class Sweep(Model):
    """The keys of a case that are read before its templates are filled in."""

    use: str | None = Field(None, description="A file of shared cases, which these keys extend")
    matrix: dict[str, Any] = {}
    let: dict[str, Any] = Field({}, description="More variables, computed from the matrix")
    where: str | bool = True
    checks: dict[str, str] = Field({}, description="FileCheck lines, by stage")


class ManifestSpec(Model):
    op: str | None = None
    model: str | None = None
    macros: Several[str] = Field([], description="jinja2 files, relative to the manifest")
    cases: Annotated[list[Any], Field(min_length=1)]


Parsed = TypeVar("Parsed", bound=Model)


def parse(model: type[Parsed], value: Any, at: tuple[str | int, ...] = ()) -> Parsed:
    """Validate a value, and put the first thing wrong with it in a user's words."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        fault = faults[0]
    path = (*at, *fault["loc"])
    # pydantic puts the names of a union's types in the path.
    keys = [s for s in path if isinstance(s, str) and "[" not in s and s not in ("str", "bool")]
    key = keys[-1] if keys else "this entry"
    match fault["type"]:
        case "extra_forbidden":
            cause = unknown("key", key, _keys_at(model, fault["loc"][:-1]))
        case "missing" if isinstance(path[-1], str):
            cause = f"the key {key!r} is missing"
        case "missing":
            cause = f"{key}: {brief(fault['input'])} has too few values"
        case "too_short":
            cause = f"{key}: it cannot be empty"
        case "model_type" | "dict_type":
            cause = f"{key}: expected keys and values, not {brief(fault['input'])}"
        case "value_error":
            cause = str(fault["ctx"]["error"])
        case _:
            cause = f"{key}: {fault['msg'].removeprefix('Input ')}, not {brief(fault['input'])}"
    raise Misplaced(path, cause)


def _keys_at(model: type[Model], path: tuple[str | int, ...]) -> list[str]:
    for step in path:
        if field := model.model_fields.get(str(step)):
            model = _model_in(field.annotation) or model
    return [*model.model_fields, *(Sweep.model_fields if model is CaseSpec else ())]


def _model_in(annotation: Any) -> type[Model] | None:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return annotation
    return next(filter(None, map(_model_in, getattr(annotation, "__args__", ()))), None)
