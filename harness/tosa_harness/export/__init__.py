"""Writing our tests in forms that other tools can run and judge without this harness.

Each exporter takes a `Trial`, which is one test's graph with its data, and states the
specification's precision rule in the other tool's terms. Where that tool cannot express the rule,
it raises `Unsupported`, and never writes a weaker test. The package may import `judge`, `formats`,
`tosa` and the other layers that docs/design/architecture.md lists below it.

Start with `check_test.py`, for IREE, `runner_test.py`, for upstream MLIR, or `arm_writer.py`, for
Arm's test runner.
"""
