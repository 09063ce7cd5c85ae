"""The `sketch` key of a manifest: graphs of which a test states only what matters.

A *sketch* lists *steps*, each an operator with perhaps a few of its arguments. All else comes from
the *example* in the operator's record (see `tosa/examples.py`). A step may name several operators
or operand positions. The sketch then stands for one *strand*, a small graph with inputs of its own,
for each choice, and the case's graph holds the strands side by side.

A sketch may have *formulas* in place of steps: expressions, which `notation.py` parses and
`formulas.py` makes into strands, beside the variants that `near_misses.py` derives from them.

Start at `reading.py`, which builds the case, and `case.py`, which makes its data. `strands.py`
finds the strands of steps, with `steps.py` for each node and `twins.py` for nodes that differ in
one argument. `enclosing.py` puts a finished graph inside a branch or a loop, or between variables.
`omissions.py` limits what `skip_invalid` may leave out.
The keys are in `cases/schema.py`, and docs/reference/sketches.md describes them for users.
"""
