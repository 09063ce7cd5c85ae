"""Finding faults that no manifest names, and making them small: the `fuzz` and `reduce` commands.

Start at `search.py`, which runs random graphs and groups their failures. `sample.py` draws one
graph, within a `space.py`: it grows by the shapes of `motifs.py` and `structure.py`, as
`steering.py` weighs them. `builder.py` adds each node, from its record and `proposals.py`.

`reducer.py` shrinks a failing graph for as long as it keeps failing, with the smaller candidates
that `edits.py` and `shrink.py` propose. The package may import the engine and the layers below it.
"""
