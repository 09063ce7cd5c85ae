"""Reading any dialect in MLIR's generic form, as a backend does with its compiler's output."""

import pytest

from tosa_harness.toolkit.mlir import Unreadable, read_generic

TEXT = """
#parts = #util.composite<4xi8, [
    dense<"0x0102"> : tensor<2xi8>,
    dense<7> : vector<2xi8>,
]>
"builtin.module"() ({
  "util.func"() <{sym_name = "f", note = "a } in a string"}> ({
  ^bb0(%flag: i1):
    %pair:2 = "any.op"() <{value = #parts, entry = @outer::@inner}> : () -> (i32, i32)
    "cf.cond_br"(%flag, %pair#0, %pair#1)[^bb1, ^bb1] : (i1, i32, i32) -> ()
  ^bb1(%chosen: i32):  // 2 preds
    "util.return"(%chosen) : (i32) -> ()
  }) : () -> ()
  "util.func"() <{sym_name = "broken"}> ({ not the generic form }) : () -> ()
}) : () -> ()
"""


def test_blocks_successors_and_constants_are_read():
    module = read_generic(TEXT)
    blocks = module.blocks(module.operations[0].bodies[0])
    assert {label: block.arguments for label, block in blocks.items()} == {
        "^bb0": ["%flag"],
        "^bb1": ["%chosen"],
    }
    first, branch = blocks["^bb0"].operations
    assert (branch.operands[1:], branch.successors) == (first.results, ["^bb1", "^bb1"])
    assert first.attrs["entry"] == "outer::inner"
    parts = module.tensors(first.attrs["value"])
    assert [values.tolist() for _, values in parts] == [[1, 2], [7, 7]]


def test_a_body_is_parsed_only_when_it_is_asked_for():
    module = read_generic(TEXT)
    assert [op.attrs["sym_name"] for op in module.operations] == ["f", "broken"]
    with pytest.raises(Unreadable):
        module.blocks(module.operations[1].bodies[0])
