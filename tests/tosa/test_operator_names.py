"""Outside its record, no code of these packages names an operator, unless a format spells it."""

import ast

from tests.command import ROOT
from tosa_harness.tosa.operators import OPERATORS

SOURCE = ROOT / "harness" / "tosa_harness"
SPELLED_BY_A_FORMAT = {
    "formats/flatbuffer/schema.py": {"cast", "gather", "identity", "scatter"},
    "formats/mlir/operations.py": {
        *("cond_if", "while_loop", "intdiv", "variable", "variable_read", "variable_write")
    },
    "formats/mlir/spelling.py": {"identity", "logical_and", "bitwise_xor"},
}
OTHER_MEANINGS = {
    "export/arm_compliance.py": {"reduce_product"},  # a mode of Arm's verifier
    "formats/flatbuffer/reader.py": {"variable"},  # a field of the file's tensors
    "formats/flatbuffer/schema.py": {"variable"},
    "formats/flatbuffer/writer.py": {"variable"},
    "tosa/examples.py": {"pad"},  # an attribute
    "tosa/record.py": {"custom"},  # a role
    "tosa/shapes.py": {"pad"},  # an attribute
}


def operators_named_in(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    names = {text.lower().removeprefix("tosa.") for text in texts if isinstance(text, str)}
    return names & set(OPERATORS)


def test_only_records_and_spellings_name_operators():
    unexplained = {}
    for package in ("tosa", "data", "formats", "export"):
        for path in (SOURCE / package).rglob("*.py"):
            file = path.relative_to(SOURCE).as_posix()
            allowed = SPELLED_BY_A_FORMAT.get(file, set()) | OTHER_MEANINGS.get(file, set())
            if path.parent.name != "operators" and (names := operators_named_in(path) - allowed):
                unexplained[file] = names
    assert unexplained == {}
