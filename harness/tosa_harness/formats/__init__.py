"""The file formats of graphs and tensors: MLIR text, `.tosa` flatbuffers and `.npy` files.

This package converts between bytes and graphs or arrays. Making test cases of files is the job of
`cases`, and writing tests for other tools that of `export`. It imports `tosa`, `case` and
`backend`, and nothing above them. Importing the package loads no format, as most runs need few.

Start with `mlir/writer.py` or `flatbuffer/__init__.py`.
"""
