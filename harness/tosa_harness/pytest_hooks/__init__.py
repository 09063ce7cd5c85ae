"""The hooks of the pytest plug-in: an adapter between pytest and the engine.

`collection.py` makes a pytest item (`nodes.py`) for each case on each target. When pytest has
filtered them, `driver.py` has the engine plan the rest, and gives each item its result as pytest
runs it. `recorder.py` writes the results down and sums them up. `modes.py` decides which shortcuts
nothing could observe. Start reading at `driver.py`.

This package may import `options`, `report`, `engine` and the layers below them. Only `internals.py`
touches parts of pytest that are not documented.
"""
