"""Measure how well the `cause` and `why` of failures tell one bug from another.

The measurement plants the faults of tests/causes in a backend, one at a time and in groups, runs
the shipped suite on it, and counts the causes that each fault gives. Run it from the repository's
root, as `python -m scripts.causes --help` describes. It uses the harness through the command line
alone, and imports only tests/causes. Start reading at `__main__.py`.
"""
