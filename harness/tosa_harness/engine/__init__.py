"""The engine: the one way in which cases are run on backends.

A case is one graph with a recipe for its data. A target is a backend together with its suites and
its lists of known failures, as BUILD.yaml states them. A run has two steps:

    for result in execute(plan(Selection(paths=["add"], targets=["wgsl"]))):
        ...

`planning.plan` reads the tests, applies the targets' lists and picks the shard; it starts no
backend. `execution.execute` runs the plan, by default in worker processes, and yields one frozen
`Result` for each case on each target. The command line and the pytest plug-in are adapters over
these two functions, and the engine knows nothing of either.

Start reading at `planning.py` and `execution.py`. From there, a case goes through `pool.py` and
`worker.py` to `runner.py`, `attempt.py` and `comparison.py`. The engine may import `targets`,
`cases`, `judge` and the layers below them. This file imports nothing, so that a worker process can
be started before numpy has loaded.
"""
