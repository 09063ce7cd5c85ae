"""Plays the device: answers each run of a pack from its files, with one of our Python backends.

python -m tests.devices.runner PACK BACKEND [OPTIONS_AS_JSON]
"""

import json
import sys
from pathlib import Path

from tosa_harness import CompileError, Refused, Unsupported, load_backend, read_graph
from tosa_harness.toolkit.graphs import DType
from tosa_harness.toolkit.tensor_files import load_npy, save_npy


def answer(folder, backend):
    try:
        graph = read_graph(folder / "graph.tosa")
        inputs = {
            one["name"]: load_npy(folder / "inputs" / f"{one['name']}.npy", DType(one["dtype"]))
            for one in json.loads((folder / "signature.json").read_text())["inputs"]
        }
        for name, output in backend.run(graph, inputs).items():
            save_npy(folder / "outputs" / f"{name}.npy", output)
    except Refused as error:
        (folder / "refused").write_text(str(error))
    except Unsupported as error:
        (folder / "unsupported").write_text(str(error))
    except CompileError as error:
        (folder / "compile_error").write_text(str(error))
    except Exception as error:
        (folder / "error").write_text(f"{type(error).__name__}: {error}")


def run_pack(pack, backend="reference", **options):
    started = load_backend(backend, **options)
    for folder in sorted(Path(pack, "runs").iterdir()):
        answer(folder, started)


if __name__ == "__main__":
    run_pack(*sys.argv[1:3], **json.loads("".join(sys.argv[3:]) or "{}"))
