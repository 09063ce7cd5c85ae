"""The passes with which the backend lowers a graph, unless the user gives others.

The first validate the graph. The others lower it, and are those that exported tests name too.
"""

from functools import cache

from tosa_backends.compiling.passes import split_pipeline
from tosa_harness.toolkit.graphs import Graph
from tosa_harness.toolkit.mlir import lowering_pipeline, target_extensions
from tosa_harness.toolkit.operators import MAX_RANK_8K

_PROFILES = "pro_int,pro_fp"


def lowering_passes(graph: Graph, llvm: int) -> list[str]:
    """List the passes that lower a graph, or what some other passes have made of it."""
    return _split_once(lowering_pipeline(graph, llvm))


def validation_passes(graph: Graph, llvm: int) -> list[str]:
    """List the passes that refuse an invalid graph. `llvm` is the major version of the tools."""
    level = "level=8k" if graph.max_rank <= MAX_RANK_8K else "level=none"
    # Only strict validation has the specification's ERROR_IF checks.
    is_strict = not graph.beyond_profiles
    checks = "strict-op-spec-alignment" if is_strict else "allow-invalid-op-datatype-combinations"
    extensions = ",".join(target_extensions(graph, llvm))
    if llvm < 22:
        return [f"tosa-validate{{profile={_PROFILES} extension={extensions} {level} {checks}}}"]
    target = f"profiles={_PROFILES} {level} extensions={extensions}"
    if graph.version != "1.0":
        target += f" specification_version={graph.version}.draft"
    return [f"tosa-attach-target{{{target}}}", f"tosa-validate{{{checks}}}"]


_split_once = cache(split_pipeline)
