"""A small repository of a user's: four manifests, and a backend with faults to order."""

import contextlib
import io
import json

from tests.command import Done, write
from tosa_harness.cli import main

BACKEND = """
import os
from tosa_harness import Backend, Unsupported, load_backend

class Faulty(Backend):
    device = "toy"

    def __init__(self, wrong=(), unsupported=(), dies=(), note=""):
        self.wrong, self.unsupported, self.dies, self.note = wrong, unsupported, dies, note
        self.reference = load_backend("reference")

    def run(self, graph, inputs):
        output = graph.types[graph.outputs[0]]
        traits = {graph.nodes[0].op, str(output.dtype), f"size{output.size}"}
        has = lambda faults: any(set(fault.split()) <= traits for fault in faults)
        if has(self.dies):
            os._exit(3)
        if has(self.unsupported):
            raise Unsupported(f"no {output.dtype} in {graph.nodes[0].op} of {output.size} elements")
        outputs = self.reference.run(graph, inputs)
        if has(self.wrong):
            outputs = {name: tensor.copy() for name, tensor in outputs.items()}
            outputs["output"].reshape(-1)[1::2] += 1
        return outputs

    def code(self, graph, inputs):
        return {"toy.source": f"kernel {graph.nodes[0].op}() {{ {self.note} }}"}
"""

MANIFEST = """
op: %s
cases:
  - name: sweep
    matrix:
      dtype: [i8, i16, i32]
      size: [2, 5, 8, 33]
    inputs:
      input1: &tensor {dtype: "{{ dtype }}", shape: ["{{ size }}"], data: random, range: [0, 7]}
      input2: *tensor
"""
OPS = ("bitwise_and", "bitwise_or", "bitwise_xor", "logical_left_shift")
CASES = 12 * len(OPS)


def make(folder, more="", **options):
    """Write the repository, with the target `toy`. `more` is further lines of that target."""
    write(folder / "faulty.py", BACKEND)
    for op in OPS:
        write(folder / "suite" / f"{op}.yaml", MANIFEST % op)
    lines = ["suite: suite", "backend: faulty:Faulty", f"options: {json.dumps(options)}"]
    lines += ['include: ["*"]'] * ("include:" not in more) + more.strip("\n").splitlines()
    build = folder / "BUILD.yaml"
    build.write_text("targets:\n  toy:\n" + "".join(f"    {line}\n" for line in lines))
    return build


def call(folder, *words):
    """Call the command line in this process, which saves the imports of a new one."""
    output = io.StringIO()
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        code = main([str(word) for word in words])
    return Done(code, output.getvalue(), [])


def result(case, status="pass", **fields):
    base = {"format": 1, "target": "toy", "backend": "toy", "test": "add", "ops": ["add"]}
    return base | {"case": case, "status": status} | fields


def save_results(path, results):
    path.write_text("".join(json.dumps(result) + "\n" for result in results))
    return path
