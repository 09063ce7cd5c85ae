"""The names that the harness exports for backends, and the contracts that keep ours to them."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import ROOT, SUITE, run, write

BACKEND = """
    from dataclasses import replace

    from tosa_harness import Backend
    from tosa_harness.toolkit.graphs import WritableGraph
    from tosa_harness.toolkit.operators import execute, results_of, validate


    class Mine(Backend):
        def run(self, graph, inputs):
            graph = replace(graph, nodes=tuple(graph.nodes))
            assert isinstance(graph, WritableGraph)
            assert "tosa.add" in graph.to_mlir() and graph.to_flatbuffer()
            validate(graph, inputs)
            return execute(graph, inputs, results_of)
"""
CONTRACTS = """
    [tool.importlinter]
    root_packages = ["host", "guest"]
    contract_types = [
        "exported_names: import_contracts.ExportedNames",
        "no_cycles: import_contracts.NoCycles",
    ]

    [[tool.importlinter.contracts]]
    name = "names"
    type = "exported_names"
    importer = "guest"
    provider = "host"
    toolkit = "host.toolkit"

    [[tool.importlinter.contracts]]
    name = "cycles"
    type = "no_cycles"
"""


def test_a_backend_can_name_copy_and_write_its_graph(tmp_path):
    write(tmp_path / "mine.py", BACKEND)
    done = run("--backend=mine:Mine", "--jobs=0", "-m", "smoke", SUITE / "add.yaml", cwd=tmp_path)
    assert set(done.statuses) == {"pass"}, done.output


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("from host.toolkit.topic import public", None),
        ("from host.toolkit.topic import private", "private is no export"),
        ("import host.inner", "is no export of host.inner"),
        ("def late():\n    import guest", "imports guest.part"),
    ],
)
def test_the_contracts_refuse_a_private_name_and_a_cycle(tmp_path, line, complaint):
    files = {
        "pyproject.toml": CONTRACTS,
        "host/__init__.py": "__all__ = []",
        "host/inner.py": "",
        "host/toolkit/__init__.py": "",
        "host/toolkit/topic.py": "__all__ = ['public']\npublic = private = 0",
        "guest/__init__.py": "import guest.part",
        "guest/part.py": line,
    }
    for name, text in files.items():
        write(tmp_path / name, text)
    done = subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"],
        cwd=tmp_path,
        env={"PYTHONPATH": str(ROOT / "scripts"), "COLUMNS": "999", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == bool(complaint), done.stdout + done.stderr
    assert (complaint or "2 kept") in done.stdout
