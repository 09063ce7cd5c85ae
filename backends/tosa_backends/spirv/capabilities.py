"""Works out the capabilities and extensions that a SPIR-V module must declare, from its contents.

`writer` calls this for each module that it writes, so that a pass which removes a type also removes
the need for its capability.
"""

import re
from collections.abc import Iterable

from tosa_backends.spirv.types import Float, Int, Pointer, Struct, Type, nested_types

_BY_TYPE = {"Int8", "Int16", "Int64", "Float16", "Float64"}
_BY_STORAGE = {
    ("StorageBuffer", 8): "StorageBuffer8BitAccess",
    ("StorageBuffer", 16): "StorageBuffer16BitAccess",
    ("Uniform", 8): "UniformAndStorageBuffer8BitAccess",
    ("Uniform", 16): "UniformAndStorageBuffer16BitAccess",
    ("PushConstant", 8): "StoragePushConstant8",
    ("PushConstant", 16): "StoragePushConstant16",
}
"""The capability for narrow scalars in a buffer, by storage class and bit width."""

_BY_OP = {
    "Elect": "GroupNonUniform",
    "All|Any|AllEqual": "GroupNonUniformVote",
    "Broadcast.*|.*Ballot.*": "GroupNonUniformBallot",
    "Shuffle|ShuffleXor": "GroupNonUniformShuffle",
    "ShuffleUp|ShuffleDown": "GroupNonUniformShuffleRelative",
    "[ISUF](Add|Mul|Min|Max)|(Bitwise|Logical).*": "GroupNonUniformArithmetic",
    "Quad(Broadcast|Swap)": "GroupNonUniformQuad",
}
"""The capability for each subgroup opcode, by a pattern for what follows `OpGroupNonUniform`."""

FLOAT_CONTROLS = {"DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve"} | {
    "RoundingModeRTE",
    "RoundingModeRTZ",
}
"""The execution modes that control float behaviour. Each needs the capability of the same name."""

IEEE_MODES = ("SignedZeroInfNanPreserve", "RoundingModeRTE")
"""The execution modes by which a shader asks for IEEE 754's special values and its rounding."""

DERIVED = frozenset({"Shader", *_BY_TYPE, *_BY_STORAGE.values()})
"""The capabilities that follow from a module's types.

`reader` drops them, and `writer` adds them back.
"""
DERIVED_EXTENSIONS = frozenset({"SPV_KHR_8bit_storage", "SPV_KHR_16bit_storage"})
"""The extensions that follow from a module's types, which `reader` drops in the same way."""


def scalar_capability(type_: Type) -> str | None:
    if isinstance(type_, Int | Float) and type_.width != 32:
        return f"{type(type_).__name__}{type_.width}"
    return None


def capabilities(types: Iterable[Type], ops: Iterable[str], modes: Iterable[str]) -> set[str]:
    """Return the capabilities that these types, opcodes and execution modes need."""
    needed = {"Shader", *FLOAT_CONTROLS.intersection(modes)}
    for type_ in types:
        # Every module needs Shader, so below it stands for "nothing more".
        needed.add(scalar_capability(type_) or "Shader")
        if isinstance(type_, Pointer) and isinstance(type_.pointee, Struct):
            # Before SPIR-V 1.3, a storage buffer was a Uniform variable decorated BufferBlock.
            old_style = type_.pointee.block == "BufferBlock"
            storage = "StorageBuffer" if old_style else type_.storage
            widths = {t.width for t in nested_types(type_) if isinstance(t, Int | Float)}
            needed.update(_BY_STORAGE.get((storage, width), "Shader") for width in widths)
    for op in ops:
        if op.startswith("OpGroupNonUniform"):
            name = op.removeprefix("OpGroupNonUniform")
            needed.update(
                capability for pattern, capability in _BY_OP.items() if re.fullmatch(pattern, name)
            )
    return needed


def extensions(needed: set[str], types: Iterable[Type], version: tuple[int, int]) -> set[str]:
    """Return the extensions that these capabilities and types need in a version of SPIR-V."""
    narrow = {width for (_, width), name in _BY_STORAGE.items() if name in needed}
    buffers = any(isinstance(t, Pointer) and t.storage == "StorageBuffer" for t in types)
    # For each extension: whether it is used, and the version that made it part of the core.
    core_since = {
        "SPV_KHR_8bit_storage": (8 in narrow, (1, 5)),
        "SPV_KHR_16bit_storage": (16 in narrow, (1, 3)),
        "SPV_KHR_storage_buffer_storage_class": (buffers, (1, 3)),
        "SPV_KHR_float_controls": (bool(needed & FLOAT_CONTROLS), (1, 4)),
    }
    return {name for name, (used, since) in core_since.items() if used and version < since}
