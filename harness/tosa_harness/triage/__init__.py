"""Fitting a target's `exclude` and `xfail` lists to its results, for `tosa-harness triage`.

`review.py` finds the entries that are out of date and the failures that are on no list; start
reading there. `causes.py` groups the new failures, `cover.py` finds few entries that select exactly
a group, and `advice.py` puts the outcome into words. Editing the files is left to `targets.edit`.
This package may import `report`, `engine`, `targets` and the layers below them.
"""
