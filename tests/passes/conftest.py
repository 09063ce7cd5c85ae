import pytest

from tosa_backends.spirv.executor import Interpreter
from tosa_backends.spirv.passes import PASSES, run_passes
from tosa_backends.wgsl.executor import WebGpu

from .elementwise import validate


@pytest.fixture(scope="session", params=["interpreter", "wgpu"])
def after_passes(request):
    """Return a function that runs a `Batch` after the three passes."""
    if request.param == "wgpu":
        return lambda batch: batch.run(WebGpu())

    def interpret(batch):
        binary = run_passes(batch.binary, PASSES)
        validate(binary)
        return batch.run(Interpreter(), binary)

    return interpret
