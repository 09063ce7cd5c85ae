"""What an operator's generated data must meet, as functions that its definition can name.

An operator's *record* is the `Operator` object that holds all that is particular to it (see
`tosa/record.py`). A REQUIRE is the specification's condition on an operator's data, without which
any result is allowed.

Random operands would often break a REQUIRE, as a shift by 200 bits does, or give results that show
nothing, as comparisons that are never equal do. So a record may state `data_constraints`: a
function of a `Call` whose operands are `GeneratedOperand`s in place of arrays. It *draws* them
(fills them with values) in the order that suits it, within ranges that may depend on those drawn
before:

    def valid_indices(call: Call) -> None:
        call.indices.draw((0, call.values.shape[1] - 1))

Operands that the function leaves alone are drawn afterwards, over their usual range. A dot product
needs no such function, since its `Terms` say enough.

`operand.py` has the interface, and is the place to start. The data generator, `tosa_harness.data`,
implements it, so this package imports nothing outside `tosa`.
"""
