"""Measures a test suite by the share of planted faults that it catches: `tosa-harness mutate`.

A *mutator* is a plug-in, found by entry point, that makes *mutants*: implementations with one
planted fault each. `tosa_harness.toolkit.mutation` defines its interface. Start with `campaign.py`,
which samples mutants and scores them. `cases.py` presents the suite's test cases to a mutator.
`rewrites/` is the one mutator that needs no backend: it plants wrong rewrites of graphs.

The package may import `hunt`, `toolkit`, `cases`, `judge` and the other layers that
docs/design/architecture.md lists below it.
"""
