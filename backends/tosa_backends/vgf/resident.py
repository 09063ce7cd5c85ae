"""The program that `runner` keeps running: the SDK's scenario runner, through its Python module.

It reads the path of a scenario from each line of its input, runs it, and answers with an empty
line. Any failure ends it. It is started by its path, and imports nothing of ours, to start quickly.
"""

import json
import os
import sys
from pathlib import Path

import scenario_runner


def main() -> None:
    answers = os.dup(1)
    os.dup2(2, 1)  # the SDK logs to standard output
    for line in sys.stdin:
        path = Path(json.loads(line))
        # Each scenario has a device of its own. The previous one lives until this one is loaded,
        # which keeps the driver and the layers in memory, with the shaders that they compiled.
        scenario = scenario_runner.load_scenario(path, work_dir=path.parent, output_dir=path.parent)
        scenario.run()
        os.write(answers, b"\n")


if __name__ == "__main__":
    main()
