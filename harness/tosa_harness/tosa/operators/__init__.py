"""The operators, by chapter of the specification. Importing this package registers them all."""

import pkgutil
from importlib import import_module

from tosa_harness.tosa.record import CUSTOM_OPERATORS, OPERATORS, OPERATORS_BY_VERSION

for _chapter in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_chapter.name}")

__all__ = ["CUSTOM_OPERATORS", "OPERATORS", "OPERATORS_BY_VERSION"]
