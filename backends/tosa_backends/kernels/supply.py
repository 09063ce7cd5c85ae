"""Checks that a user's entry in `kernels` supplies all that its SPIR-V shader expects of a host.

A shader that reads a push constant which nobody set would show undefined behaviour or wrong values,
though the fault is in the entry. So `user_kernels` calls `check_supplied` before each dispatch, and
whatever is missing makes the case `unsupported`, on every backend alike.
"""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from tosa_backends.kernels.entry import PARAMETERS, Entry
from tosa_backends.program import Constants, Dispatch
from tosa_backends.spirv.interface import (
    UsedMember,
    is_uniform_buffer,
    used_members,
    used_variables,
)
from tosa_backends.spirv.module import EntryPoint, Module, storage_of
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.specialization import SpecConstant, describe_unset
from tosa_backends.spirv.verifier import verify
from tosa_harness import Unsupported


class _Needs(NamedTuple):
    """What an entry point expects of its host."""

    push_constants: list[UsedMember]
    bindings: dict[int, list[UsedMember]]
    """The bindings in use in set 0. Only those that are uniform buffers list their members."""
    size_constants: list[SpecConstant]
    """The constants without whose values the workgroup size is unknown."""


def check_supplied(entry: Entry, dispatch: Dispatch, parameter_bytes: int) -> None:
    """Raise `Unsupported`, naming the key to extend, if a dispatch lacks what its shader uses."""
    needs = _needs(dispatch.binary, dispatch.entry_point, dispatch.specialization)
    name = entry.file.name
    if needs.size_constants:
        raise Unsupported(describe_unset(f"the workgroup size of {name}", needs.size_constants))
    _check_members(name, "push_constants", needs.push_constants, len(dispatch.push_constants))
    for number, members in sorted(needs.bindings.items()):
        if number not in dispatch.bindings:
            raise Unsupported(f"{name} uses binding {number}, and `bindings` ends before it")
        if entry.bindings[number] == PARAMETERS:
            _check_members(name, PARAMETERS, members, parameter_bytes)


def _check_members(name: str, key: str, members: list[UsedMember], supplied: int) -> None:
    if missing := [member for member in members if member.end > supplied]:
        first, needed = min(missing, key=lambda each: each.end), max(each.end for each in missing)
        kind = "uniform" if key == PARAMETERS else "push constant"
        raise Unsupported(
            f"{name} reads the {kind} `{first.name}`, which was not supplied: "
            f"`{key}` gives {supplied} bytes, and the kernel uses {needed}"
        )


@lru_cache(maxsize=1024)
def _needs(binary: bytes, entry_point: str, specialization: Constants) -> _Needs:
    module = read(binary, dict(specialization))
    verify(module)
    entry = module.entry_point(entry_point)
    needs = _Needs([], {}, _unknown_size_constants(module, entry))
    for variable, users in used_variables(module, entry).items():
        if storage_of(variable) == "PushConstant":
            needs.push_constants.extend(used_members(variable, users))
        elif "Binding" in variable.decorations:
            if variable.decorations.get("DescriptorSet", (0,)) != (0,):
                raise Unsupported(f"%{variable.name} is outside descriptor set 0")
            members = needs.bindings.setdefault(variable.decorations["Binding"][0], [])
            if is_uniform_buffer(variable):
                members.extend(used_members(variable, users))
    return needs


def _unknown_size_constants(module: Module, entry: EntryPoint) -> list[SpecConstant]:
    """Return the unset constants in the workgroup size for which the author chose no one default.

    GLSL gives the default 1 to a `local_size_x_id` that has no `local_size_x` beside it. A shader
    may also declare one SpecId twice, with different defaults.
    """
    distinct = {(each.spec_id, each.value.number) for each in module.spec_constants}
    default_counts = Counter(spec_id for spec_id, _ in distinct)
    return [
        each
        for each in entry.size_defaults
        if each.value.number == 1 or default_counts[each.spec_id] > 1
    ]
