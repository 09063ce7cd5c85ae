"""The file formats of graphs and tensors: MLIR text, `.tosa` flatbuffers and `.npy` files.

This package converts between bytes and graphs or arrays. The package `cases` makes tests of those
files, and the package `export` writes tests for other tools. Importing this package loads no
format, as most runs need few.

Of our own code it imports only the package `tosa`, the module `case.py` (for `Trial` and
`BadInput`) and the module `backend.py` (for its errors). docs/design/architecture.md has all the
layers.

Start with `mlir/writer.py` or `flatbuffer/__init__.py`.
"""
