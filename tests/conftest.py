"""The tests compare with one known driver, whichever the machine has: older ones have faults."""

import sys

from tosa_backends.driver import use_lavapipe

if sys.platform == "linux":
    use_lavapipe("the tests compare with a current lavapipe")
