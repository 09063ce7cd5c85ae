"""The pytest plug-in, which makes each case on each target a pytest test.

Load it with `-p tosa_harness.plugin`, or with `pytest_plugins = ["tosa_harness.plugin"]` in the top
`conftest.py`. `tosa-harness run` is pytest with this plug-in and no others. This module declares
the options, and registers the hooks that are in `pytest_hooks/`.
"""

import argparse
from pathlib import Path
from typing import Any

import pytest

from tosa_harness.engine.worker import Worker
from tosa_harness.options import add_run, apply_offline
from tosa_harness.pytest_hooks.modes import is_xdist_controller, is_xdist_worker, runs_alone


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("tosa-harness").addoption
    add_run(add)
    # By these, `tosa-harness run` makes itself known and passes on its `-k` and `-m`. Being
    # options, they reach xdist's workers too.
    add("--cases-only", dest="tosa_cases_only", action="store_true", help=argparse.SUPPRESS)
    add("--case-keywords", dest="tosa_keywords", default="", help=argparse.SUPPRESS)
    add("--case-markers", dest="tosa_markers", default="", help=argparse.SUPPRESS)
    # And by these, `tosa-harness judge` names its packs.
    hidden: dict[str, Any] = {"type": Path, "help": argparse.SUPPRESS}
    add("--pack", dest="tosa_packs", action="append", default=[], **hidden)
    add("--follow-up-pack", dest="tosa_follow_up_pack", **hidden)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "smoke: the subset that touches every operator in seconds")
    apply_offline(config.option)
    if config.option.help:
        return
    # One worker loads numpy and the rest while this process does. More would only slow it down,
    # and no case can run until it has collected them all. So the others start after that.
    early_workers = _start_first_worker(config)
    from tosa_harness.pytest_hooks.collection import Collection
    from tosa_harness.pytest_hooks.driver import Driver
    from tosa_harness.pytest_hooks.recorder import Recorder
    from tosa_harness.pytest_hooks.xdist_controller import Controller

    if early_workers and not is_xdist_worker(config):
        early_workers += [Worker() for _ in range(1, config.option.tosa_jobs or 1)]
    recorder = None if is_xdist_worker(config) else Recorder(config)
    collection = Collection(config, early_workers)
    driver = Driver(collection, recorder)
    for hooks in filter(None, (collection, driver, recorder)):
        config.pluginmanager.register(hooks)
    if recorder and is_xdist_controller(config):
        config.pluginmanager.register(Controller(collection, recorder))


def _start_first_worker(config: pytest.Config) -> list[Worker]:
    """Start a worker ahead of time, unless a fixture may yet set up its environment."""
    runs_none = is_xdist_controller(config) or config.option.collectonly
    if not runs_alone(config) or runs_none or config.option.tosa_jobs == 0:
        return []
    workers = [Worker()]

    def close() -> None:
        """End the workers, also those added later, in case no pool has taken them over."""
        for worker in workers:
            worker.close()

    config.add_cleanup(close)
    return workers
