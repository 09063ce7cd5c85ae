"""Takes a SPIR-V binary to a kernel that the interpreter can run, once for each binary.

A *kernel* here is an entry point that has been compiled to Python closures. `executor` and `arrays`
both get theirs from `load_kernel`. It is outside the package `interpreter` because it needs
`reader`, which itself imports from that package.
"""

from functools import lru_cache

from tosa_backends.program import Constants
from tosa_backends.spirv.interpreter.dispatch import Kernel, compile_kernel
from tosa_backends.spirv.interpreter.imprecision import Imprecision
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.verifier import verify


@lru_cache(maxsize=512)
def load_kernel(
    binary: bytes,
    entry_point: str | None,
    specialization: Constants,
    imprecision: Imprecision | None,
) -> Kernel:
    """Read, verify and compile a module. `specialization` pairs SpecIds with their values."""
    module = read(binary, dict(specialization))
    verify(module)
    return compile_kernel(module, entry_point, imprecision)
