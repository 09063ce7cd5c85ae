"""Writing our cases as tests that other tools can run and judge without this harness.

Each exporter takes a `Trial`, which is a case's graph with its data, and states the specification's
precision rule in the other tool's terms. Where that tool cannot express the rule, it raises
`Unsupported`, and never writes a weaker test. The package may import `judge`, `formats` and all
below them.

Start with `check_test.py`, for IREE, or `arm_writer.py`, for Arm's test runner.
"""
