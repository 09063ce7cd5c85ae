"""Measure whether the harness's verdict on float graphs is sound, in both directions.

`fuzzed` and `models` look for false failures: they run legal backends on random graphs and on real
networks. `faults` looks for false passes: it plants faults in those networks. Run them from the
repository's root, as `python -m scripts.soundness --help` describes. They may import the harness
and the legal backends of tests/graphs/legal.py. Start reading at `__main__.py`.
"""
