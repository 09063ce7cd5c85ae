"""Fitting a target's `exclude` and `xfail` lists to its results, for `tosa-harness triage`.

`review.py` finds the entries that are out of date and the failures that are on no list; start
reading there. It takes its results from `evidence.py`, and has `cover.py` and `case_names.py` find
selectors for exactly some cases. `findings.py` holds the outcome, and `advice.py` puts it into
words. Editing the files is left to `targets.edit`. This package may import `report`, `engine`,
`targets` and the layers below them, which docs/design/architecture.md lists.
"""
