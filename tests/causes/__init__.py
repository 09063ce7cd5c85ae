"""Sixty planted faults, for measuring the `cause` and `why` that the harness gives a failure.

A model wrote them without seeing the code that explains failures. `backend.py` is the backend that
has them, and the place to start reading. The modules of `faults/` hold the faults, and
`python -m scripts.causes` is the measurement.
"""
