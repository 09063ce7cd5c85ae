"""140 faults, each modelled on a public report of a bug in an ML compiler or runtime.

They measure whether the suites catch the bugs that compilers really ship, so they were written by
models that had not seen the suites. `python -m scripts.rewrite_faults` gives the score.

The faults are in seven rounds of 20, each with the same kinds: folds, fusions, layouts, shared
values and buffers, and lowerings. Those of the first three were shuffled within each kind with the
seed 1729, and dealt out in turn. The others were written later. A round is a fair measure only
until somebody has read it and added cases for it. Unread, they scored 17, 12, 10, 15, 17, 17 and
16.

Each docstring restates the bug in TOSA's terms and links to the report. Where a report gives the
symptom but not the wrong value, that value is our reading of it. Each fault has a *witness*, the
case of its name in `witnesses/`, which the faulty backend fails and the reference backend passes.

`tests/suite_power/planting.py` says how a fault is written.
"""

from importlib import import_module

from tests.suite_power.planting import Fault

ROUNDS = (1, 2, 3, 4, 5, 6, 7)


def faults_of(round_number):
    module = import_module(f"{__name__}.round_{round_number}")
    return [one for one in vars(module).values() if isinstance(one, Fault)]
