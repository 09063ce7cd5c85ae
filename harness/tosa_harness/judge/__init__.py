"""Judging: from a graph, its inputs and a backend's outputs, to a verdict.

This package runs no backend and reads no file. Of our code, it may import only `tosa`, and the
modules `case` and `wording`. Start at `judge.py`, whose `Judge` is the way in: it applies
`per_op.py` to each operator, and `end_to_end.py` to the outputs of the whole graph. `describe.py`
puts a verdict into words, and `checks.py` holds generated code to FileCheck lines.
docs/design/judging.md explains the method to users.
"""
