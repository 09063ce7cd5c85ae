"""`tosa-harness show`: a case, its graph, or its code at any stage."""

import argparse
from collections.abc import Iterator

from tosa_harness.case import BadInput, Case, place
from tosa_harness.cases.manifest import STAGES
from tosa_harness.cases.writer import write_manifest
from tosa_harness.commands import case_arguments
from tosa_harness.engine.catalog import Catalog
from tosa_harness.engine.planning import setups_of
from tosa_harness.engine.starting import start_backend
from tosa_harness.formats.writable import writable
from tosa_harness.targets.interface import with_constants
from tosa_harness.tosa.errors import Refused, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.wording import unknown

_OWN_STAGES = ("case", "graph", "mlir")
"""The stages that need no backend."""


def declare(parser: argparse.ArgumentParser) -> None:
    case_arguments.declare(parser, nargs="+")
    stages = ", ".join(dict.fromkeys((*_OWN_STAGES, *STAGES)))
    parser.add_argument("--stage", default="case", help=f"{stages}, or a stage of your backend")


def main(arguments: argparse.Namespace) -> int:
    catalog = case_arguments.catalog_of(arguments)
    chosen = catalog.selected_cases()
    for case in chosen:
        if len(chosen) > 1:
            print(f"--- # {place(case.path)}::{case.name}")
        try:
            print(_text(case, arguments.stage, catalog).rstrip("\n"))
        except (Refused, Unsupported) as error:
            raise BadInput.at(case.path, case.line, f"{case.name}: {error}") from None
    return 0


def _text(case: Case, stage: str, catalog: Catalog) -> str:
    """Return a case at a stage. Generated code comes from the first target that has the stage."""
    trial = case.trial(catalog.seed)
    if stage == "case":
        return write_manifest(trial, case.name)
    if stage == "graph":
        return "\n".join(_graph_lines(trial.graph))
    if stage == "mlir":
        return writable(trial.graph).to_mlir()
    stages = list(_OWN_STAGES)
    for setup in setups_of(catalog).values():
        given = with_constants(trial, setup.constants)
        started = start_backend(setup)
        with started.float_mode:
            code = started.backend.code(writable(given.graph), given.inputs)
        if stage in code:
            return code[stage]
        stages += code
    targets = ", ".join(target.name for target in catalog.targets)
    if stage in STAGES:
        reached = ", ".join(dict.fromkeys(stages))
        raise BadInput(
            f"on {targets} this case has no stage {stage}, only {reached}; `run` says why"
        )
    raise BadInput(f"on {targets}: {unknown('stage', stage, stages)}")


def _graph_lines(graph: Graph, indent: str = "") -> Iterator[str]:
    def typed(names: tuple[str, ...]) -> str:
        return ", ".join(f"{name}: {graph.types.get(name, '?')}" for name in names)

    yield f"{indent}graph({typed(graph.inputs)}):"
    for name, values in graph.constants.items():
        shown = f" = {values.tolist()}" if values.size <= 16 else ""
        yield f"{indent}  constant {typed((name,))}{shown}"
    for node in graph.nodes:
        plain = (
            f"{k}={v!r}" for k, v in node.attrs.items() if isinstance(v, int | float | str | tuple)
        )
        results = f"{typed(node.outputs)} = " if node.outputs else ""
        yield f"{indent}  {results}{node.op}({', '.join([*node.inputs, *plain])})"
        for region in node.regions:
            yield from _graph_lines(region, indent + "    ")
    yield f"{indent}  return {', '.join(graph.outputs)}"
