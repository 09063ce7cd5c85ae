"""Rival semantics: other things that a backend may have computed in place of an op.

Each rival is the op with one thing changed, and all are derived from the operator's record. Rivals
that are hard to tell apart in a small case share a kind, and so give a cause the same name.

Start at `rival.py` and `order.py`. `arguments.py` and `arithmetic.py` make the rivals of one op,
`graphs.py` has those of branches, loops and fused pairs, and `fitting.py` compares any of them with
the backend's output. The package may import `sample.py`, `symptoms.py`, `judge` and `tosa`.
"""
