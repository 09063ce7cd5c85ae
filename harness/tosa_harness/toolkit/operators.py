"""What the TOSA specification says of operators, for a backend that runs a graph node by node.

`validate` refuses an invalid graph. `execute` walks a valid one: it runs control flow and variables
itself, and calls the backend for every other node. `results_of` computes a node in numpy, as the
harness does for its own expected results. `record_for` and `records_in` return `Operator`s, each
the record of an operator's operands, results and traits. `fingerprint` tells when two nodes compute
the same thing, and a `Walker` is `execute` for values that are no arrays.
`check_results(call_of(graph, node, operands))` makes one node's ERROR_IF checks on these values.
`OPERATORS` has the records of TOSA 1.0 by name, and `operators_of` those of any of the `VERSIONS`.
"""

from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import Walker, execute
from tosa_harness.tosa.fingerprint import fingerprint
from tosa_harness.tosa.levels import MAX_RANK_8K, within_level_8k
from tosa_harness.tosa.lookup import operators_of, record_for, records_in
from tosa_harness.tosa.operators import CUSTOM_OPERATORS, OPERATORS
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.validate import call_of, check_results, validate
from tosa_harness.tosa.versions import VERSIONS

__all__ = [
    "CUSTOM_OPERATORS",
    "MAX_RANK_8K",
    "OPERATORS",
    "VERSIONS",
    "Operator",
    "Unpredictable",
    "Walker",
    "call_of",
    "check_results",
    "execute",
    "fingerprint",
    "operators_of",
    "record_for",
    "records_in",
    "results_of",
    "validate",
    "within_level_8k",
]
