"""The operators' records, one module for each chapter of the specification.

A *record* is the `Operator` object that holds all that is particular to one operator. Importing
this package imports every module in it, which registers their operators, so a new module needs no
line here. The modules import only from `tosa`. `record.py` explains how an operator is written, and
`unary.py` is the easiest chapter to start with.
"""

import pkgutil
from importlib import import_module

from tosa_harness.tosa.record import CUSTOM_OPERATORS, OPERATORS, OPERATORS_BY_VERSION

for _chapter in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_chapter.name}")

__all__ = ["CUSTOM_OPERATORS", "OPERATORS", "OPERATORS_BY_VERSION"]
