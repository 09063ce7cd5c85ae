"""Takes a SPIR-V binary to a kernel that the interpreter can run, once for each binary."""

from functools import lru_cache

from tosa_backends.spirv.interpreter.dispatch import Kernel, compile_kernel
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.verifier import verify


@lru_cache(maxsize=512)
def load_kernel(
    binary: bytes, entry_point: str | None, specialization: tuple[tuple[int, float], ...] = ()
) -> Kernel:
    """Read, verify and compile a module. `specialization` pairs SpecIds with their values."""
    module = read(binary, dict(specialization))
    verify(module)
    return compile_kernel(module, entry_point)
