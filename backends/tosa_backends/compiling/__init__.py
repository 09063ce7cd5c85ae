"""What every adapter for a compiler needs: batching, splitting a batch that fails, and caching.

Start with `library`. An adapter subclasses its `Compiler`, to say how to compile some graphs in one
call, and hands that to a `Library`, which decides which graphs go together and keeps the results
in a `store`. `tool` runs a compiler's program and fingerprints it for the cache key. `failure`
says why a compile failed, and `diagnostics` reads that from the errors of any tool built on MLIR.
`screening` finds which graphs of a failed batch fail by themselves.

To explain a failure, `passes` finds the first wrong pass of a pipeline, and `rewritten` runs the
TOSA that a pass wrote.
"""
