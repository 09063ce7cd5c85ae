"""The one part of pytest that the plug-in changes though pytest does not document it.

pytest collects the paths in `config.args`, and refuses any that does not exist. Our arguments may
also be names, such as `add::ints` or `builtin:tosa_ops`, so they must be taken out of that list.
The documented hook for changing arguments is not called for a plug-in that a `conftest.py` loads.
pyproject.toml caps pytest's version, and tests/harness/test_pytest.py fails if this stops working.
"""

import pytest


def paths_to_collect(config: pytest.Config) -> list[str]:
    """Return the paths that were given to pytest or, with none, its default ones."""
    return list(config.args)


def set_paths_to_collect(config: pytest.Config, paths: list[str]) -> None:
    config.args = paths
