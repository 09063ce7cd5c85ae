"""The TOSA specification as code: element types, graphs, operators, and what is a right result.

This is the lowest layer, and imports nothing else of the project. All that is particular to an
operator is in its *record*, so no other code needs to know operators by name. The *oracle* computes
an operator from its record, exactly or in fp64, and gives the bounds that the specification allows
around that result.

Start with `graph.py` and `record.py`, then read any chapter in `operators/`. After those,
`validate.py` makes the ERROR_IF checks, `execute.py` runs control flow and variables, and
`oracle.py` computes results.
"""
