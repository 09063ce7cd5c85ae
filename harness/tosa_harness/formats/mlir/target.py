"""What MLIR's validator must be told of the target, so that it takes every valid graph.

A module states that as its `tosa.target_env`, or the pass `tosa-attach-target` puts it there.
"""

from tosa_harness.formats.mlir.spelling import LLVM, VERSION_NAMES
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.modes import EXTENSIONS, PROFILES, extensions_of
from tosa_harness.tosa.versions import DEFAULT_VERSION

TARGET_PROFILES = [name.lower().replace("-", "_") for name in PROFILES]
_IN_LLVM_22 = (*EXTENSIONS, "EXT-INT64", "EXT-SHAPE")
_UNKNOWN_TO_MLIR = ("EXT-ARGMIN",)


def target_extensions(graph: Graph, llvm: int) -> list[str]:
    """List, in MLIR's spelling, the extensions of the graph's version that these tools know.

    A graph with a block-scaled type gets them all, as LLVM 22 cannot read it anyway.
    """
    is_new = llvm > LLVM or any(one.dtype.is_block_scaled for one in graph.types.values())
    known = (name for name in extensions_of(graph.version) if is_new or name in _IN_LLVM_22)
    names = [
        n.removeprefix("EXT-").lower().replace("-", "_") for n in known if n not in _UNKNOWN_TO_MLIR
    ]
    # MLIR keeps the one extension that an earlier draft had for all the microscaling types.
    return names if graph.version == DEFAULT_VERSION else [*names, "mxfp"]


def target_environment(graph: Graph, llvm: int) -> str:
    """Spell the attribute that states a graph's version, with every profile and no level."""
    return (
        f'#tosa.target_env<specification_version = "{VERSION_NAMES[graph.version]}", level = none, '
        f"profiles = [{', '.join(TARGET_PROFILES)}], "
        f"extensions = [{', '.join(target_extensions(graph, llvm))}]>"
    )
