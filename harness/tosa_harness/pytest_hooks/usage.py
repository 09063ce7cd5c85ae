"""The hook by which `tosa-harness run` reports a faulty option without pytest's own usage text.

That text names `pytest.main()` and an empty configuration file, neither of which the user gave.
"""

from collections.abc import Generator

import pytest


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_parse() -> Generator[None, pytest.Config, pytest.Config]:
    try:
        return (yield)
    except pytest.UsageError as error:
        _, is_from_argparse, rest = str(error).partition(": error: ")
        if not is_from_argparse:
            raise
        complaint, _, _ = rest.partition("\n")
        raise pytest.UsageError(f"{complaint}; see tosa-harness run --help") from None
