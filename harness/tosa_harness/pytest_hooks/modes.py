"""What kind of pytest run this is, and so which of two shortcuts it can take unobserved.

pytest's protocol for a test (setup, call, teardown, and a report on each) costs more than most
cases do, and it runs one test at a time. The plug-in has two ways round that:

- Direct reporting: a case skips the protocol, and only its final report is sent.
- Running ahead: workers run later cases while pytest is still busy with an earlier one.

Each is used only where no hook, fixture, marker or option could tell the difference. Otherwise a
case is run as any other test is. This module loads nothing heavy.
"""

import os

import pytest

_OWN_PLUGINS = ("tosa_harness.plugin", "xdist")
_OPTIONS_THAT_NEED_THE_PROTOCOL = (
    *("usepdb", "trace", "setuponly", "setupplan", "setupshow", "runxfail", "durations"),
)
_MARKERS_THAT_ACT = frozenset({"skip", "skipif", "xfail", "timeout"})
_HOOKS_AROUND_A_TEST = (
    *("pytest_runtest_protocol", "pytest_runtest_setup", "pytest_runtest_call"),
    *("pytest_runtest_teardown", "pytest_pyfunc_call"),
)
_PACKAGES_THAT_ALLOW_RUNNING_AHEAD = (
    *("_pytest", "tosa_harness", "pytest_cov", "pytest_rerunfailures"),
    "anyio",  # comes with many packages, and acts on async functions only
    "pytest_timeout",  # the driver hears from it when a limit is really set
)


def is_xdist_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def is_xdist_controller(config: pytest.Config) -> bool:
    """Say whether this process only hands tests to xdist's workers, and collects none itself."""
    distributes = config.getoption("dist", "no") != "no" and config.getoption("tx", None)
    return bool(distributes) and not is_xdist_worker(config) and not config.option.collectonly


def is_dry_run(config: pytest.Config) -> bool:
    """Say whether tests are only listed or set up, as with `--collect-only` or `--setup-plan`."""
    return any(config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan"))


def runs_alone(config: pytest.Config) -> bool:
    """Say whether this is `tosa-harness run`, which loads no `conftest.py`, with no added plug-in.

    There are then no fixtures, and no hooks but pytest's and ours.
    """
    added = (name for name in config.option.plugins if not name.startswith("no:"))
    return bool(
        config.option.tosa_cases_only
        and all(name in _OWN_PLUGINS for name in added)
        and not os.environ.get("PYTEST_PLUGINS")
    )


def needs_backends_in_process(config: pytest.Config) -> bool:
    """Say whether a debugger or pytest-cov is on, which see only pytest's own process."""
    measures = config.getoption("cov_source", None) and not config.getoption("no_cov", False)
    return bool(measures or config.getoption("usepdb", False) or config.getoption("trace", False))


def can_report_directly(config: pytest.Config, markers: set[str]) -> bool:
    """Say whether cases may skip pytest's protocol. `markers` are all that the cases have."""
    values = (config.getoption(name, None) for name in _OPTIONS_THAT_NEED_THE_PROTOCOL)
    has_option = any(value is not None and value is not False for value in values)
    return runs_alone(config) and not has_option and _MARKERS_THAT_ACT.isdisjoint(markers)


def has_hooks_around_tests(config: pytest.Config) -> bool:
    """Say whether someone's code runs before or after each test, and may skip or affect it."""
    return any(
        implementation.function.__module__.partition(".")[0]
        not in _PACKAGES_THAT_ALLOW_RUNNING_AHEAD
        for name in _HOOKS_AROUND_A_TEST
        for implementation in getattr(config.hook, name).get_hookimpls()
    )


def has_marker_that_acts(item: pytest.Item) -> bool:
    """Say whether a marker may skip an item, expect it to fail or limit its time."""
    return any(marker.name in _MARKERS_THAT_ACT for marker in item.iter_markers())
