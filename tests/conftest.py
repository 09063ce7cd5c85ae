import sys

import pytest

from tosa_backends.driver import use_lavapipe


@pytest.fixture(scope="session", autouse=True)
def known_driver():
    """Compare with one known driver, whichever the machine has: older ones have faults.

    A fixture, since pytest may also import this file for a run of the suites on a real GPU.
    """
    if sys.platform == "linux":
        use_lavapipe("the tests compare with a current lavapipe")
