"""The pytest plug-in. Load it from a `conftest.py`: `pytest_plugins = ["tosa_harness.plugin"]`."""

import argparse

import pytest

from tosa_harness.options import add_run, apply_offline


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("tosa-harness").addoption
    add_run(add)
    # How `tosa-harness run` makes itself known, to xdist's workers too.
    add("--cases-only", dest="tosa_cases_only", action="store_true", help=argparse.SUPPRESS)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "smoke: the subset that touches every operator in seconds")
    apply_offline(config.option)
    if not config.option.help:
        from tosa_harness.pytest_hooks.driver import Driver
        from tosa_harness.pytest_hooks.recorder import Recorder

        recorder = None if hasattr(config, "workerinput") else Recorder(config)
        config.pluginmanager.register(Driver(config, recorder))
        if recorder:
            config.pluginmanager.register(recorder)
