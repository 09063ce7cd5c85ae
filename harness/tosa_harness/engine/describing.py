"""Making results: filling in which case and target they are about, and adding to a message.

A case is one graph with its data, and a target is a backend with its settings, which a `Setup`
holds. `runner.py` uses these functions in a worker, and the parent where no worker gave an answer.
"""

from dataclasses import replace

from tosa_harness.case import Case, place
from tosa_harness.causes.cause import Cause
from tosa_harness.causes.diagnostics import Symptom
from tosa_harness.engine.result import Result
from tosa_harness.engine.settings import Setup
from tosa_harness.engine.text import storable
from tosa_harness.tosa.extensions import modes_used
from tosa_harness.tosa.graph import Graph


def bare_result(case: Case, setup: Setup, graph: Graph | None, status: str) -> Result:
    """Return a result with a status, that says only which case, target and ops it is about.

    `graph` is None for a case that cannot be read.
    """
    ops, modes, dtypes = [], [], []
    if graph is not None:
        ops = graph.ops
        modes = [f"{node.op} {mode.name}" for _, node, mode in modes_used(graph)]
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
        modes=list(dict.fromkeys(modes)),
        dtypes=list(dict.fromkeys(dtypes)),
        size=sum(declared.size for declared in graph.types.values()) if graph else 0,
        seed=setup.seed,
    )


def with_note(result: Result, note: str) -> Result:
    """Add a paragraph to a result's message."""
    return replace(result, message=f"{result.message}\n\n{storable(note)}")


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
