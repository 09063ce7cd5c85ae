"""Checking YAML values against pydantic models, with errors in a user's words.

The schemas of test files (`schema.py`) and of BUILD.yaml, the configuration, both derive from
`StrictModel`, and are applied with `parse`.
"""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.wording import brief, unknown


class StrictModel(BaseModel):
    """A schema for a YAML mapping that refuses unknown keys, so that no misspelling passes."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        """List the keys to suggest in place of an unknown one."""
        return list(cls.model_fields)


def as_list(value: Any) -> Any:
    """Make a flat list of one value, of none, or of a list with lists in it."""
    if not isinstance(value, list):
        return [] if value is None else [value]
    if not any(item is None or isinstance(item, list) for item in value):
        return value
    return [inner for item in value for inner in as_list(item)]


Item = TypeVar("Item")
Several = Annotated[list[Item], BeforeValidator(as_list)]
"""A list, which may be written as its only item. A list within it, such as an alias, is spliced."""


Parsed = TypeVar("Parsed", bound=StrictModel)


def parse(model: type[Parsed], value: Any, at: KeyPath = ()) -> Parsed:
    """Check the value at `at` against a model. Raise `ErrorAtKey` for the first mistake."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        fault = faults[0]
    path = (*at, *fault["loc"])
    # The message names the last real key. pydantic also puts the names of a union's types in the
    # path, such as `str` or `list[str]`, and those are left out.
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
    raise ErrorAtKey(path, cause)


def _keys_at(model: type[StrictModel], path: KeyPath) -> list[str]:
    """List the keys that are allowed in the mapping at a path within a model."""
    for step in path:
        if field := model.model_fields.get(str(step)):
            model = _model_in(field.annotation) or model
    return model.known_keys()


def _model_in(annotation: Any) -> type[StrictModel] | None:
    """Find the model within a field's type, such as `list[NodeSpec] | None`."""
    if isinstance(annotation, type) and issubclass(annotation, StrictModel):
        return annotation
    return next(filter(None, map(_model_in, getattr(annotation, "__args__", ()))), None)
