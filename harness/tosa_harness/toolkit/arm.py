"""The files of Arm's tosa-tools, for a backend that runs a program which follows their conventions.

Such a program reads a folder with a `.tosa` file, one `.npy` file for each input, and a JSON file
named `DESCRIPTION` that lists them. `write_graph_and_inputs` writes the first two and returns the
contents of the third. `read_output` reads a result, and `as_declared` converts one that is already
loaded to the type that the graph gives it. `installed_file` finds a program or a library of the
`tosa-tools` package.
"""

from tosa_harness.formats.arm_files import as_declared, read_output, write_graph_and_inputs
from tosa_harness.formats.arm_tools import DESCRIPTION, installed_file

__all__ = ["DESCRIPTION", "as_declared", "installed_file", "read_output", "write_graph_and_inputs"]
