"""Finding faults that no manifest names, and making them small: the `fuzz` and `reduce` commands.

`sample.py` draws random valid graphs from the operator records. `reducer.py` shrinks a failing
graph for as long as it keeps failing, with the smaller candidates that `shrink.py` proposes. Start
reading at `reducer.py`. The package may import the engine and the layers below it.
"""
