"""The keys that a manifest may have, and the types of their values.

A *manifest* is a YAML file of tests, and a *case* is one graph in it with a recipe for its data. An
*entry* is one item of the file's `cases` list, which may expand to many cases.
docs/reference/writing-tests.md and sweeps.md describe the keys for users.

Each class describes one kind of YAML mapping. `SweepSpec` is checked on an entry as it is written,
and the others once its templates are filled in. The JSON Schema for editors is derived from these
classes, so the fields' descriptions are what users see there.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from tosa_harness.cases.validation import Several, StrictModel
from tosa_harness.data import KINDS
from tosa_harness.tosa.types import SPEC_TYPES, DType
from tosa_harness.tosa.versions import VERSIONS, Version
from tosa_harness.wording import unknown

_SPELLINGS = {
    # i4, i48, shape and the coded types are held in numpy types whose names mean something else.
    **{
        dtype.numpy.name: dtype
        for dtype in DType
        if dtype not in ("i4", "i48", "shape") and not dtype.is_coded
    },
    **{name.lower(): dtype for name, dtype in SPEC_TYPES.items()},
    **{dtype.value: dtype for dtype in DType},
    "int4": DType.I4,
    "i1": DType.BOOL,
}


def element_type(name: Any) -> DType:
    """Return the element type of this name, as we, the specification or numpy spell it."""
    # The specification's pseudocode ends a type's name in `_t`, as in `i8_t`.
    if (dtype := _SPELLINGS.get(str(name).lower().removesuffix("_t"))) is None:
        raise ValueError(unknown("element type", name, DType))
    return dtype


def _kind_of_data(name: str) -> str:
    if name.lower() not in KINDS:
        raise ValueError(unknown("kind of data", name, KINDS))
    return name.lower()


def _version(written: Any) -> Version:
    """Read a version. Without quotes, YAML makes a number of it."""
    if str(written) not in VERSIONS:
        raise ValueError(unknown("version of TOSA", str(written), VERSIONS))
    return str(written)


SpecVersion = Annotated[
    Version,
    BeforeValidator(_version, json_schema_input_type=Literal[(*VERSIONS, *map(float, VERSIONS))]),
]
ElementType = Annotated[DType, BeforeValidator(element_type)]
KindOfData = Annotated[str, AfterValidator(_kind_of_data)]
Dimensions = list[Annotated[int, Field(ge=0, strict=True)]]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class TypeSpec(StrictModel):
    """A tensor's type. What is left out is inferred."""

    dtype: ElementType | None = None
    shape: Dimensions | None = None


class StatedTensor(TypeSpec):
    """A tensor whose values are written out, or are in a file."""

    values: Any = Field(None, description="Nested lists; with `shape`, a flat list or one value")
    file: str | None = Field(None, description="A .npy file, relative to the manifest")
    scales: Any = Field(None, description="For a block-scaled type, the scale of each block")


class TensorSpec(StatedTensor):
    """An operand, whose values are stated or generated."""

    data: KindOfData | None = Field(None, description="The kind of data to generate")
    range: tuple[Any, Any] | None = Field(None, description="The limits of generated values")
    const: bool | None = Field(None, description="Whether it is a constant of the graph")
    dynamic: Dimensions = Field([], description="The axes whose size the compiler is not told")


class ToleranceSpec(StrictModel):
    """How far a float may be from the expected value. The three parts add up."""

    abs: Amount = 0
    rel: Amount = 0
    ulp: Amount = 0


class ExpectedSpec(StatedTensor):
    """The values that an output must have."""

    tolerance: ToleranceSpec | None = None


class NodeSpec(StrictModel):
    """One operator of a graph."""

    op: str
    name: Several[str] = Field([], description="The names of its results")
    inputs: dict[str, Any] = {}
    attrs: dict[str, Any] = {}
    outputs: dict[str, Several[TypeSpec]] = {}


class RegionSpec(StrictModel):
    """The graph that a control-flow operator takes as an attribute."""

    inputs: list[str] | dict[str, TypeSpec] = []
    graph: list[NodeSpec] = []
    results: Several[str]


class VariantSpec(StrictModel):
    """The keys of `generate` that vary together, and so can be one value of an axis."""

    shapes: list[list[Annotated[int, Field(strict=True)]]] | None = Field(
        None, description="A shape for each operand in order; for a shape operand, its values"
    )
    stated: dict[str, Any] | None = Field(None, description="Values, or tensors, by operand")
    attrs: dict[str, Any] = Field({}, description="Attributes, beside the case's own")
    dynamic: list[Dimensions] | None = Field(
        None, description="For each operand in order, the axes whose size the compiler is not told"
    )
    result: Dimensions | None = Field(None, description="The result's shape, for an invalid graph")


class GenerateSpec(VariantSpec):
    """How to derive an operator's operands. A key left out takes the variable of its name."""

    dtype: str | dict[str, ElementType | None] = Field(
        description="A type mode: an element type, a label such as i8-i32, or an item of `modes`"
    )
    data: Annotated[Several[KindOfData], Field(min_length=1)] = Field(
        ["random"], description="A kind of data, or one for each operand; the last one repeats"
    )
    constant: Several[str] = Field(
        [], description="The operands that are constants of the graph, or `all`, or `none`"
    )
    layout: VariantSpec | None = Field(None, description="Overrides for the keys beside it")
    fault: VariantSpec | None = Field(None, description="As `layout`, for an invalid graph")


def _step_keys(written: Any) -> Any:
    """Expand the short form of a step, which is the name of its operator alone."""
    return {"op": written} if isinstance(written, str) else written


def _operand_list(written: Any) -> Any:
    """Expand the short form of `of`, which is one name alone."""
    return [written] if isinstance(written, str) else written


def _shape_list(written: Any) -> Any:
    """Expand the short form of a sketch's `shape`, which is one shape alone."""
    is_one = isinstance(written, list) and not any(isinstance(item, list) for item in written)
    return [written] if is_one else written


SHORT_FORMS: dict[Any, dict[str, Any]] = {
    _step_keys: {"type": "string"},
    _operand_list: {"type": "string"},
    _shape_list: {"type": "array"},
}
"""For the functions that expand a short form, that form as JSON Schema."""


class StepSpec(StrictModel):
    """One operator of a sketch. What is left out comes from the example in its record."""

    op: Annotated[Several[str], Field(min_length=1)] = Field(
        description="An operator or a group of them, or a list: each makes a strand"
    )
    name: Several[str] = Field([], description="The names of its results")
    of: Annotated[list[Any], BeforeValidator(_operand_list)] = Field(
        [], description="Its first operands, as names or tensors; by default the previous result"
    )
    at: Annotated[int, Field(ge=0, strict=True)] | str | None = Field(
        None, description="Where its one given operand goes: a position, a name, `each` or `both`"
    )
    others: Any = Field(None, description="The tensor for each operand of data that is not given")
    args: dict[str, Any] = Field({}, description="Operands and attributes, by name")
    to: Literal["each"] | Several[ElementType] = Field(
        [], description="The result's type, or types to try in turn; `each` makes a strand for each"
    )
    together: bool = Field(False, description="Puts all the choices that fit into one strand")
    twins: bool = Field(False, description="Adds copies of the node that differ in one argument")


Steps = Several[Annotated[StepSpec, BeforeValidator(_step_keys)]]


Variation = Literal[
    "types",
    "shapes",
    "constants",
    "broadcasts",
    "orders",
    "sharing",
    "attributes",
    "readers",
    "outputs",
    "copies",
    "siblings",
]


class SketchRegionSpec(StrictModel):
    """The graph that a control-flow step of a sketch takes as an argument."""

    inputs: list[str] = []
    steps: Steps = []
    results: Several[str] = []


class SketchSpec(StrictModel):
    """A graph that states only what matters. A key left out takes the variable of its name."""

    steps: Steps = []
    formulas: str = Field("", description="In place of `steps`: an expression on each line")
    functions: dict[str, str] = Field({}, description="For `formulas`: by head, such as relu(v)")
    vary: Several[Variation] = Field([], description="The kinds of near miss of each formula")
    dtype: Annotated[Several[ElementType], Field(min_length=1)] = Field(
        description="The type of the inputs x, y and z, or types to try in turn"
    )
    shape: Annotated[list[Dimensions], BeforeValidator(_shape_list)] = Field(
        [[3, 3, 3, 3], [4, 4, 4], [2, 2, 2, 2, 2], [3, 2], [5]],
        description="Their shape, or shapes to try in turn",
    )
    data: KindOfData = Field("mixed", description="The kind of data for generated tensors")
    inputs: dict[str, Any] = Field({}, description="More tensors, or what differs in x, y and z")
    results: Several[str] = Field([], description="The outputs of each strand")
    within: Literal["then_branch", "else_branch", "loop", "variables", "update"] | None = Field(
        None, description="What to put round the graph"
    )
    skip_invalid: bool = Field(False, description="Leaves out the strands that cannot be made")


class CaseSpec(StrictModel):
    """One case: a graph, its data, and what is expected of it."""

    name: str
    op: str | None = None
    graph: list[NodeSpec] | None = None
    model: str | None = Field(None, description="A .tosa or .mlir file that holds the graph")
    sketch: SketchSpec | None = None
    generate: GenerateSpec | None = None
    inputs: dict[str, Any] = {}
    attrs: dict[str, Any] = {}
    outputs: dict[str, Several[TypeSpec]] = {}
    results: Several[str] = Field([], description="The graph's outputs")
    expect: Literal["error"] | dict[str, Any] = {}
    beyond_profiles: bool = Field(False, description="Allows the types that a model file may have")
    markers: Several[str | None] = []

    # A misspelt key may have been meant for `SweepSpec`, so its keys are suggested too.
    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *SweepSpec.model_fields]


class SweepSpec(StrictModel):
    """The keys of an entry that are read before its templates are filled in."""

    use: str | None = Field(None, description="Shared cases to extend: a file, or builtin:NAME")
    matrix: dict[str, Any] = Field({}, description="Axes; each combination makes a case")
    defaults: dict[str, Any] = Field({}, description="Variables that `matrix` and `let` may set")
    let: dict[str, Any] = Field({}, description="More variables, computed from the matrix")
    generate: dict[str, Any] | None = None
    where: str | bool = Field(True, description="Keeps only the combinations for which it holds")
    checks: dict[str, str] = Field({}, description="FileCheck lines, by stage")


class ManifestSpec(StrictModel):
    """The top level of a manifest."""

    spec: SpecVersion | None = Field(None, description="The version of TOSA; by default 1.0")
    modes: Literal["all", "new"] = Field(
        "all", description="With `new`, sweeps take only the type modes that TOSA 1.0 lacks"
    )
    op: str | None = None
    model: str | None = None
    macros: Several[str] = Field([], description="jinja2 files, relative to the manifest")
    cases: Annotated[list[Any], Field(min_length=1)]
