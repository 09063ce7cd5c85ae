"""The old home of `Widening`, until the engine imports it from its own module."""

from tosa_harness.judge.widening import Widening

__all__ = ["Widening"]
