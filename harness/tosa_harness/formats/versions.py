"""Which version of the specification a file is read by.

A file has the version that it states, unless the user gives another with `--spec`. One that states
none is of the released version, unless it holds something that only the draft has.
"""

from collections.abc import Mapping

from tosa_harness.tosa.draft import needs_draft, with_version
from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import validate
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, VERSIONS, Version

HOW_TO_READ_AS_DRAFT = f"--spec={DRAFT} reads a file by the draft"
DRAFT_ALLOWS_IT = f"the TOSA {DRAFT} draft allows this, and {HOW_TO_READ_AS_DRAFT}"


def stated_version(number: str) -> Version:
    """Return the version for a number such as `1.0.2` or `1.1.draft`, or raise `Unsupported`."""
    if (version := ".".join(number.split(".")[:2])) not in VERSIONS:
        raise Unsupported(f"the file is of TOSA {number}, not {' or '.join(VERSIONS)}")
    return version


def version_by_contents(graph: Graph) -> Version:
    """Return the version that a graph has when it is read from a file that states none."""
    regions = {graph, *(region for region, _ in graph.walk())}
    has_new_type = any(one.dtype.since == DRAFT for part in regions for one in part.types.values())
    return DRAFT if has_new_type or needs_draft(graph) else DEFAULT_VERSION


def with_own_version(graph: Graph) -> Graph:
    """Settle the version of a graph whose file states none, and which was read by the draft."""
    return with_version(graph, version_by_contents(graph))


def draft_hint(graph: Graph, inputs: Mapping[str, Tensor]) -> str:
    """Return what to add to the message that refuses a graph, if the draft would allow it."""
    try:
        validate(with_version(graph, DRAFT), inputs)
    except (InvalidGraph, Unsupported):
        return ""
    return "" if graph.version == DRAFT else f"; {DRAFT_ALLOWS_IT}"


def of_the_draft(feature: str) -> Unsupported:
    """Make the error for a feature of the draft in a file of the released version."""
    cause = f"{feature} belongs to the TOSA {DRAFT} draft, and the file is of {DEFAULT_VERSION}"
    return Unsupported(f"{cause}: {HOW_TO_READ_AS_DRAFT}")
