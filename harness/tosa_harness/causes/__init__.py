"""Explaining failures: from the evidence of one failing case to its cause.

A cause has a short name, which one fault keeps in every case so that failures can be grouped and
listed by it, and a sentence, which says what this case shows of the fault. docs/reference/causes.md
describes both for users.

Start at `cause.py`. `values.py` explains wrong values, with the help of `sample.py`, `symptoms.py`,
`rivals/` and `marks.py`. `diagnostics.py` explains errors and crashes, and `parts.py` cuts a
graph down to the op or pair that fails. Nothing here calls a backend: `engine/explaining.py` does.
The package may import `judge`, `tosa` and `case.py`.
"""
