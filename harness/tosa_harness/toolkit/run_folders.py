"""The folders in which the backend `command`, and a pack, hand a graph and inputs to a program.

`RunFiles(graph)` gives the `contents` for `write_run_folder`, and reads the program's `answer`.
"""

from tosa_harness.formats.run_folder import RUNS, NoAnswer, RunFiles, write_run_folder

__all__ = ["RUNS", "NoAnswer", "RunFiles", "write_run_folder"]
