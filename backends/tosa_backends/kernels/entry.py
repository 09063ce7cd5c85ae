"""The keys that describe one of a user's kernels in the option `kernels`, and their checks.

docs/reference/kernels.md says what each key means. `user_kernels` puts the entries to use.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pydantic

from tosa_backends.spirv.specialization import by_spec_id
from tosa_harness import Unavailable
from tosa_harness.toolkit.graphs import DType
from tosa_harness.toolkit.operators import Operator

PARAMETERS = "parameters"
"""In an entry's `bindings`, the name of the buffer that holds its `parameters`."""

LANGUAGES = {
    ".spv": "SPIR-V",
    ".wgsl": "WGSL",
    ".comp": "GLSL",
    ".glsl": "GLSL",
    ".spvasm": "SPIR-V assembly",
}
"""The language of a kernel's file, by its ending less any `.j2`."""

Expression = Any
"""A jinja2 expression as text, or a number or a bool that stands for itself."""

_GLSL_KEYS = ("defines", "include_dirs", "workgroup_size")
_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, ]*\))?", re.ASCII)
"""The name of a macro, with its parameters if it has any."""


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _check_expression(value: Any) -> Expression:
    if not isinstance(value, str | int | float):
        raise ValueError(f"{value!r} is no number, and no expression in quotes")
    return value


def _macro_value(value: Any) -> Any:
    """Write a value as the preprocessor needs it, in whose conditions `true` would count as 0."""
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value) if isinstance(value, int | float) else value


_ONE_OR_LIST = pydantic.BeforeValidator(as_list)
_Expression = Annotated[Expression, pydantic.AfterValidator(_check_expression)]
_Expressions = Annotated[list[_Expression], _ONE_OR_LIST]
_Axes = Annotated[_Expressions, pydantic.Field(min_length=1, max_length=3)]
# A backend starts in the folder of BUILD.yaml, and runs its cases in another.
_Folder = Annotated[pydantic.DirectoryPath, pydantic.AfterValidator(Path.resolve)]


class Entry(pydantic.BaseModel, extra="forbid", frozen=True):
    """One kernel in the option `kernels`."""

    file: Path
    bindings: Annotated[list[str], _ONE_OR_LIST]
    groups: _Axes
    parameters: _Expressions = []
    push_constants: _Expressions = []
    specialization: dict[int | str, _Expression] = {}
    defines: dict[str, Annotated[str, pydantic.BeforeValidator(_macro_value)]] = {}
    include_dirs: Annotated[list[_Folder], _ONE_OR_LIST] = []
    workgroup_size: _Axes | None = None
    in_place: str | None = None
    types: Annotated[list[DType], _ONE_OR_LIST] | None = None
    where: _Expression = True
    entry_point: str = "main"

    @property
    def language(self) -> str | None:
        """One of the values of `LANGUAGES`, or None for a file with any other ending."""
        return LANGUAGES.get(Path(self.file.name.removesuffix(".j2")).suffix)

    def check(self, record: Operator) -> None:
        """Raise `ValueError` unless the keys suit one another, the language and the operator."""
        self._check_language()
        operands = [operand.name for operand in record.operands]
        names = [*operands, *record.results, PARAMETERS]
        for name in self.bindings:
            if name.partition("[")[0] not in names:
                raise ValueError(f"the binding {name} is not one of {', '.join(names)}")
        for name in record.results:
            if name not in self.bindings:
                raise ValueError(f"the result {name} is not among the bindings")
        if bool(self.parameters) != (PARAMETERS in self.bindings):
            raise ValueError("`parameters` and a binding of that name need each other")
        if self.in_place is not None and self.in_place not in operands:
            raise ValueError(f"in_place is {self.in_place}, not one of {', '.join(operands)}")

    def _check_language(self) -> None:
        name, language = self.file.name, self.language
        if language is None:
            raise ValueError(f"{name} does not end in {', '.join(LANGUAGES)}")
        for key in _GLSL_KEYS:
            if getattr(self, key) and language != "GLSL":
                raise ValueError(f"`{key}` is for GLSL, and {name} is {language}")
        for macro in self.defines:
            if not _MACRO.fullmatch(macro):
                raise ValueError(f"in `defines`, {macro!r} is not the name of a macro")
        if language != "WGSL":  # only WGSL's overrides go by name
            by_spec_id(self.specialization)
        elif self.push_constants:
            raise ValueError("WGSL has no push constants: bind `parameters` as a uniform buffer")


_OPTION = pydantic.TypeAdapter(
    dict[str, Annotated[list[Entry], _ONE_OR_LIST, pydantic.Field(min_length=1)]]
)


def read_entries(option: Mapping[str, Any]) -> dict[str, list[Entry]]:
    """Return the entries of the option `kernels` by operator, or raise `Unavailable`."""
    try:
        entries = _OPTION.validate_python(option)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(part for part in ("kernels", *first["loc"]) if isinstance(part, str))
        raise Unavailable(f"{where}: {first['msg']}") from None
    if not entries:
        raise Unavailable("kernels: it is empty, so only the shipped kernels would run")
    return entries
