"""Reading a function by the right version of the specification.

A function that states no version is read by the released one first, since the version decides which
sizes suit its dynamic dimensions. It is read again by the draft only if it may need that.
"""

from collections.abc import Mapping

from tosa_harness.case import Trial
from tosa_harness.formats.mlir.module import Function
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.mlir.sizes import read_with_sizes
from tosa_harness.formats.versions import DRAFT_ALLOWS_IT, stated_version, version_by_contents
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.types import TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version


def read_by_version(
    function: Function, given: Mapping[str, TensorType], version: Version | None
) -> Trial:
    """Read a function whose arguments in `given` have those types. `version` overrides its own."""
    if version is None and (stated := function.stated_version()):
        version = stated_version(stated)
    if version == DRAFT:
        return read_with_sizes(function, given, DRAFT)
    try:
        trial = read_with_sizes(function, given, DEFAULT_VERSION)
    except Unreadable as fault:
        return _read_by_draft(function, given, fault, may_be_draft=version is None)
    if version is None and version_by_contents(trial.graph) == DRAFT:
        return read_with_sizes(function, given, DRAFT)
    return trial


def _read_by_draft(
    function: Function, given: Mapping[str, TensorType], fault: Unreadable, may_be_draft: bool
) -> Trial:
    """Read a function in which the released version found a fault, or raise the likelier one."""
    try:
        trial = read_with_sizes(function, given, DRAFT)
    except Unreadable as other:
        # The draft's fault is the real one if the released version stumbled at something new.
        is_new = other.at > fault.at or (other.at == fault.at and _has_new_operator(function))
        raise (other if may_be_draft and is_new else fault) from None
    if may_be_draft and version_by_contents(trial.graph) == DRAFT:
        return trial
    raise Unreadable(fault.at, f"{fault}; {DRAFT_ALLOWS_IT}") from None


def _has_new_operator(function: Function) -> bool:
    new = operators_of(DRAFT).keys() - operators_of(DEFAULT_VERSION).keys()
    operations = (inner for op in function.body().operations for inner in op.walk())
    return any(op.name.removeprefix("tosa.") in new for op in operations)
