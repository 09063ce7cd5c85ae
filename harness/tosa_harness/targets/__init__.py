"""Targets: which backend runs which tests, and what it is known to get wrong.

A target is one entry of BUILD.yaml. It pairs a suite with a backend, and has four lists of entries
that select test cases: `include`, `exclude`, `xfail` and `tolerate`. This package reads targets,
applies their lists to cases, and edits the lists for `enable`, `disable` and `triage`. It runs
nothing. It may import `cases` and the layers below that, and never the engine or a backend.

Start with `build.py` for a target and `selectors.py` for an entry; `lists.py` applies the one to
the other. For edits, `switch.py` decides what to change, `edit.py` chooses the file and checks the
result, and `list_text.py`, `entry_text.py` and `splice.py` change the text. `listing.py` and
`checking.py` serve the commands `list` and `check`.
"""
