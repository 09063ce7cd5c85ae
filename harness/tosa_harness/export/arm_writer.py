"""Writing a trial, which is a graph with its data, as a test folder for Arm's runner.

The folder holds the graph, its inputs, and a `desc.json` that lists them and says how to judge the
outputs. It holds no expected outputs: the runner gets those from Arm's reference model.
"""

import json
from pathlib import Path

from tosa_harness.case import Trial
from tosa_harness.export.arm_compliance import compliance_of
from tosa_harness.formats.arm_files import write_graph_and_inputs
from tosa_harness.formats.arm_tools import DESCRIPTION


def write_folder(trial: Trial, folder: Path) -> None:
    """Write a test that Arm's runner can run and judge."""
    rules = compliance_of(trial)
    folder.mkdir(parents=True, exist_ok=True)
    description = write_graph_and_inputs(trial.graph, trial.inputs, folder) | rules
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")
