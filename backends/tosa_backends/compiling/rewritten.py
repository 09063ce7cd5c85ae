"""Runs the TOSA graph that a tool wrote, in place of the graph that the tool was given.

The harness's own arithmetic, the *oracle*, runs it. So if the results are wrong, the tool is.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from tosa_backends.compiling.library import without_locations
from tosa_harness import Mismatch, Refused, Unsupported, read_graph
from tosa_harness.toolkit.graphs import BadInput, Graph, Tensor, TensorType
from tosa_harness.toolkit.operators import Unpredictable, execute, results_of, validate


class NotTosa(Exception):
    """What a tool wrote cannot be read as a TOSA graph with the original's inputs."""


def read_rewritten(contents: bytes, format: str, original: Graph) -> Graph:
    """Read what a tool made of `original`. `format` is `mlir` or `tosa`."""
    with NamedTemporaryFile(prefix="tosa-harness-", suffix=f".{format}") as file:
        file.write(contents)
        file.flush()
        path = Path(file.name)
        try:
            graph = read_graph(path, _types(original, original.inputs), original.version)
        except (BadInput, Unsupported) as error:
            raise NotTosa(
                str(error).rpartition(f"{path.name}:")[2].lstrip("0123456789: ")
            ) from None
    # Locations would name the temporary file. The rules for what is valid stay the original's.
    return replace(
        without_locations(graph),
        beyond_profiles=original.beyond_profiles,
        max_rank=original.max_rank,
    )


def run_rewritten(graph: Graph, original: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    """Run `graph` on the inputs of `original`, and give its results the original's names.

    Inputs and outputs are matched by position, as a tool need not keep their names.
    """
    for side, old, new in (
        ("inputs", _types(original, original.inputs), _types(graph, graph.inputs)),
        ("outputs", _types(original, original.outputs), _types(graph, graph.outputs)),
    ):
        if old != new:
            if not _is_valid(graph):
                validate(original, inputs)  # an invalid graph, handed on, has no signature to keep
            was, now = (", ".join(map(str, types)) for types in (old, new))
            raise Mismatch(f"the signature changed:\nits {side} were ({was}), and are ({now})")
    pairs = zip(graph.inputs, original.inputs, strict=True)
    given = {new: inputs[old] for new, old in pairs if old in inputs}
    try:
        validate(graph, given)
        results = execute(graph, given, results_of)
    except Refused as error:
        validate(original, inputs)  # a tool may hand an invalid graph on, for others to refuse
        raise Mismatch(f"the rewritten graph is invalid: {error}") from None
    except Unpredictable as error:
        raise Mismatch(f"the rewritten graph is unpredictable: {error}") from None
    return {old: results[new] for new, old in zip(graph.outputs, original.outputs, strict=True)}


def _is_valid(graph: Graph) -> bool:
    try:
        validate(graph)
    except Refused:
        return False
    return True


def _types(graph: Graph, names: tuple[str, ...]) -> list[TensorType]:
    """List the types of these tensors. An invalid graph may leave one undeclared."""
    return [graph.types[name] for name in names if name in graph.types]
