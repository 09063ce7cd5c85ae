"""Making results: filling in which case and target they are about, and adding to a message.

A case is one graph with its data, and a target is a backend with its settings, which a `Setup`
holds. `runner.py` uses these functions in a worker, and the parent where no worker gave an answer.
"""

from collections.abc import Sequence
from dataclasses import replace

from tosa_harness.case import Case, place
from tosa_harness.causes.cause import Cause
from tosa_harness.causes.diagnostics import Symptom
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import Setup
from tosa_harness.engine.text import storable
from tosa_harness.targets.interface import constant_inputs
from tosa_harness.tosa.extensions import features_used, modes_used
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.validate import compile_time_values
from tosa_harness.tosa.versions import DEFAULT_VERSION


def bare_result(case: Case, setup: Setup, graph: Graph | None, status: str) -> Result:
    """Return a result with a status, that says only which case, target and ops it is about.

    `graph` is None for a case that cannot be read.
    """
    ops, modes, features, dtypes = [], [], [], []
    if graph is not None:
        ops = graph.ops
        valid_nodes = list(modes_used(graph))
        modes = [f"{node.op} {mode.name}" for _, node, mode in valid_nodes]
        features = _features(graph, valid_nodes, setup)
        dtypes = [
            str(region.types[name].dtype)
            for region, node in graph.walk()
            for name in (*node.inputs, *node.outputs)
            if name in region.types
        ]
    return Result(
        target=setup.name,
        backend=setup.backend,
        test=case.test,
        case=case.name,
        status=status,
        observed=status,
        file=place(case.path),
        line=case.line,
        ops=ops,
        spec=graph.version if graph else case.version_if_readable() or DEFAULT_VERSION,
        modes=list(dict.fromkeys(modes)),
        features=features,
        dtypes=list(dict.fromkeys(dtypes)),
        size=sum(declared.size for declared in graph.types.values()) if graph else 0,
        seed=setup.seed,
    )


def _features(
    graph: Graph, valid_nodes: Sequence[tuple[Graph, Node, Mode]], setup: Setup
) -> list[str]:
    """Name each op with the extensions that it needs, once the target has its `constants`."""
    regions = {region for region, _, _ in valid_nodes}
    constants = {region: set(compile_time_values(region)) for region in regions}
    constants.get(graph, set()).update(constant_inputs(graph, setup.constants))
    found = (
        f"{node.op} {extension}"
        for region, node, _ in valid_nodes
        for extension in features_used(record_for(region, node), node, constants[region])
    )
    return sorted(set(found))


def with_note(result: Result, note: str) -> Result:
    """Add a paragraph to a result's message."""
    return replace(result, message=f"{result.message}\n\n{storable(note)}")


def with_explanation(result: Result, text: str) -> Result:
    """Add a backend's own account of a failure. An opening of one line also goes into `why`."""
    opening, _, _ = text.partition("\n\n")
    if opening and "\n" not in opening:
        result = result.changed(why=f"{result.why}; {storable(opening)}")
    return with_note(result, text) if text else result


def with_cause(result: Result, cause: Cause) -> Result:
    """Give a failure its cause."""
    return result.changed(cause=cause.name, why=storable(cause.why))


def not_run(result: Result) -> Result:
    """Give its cause to a failure that is not the backend's answer to the case."""
    first_line, _, _ = result.message.partition("\n")
    symptom = Symptom(result.status, "the case did not run", first_line)
    # A cause's name leaves out the names of a graph's tensors. Here there may be no graph.
    kind = symptom.full_kind(Graph((), {}, (), ()))
    return with_cause(result, Cause(f"not-run/{kind}", f"{symptom.finding}: {first_line}"))
