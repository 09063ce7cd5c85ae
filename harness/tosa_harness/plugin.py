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
    if config.option.help:
        return
    from tosa_harness.pytest_hooks.collection import Collection
    from tosa_harness.pytest_hooks.driver import Driver
    from tosa_harness.pytest_hooks.recorder import Recorder

    recorder = None if hasattr(config, "workerinput") else Recorder(config)
    collection = Collection(config)
    driver = Driver(collection, recorder)
    for hooks in filter(None, (collection, driver, recorder)):
        config.pluginmanager.register(hooks)
    if recorder and driver.is_controller:
        from tosa_harness.pytest_hooks.spread import Controller

        config.pluginmanager.register(Controller(driver, recorder))
