"""Measures a test suite by the share of planted faults that it catches: `tosa-harness mutate`.

The faults come from mutators, which are found by entry point; `tosa_harness.toolkit.mutation`
defines them and their terms. Start with `campaign`, which samples mutants and scores them. `cases`
presents the suite's cases to a mutator. The package may import the layers from `toolkit` down.
"""
