"""Finding tests and loading them as `Case`s.

A test is one file or folder: a *manifest* (a YAML file that users write), a `.mlir` or `.tosa`
model, or one of Arm's test folders. Each holds one or more cases. A case is a graph with a recipe
for its data, cheap to list and to send to a worker process, where `Case.trial` makes the arrays.

Start at `files.py`, which finds the tests and picks a loader: `manifest.py`, `model_file.py` or
`arm_folder.py`. A manifest then passes through `document.py` (YAML with line numbers), `entries.py`
(`use`), `matrix.py` (one entry to many cases), `schema.py` (checking the keys), and
`manifest_case.py` with `graphs.py` (the graph). `writer.py` goes the other way.

This package may import `tosa`, `data`, `formats` and `judge`. It knows nothing of which backends a
run uses, of running, or of pytest. docs/design/architecture.md has all the layers.
"""
