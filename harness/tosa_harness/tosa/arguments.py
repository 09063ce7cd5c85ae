"""An operator's operands and attributes, and the annotations that declare them.

An operator is written as a Python function; see `record.py`. Its positional parameters are the
operands, and its keyword-only parameters the attributes. This module has the annotations that say
what each must be, such as `Rank4` or `Pad2d`, and turns an annotated parameter into the `Operand`
or `Attribute` that the operator's record, its `Operator` object, holds.

A parameter that the draft changes is an `Annotated[Tensor, revised(Rank3, in_draft=Ranked)]`,
and an attribute that it adds an `Annotated[bool, ADDED_IN_DRAFT]`, with a default.
"""

import inspect
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.versions import Revised, Version, in_version, revised

_MAX_RANK = 32
"""The highest rank that the specification allows at any level."""


@dataclass(frozen=True)
class Operand:
    """What an operator demands of one input, apart from its element type."""

    name: str = ""
    ranks: range = range(_MAX_RANK + 1)
    constant: bool = False
    """Whether the specification calls the operand a compile-time constant."""
    sizes_result: bool = False
    """Whether it is a tensor whose values decide the result's shape."""
    single: bool = False
    """Whether its shape must be `[1]`."""
    is_shape: bool = False
    """Whether it is a `shape_t` value, and not a tensor."""
    is_list: bool = False
    """Whether it stands for any number of tensors. Only the last operand can."""
    is_condition: bool = False
    """Whether it only chooses among the other operands, or among regions."""

    @property
    def is_zero_point(self) -> bool:
        return self.name.endswith("_zp")

    @property
    def stays_constant(self) -> bool:
        """Whether a compiler must know its values even with EXT-DYNAMIC."""
        return self.is_shape or self.sizes_result


Ranked: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, _MAX_RANK + 1))]
"""A tensor of rank 1 or more. A plain `Tensor` may also have rank 0."""
Matrices: TypeAlias = Annotated[Tensor, Operand(ranks=range(2, _MAX_RANK + 1))]
"""A matrix in the last two axes, and any number of batch axes before them."""
Rank1: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2))]
Rank2: TypeAlias = Annotated[Tensor, Operand(ranks=range(2, 3))]
Rank3: TypeAlias = Annotated[Tensor, Operand(ranks=range(3, 4))]
Rank4: TypeAlias = Annotated[Tensor, Operand(ranks=range(4, 5))]
Rank5: TypeAlias = Annotated[Tensor, Operand(ranks=range(5, 6))]
ConstVector: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2), constant=True)]
ConstScalar: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2), constant=True, single=True)]
ConstShape: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2), constant=True, is_shape=True)]
ConstSize: TypeAlias = Annotated[
    Tensor, Operand(ranks=range(1, 2), constant=True, single=True, sizes_result=True)
]
ConstShapeList: TypeAlias = Annotated[
    list[Tensor], Operand(ranks=range(1, 2), constant=True, is_shape=True, is_list=True)
]
Condition: TypeAlias = Annotated[Tensor, Operand(is_condition=True)]
TensorList: TypeAlias = Annotated[list[Tensor], Operand(is_list=True)]

Pair: TypeAlias = tuple[int, int]
Triple: TypeAlias = tuple[int, int, int]
Pad2d: TypeAlias = tuple[int, int, int, int]
"""The padding before and after each spatial axis in turn: top, bottom, left, right."""
Pad3d: TypeAlias = tuple[int, int, int, int, int, int]
NanMode: TypeAlias = Literal["PROPAGATE", "IGNORE"]
_ACC_TYPES = Literal["INT32", "FP16", "FP32", "INT48"]
AccType: TypeAlias = Annotated[str, revised(_ACC_TYPES, in_draft=Literal[_ACC_TYPES, "BF16"])]
ADDED_IN_DRAFT = revised(None, in_draft=...)
"""Marks an attribute that only the draft has. Its default is what the released version does."""

AttributeKind = Literal["bool", "int", "ints", "str", "enum", "element", "tensor", "graph"]
"""An `element` is a number of the first operand's element type, such as CLAMP's `min_val`."""
REQUIRED: Any = inspect.Parameter.empty
"""The `default` of an attribute that has none."""
_KINDS_BY_ANNOTATION: dict[Any, AttributeKind] = {
    bool: "bool",
    int: "int",
    str: "str",
    float: "element",
    Graph: "graph",
}


@dataclass(frozen=True)
class Attribute:
    """What an operator demands of one attribute."""

    name: str
    kind: AttributeKind
    default: Any = REQUIRED
    choices: tuple[str, ...] = ()
    """The values of an `enum`."""
    length: int | None = None
    """How many values an `ints` attribute has, if that is fixed."""


def parameter_in(parameter: inspect.Parameter, version: Version) -> inspect.Parameter | None:
    """Return a parameter with the annotation that it has in a version, or None if it is absent."""
    [mark] = getattr(parameter.annotation, "__metadata__", [None])
    if not isinstance(mark, Revised):
        return parameter
    annotation = in_version(mark, version)
    if annotation is ...:
        annotation = get_args(parameter.annotation)[0]
    return None if annotation is None else parameter.replace(annotation=annotation)


def operand_from(parameter: inspect.Parameter) -> Operand:
    """Describe a positional parameter of an operator's function, by its annotation."""
    # `Annotated` keeps its `Operand` in `__metadata__`. A plain `Tensor` gets the defaults.
    [operand] = getattr(parameter.annotation, "__metadata__", [Operand()])
    return replace(operand, name=parameter.name)


def attribute_from(parameter: inspect.Parameter) -> Attribute:
    """Describe a keyword-only parameter. An annotation of no other kind means a `tensor`."""
    name, annotation, default = parameter.name, parameter.annotation, parameter.default
    arguments = get_args(annotation)
    if get_origin(annotation) is Literal:
        return Attribute(name, "enum", default, choices=arguments)
    if get_origin(annotation) is tuple:
        return Attribute(name, "ints", default, length=None if ... in arguments else len(arguments))
    return Attribute(name, _KINDS_BY_ANNOTATION.get(annotation, "tensor"), default)
