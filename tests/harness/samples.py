"""Small manifests and build files for tests."""

import os

from tests.command import ROOT, run, write

FAULTY = "tests.harness.faulty"
WITH_FAULTY = {"PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))}


def unary(op, name="plain", dtype="f32", values="[1.5, 2]", more=""):
    tensor = f"{{dtype: {dtype}, values: {values}}}"
    return f"  - {{name: {name}, op: {op}, inputs: {{input1: {tensor}}}{more}}}\n"


def binary(op, name="plain", dtype="i32", values="[1, -2]", more=""):
    tensor = f"{{dtype: {dtype}, values: {values}}}"
    return f"  - {{name: {name}, op: {op}, inputs: {{input1: {tensor}, input2: {tensor}}}{more}}}\n"


def manifest(path, *cases):
    return write(path, "cases:\n" + "".join(cases))


def run_in(folder, *words, **more):
    return run(*words, cwd=folder, env=WITH_FAULTY, **more)


def project(folder, lists='include: ["*"]', backend="reference"):
    """Make a suite of `add` and `abs`, with one target named `mine`."""
    manifest(folder / "suite/add.yaml", binary("add", "ints"), binary("add", "floats", "f32"))
    manifest(folder / "suite/abs.yaml", unary("abs"))
    body = "".join(f"    {line}\n" for line in lists.splitlines())
    write(
        folder / "BUILD.yaml",
        f"targets:\n  mine:\n    suite: suite\n    backend: {backend}\n{body}",
    )
    return folder
