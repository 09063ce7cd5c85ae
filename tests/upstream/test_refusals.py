"""A graph is refused in a batch only if it is refused alone, on each backend that has batches."""

import shlex

import pytest

from tests.iree.graphs import trials
from tests.upstream.tools import FLOAT_ADD, FOLDER, INVALID_ADDS, complaining, needs_mlir, script
from tosa_backends.iree.compiler import find_compiler
from tosa_harness import Refused, load_backend


def mlir(folder):
    script(folder / "mlir-opt", complaining(FOLDER / "mlir-opt"))
    (folder / "mlir-runner").symlink_to(FOLDER / "mlir-runner")
    return load_backend("mlir", tools=str(folder))


def transform(folder):
    tool = script(folder / "my-opt", complaining(FOLDER / "mlir-opt"))
    return load_backend("transform", command=[str(tool), "{graph}", "-o", "{output}"])


def iree(folder):
    real = shlex.quote(str(find_compiler(None)))
    return load_backend("iree", compiler=str(script(folder / "iree-compile", complaining(real))))


@pytest.mark.parametrize(
    "start", [pytest.param(mlir, marks=needs_mlir), pytest.param(transform, marks=needs_mlir), iree]
)
def test_an_error_that_fails_nothing_is_no_refusal(tmp_path, start):
    backend = start(tmp_path)
    [taken], invalid = trials(tmp_path, FLOAT_ADD), trials(tmp_path, INVALID_ADDS)[0]
    backend.prepare_invalid([taken.graph, invalid.graph])
    with pytest.raises(Refused, match="broadcast"):
        backend.run(invalid.graph, invalid.inputs)
    assert backend.run(taken.graph, taken.inputs)["output"].tolist() == [31, 42]
