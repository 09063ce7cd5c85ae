"""Making Arm's own tests with the generators of the extra [arm], once, in the user's cache.

They are folders that `arm_folder.py` reads. `tosa-harness conformance` can add them to a run.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from tosa_harness.backend import Unavailable
from tosa_harness.cache import cache_folder
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.tosa.modes import EXTENSIONS
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version

Step = list[str]

_OFFICIAL = [
    "tosa_tools.conformance.tosa_verif_conformance_generator",
    *("--tosa-version", "1.0.2", "--profile", "all", "--extension", "all"),
    *("--output-type", "binary", "--output-directory", "tests", "--build-directory", "build"),
]
_DOT_PRODUCTS = "avg_pool2d|(depthwise_|transpose_)?conv2d|conv3d|matmul|reduce_sum"
_FULL_RANGE = "abs|bitwise_not|ceil|cos|exp|floor|log|negate|reciprocal|rsqrt|sin|table"
_SMALL = ("--tensor-dim-range", "1,8", "--max-resize-output-dim", "32", "--test-type", "both")
# Arm makes a dot-product test set only where it has 1,000 results, and a full range only where all
# 65,536 values fit.
_LARGER = (
    *("--no-special-tests", "--tensor-dim-range", "10,14"),
    *("--target-rank", "3", "4", "--conv-kernel", "2,3"),
)
_FOURIER_SHAPES = ("--target-shape", "2,32,32", "4,8,64")


def _build_step(seed: int, folder: str, operators: str, *more: str) -> Step:
    # Asked for 1.0.2, this generator still makes the draft's operators unless they are filtered.
    return [
        "tosa_tools.generator.tosa_verif_build_tests",
        *("--tosa-version", "1.0.2", "--extension", *(f"tosa-{e.lower()}" for e in EXTENSIONS)),
        *("--test-selection-criteria", "default", "--maximum-tests", "1"),
        *("--seed", str(seed), "-o", f"tests/{folder}", "--filter", f"^({operators})$", *more),
    ]


def _sample_steps(seed: int) -> list[Step]:
    """One test for each operator, rank and type, special values and ERROR_IF tests included."""
    operators = "|".join([*(op for op in OPERATORS if op != "const_shape"), "cond_if_.*"])
    return [
        _build_step(seed, "small", operators, *_SMALL),
        _build_step(seed, "sets", _DOT_PRODUCTS, *_LARGER),
        _build_step(seed, "full", _FULL_RANGE, "--target-shape", "41,41,41"),
        _build_step(seed, "fft", "r?fft2d", *_FOURIER_SHAPES),
    ]


def _draft_step(seed: int, folder: str, operators: str, *more: str) -> Step:
    """Ask for no version, as the generator's default is the draft, with all its extensions."""
    return [
        "tosa_harness.cases.arm_generator",
        *("--test-selection-criteria", "default", "--maximum-tests", "1"),
        *("--seed", str(seed), "-o", f"tests/{folder}", "--filter", f"^({operators})$", *more),
    ]


def _draft_steps(seed: int) -> list[Step]:
    """The same kinds of test for the draft, and products of matrices at every rank."""
    products = "matmul|matmul_t"
    with_sets = f"{products}|matmul_t_block_scaled|avg_pool2d(_adaptive)?|depthwise_conv2d"
    return [
        _draft_step(seed, "small", ".*", *_SMALL),
        _draft_step(seed, "ranks", products, *_SMALL, "--target-rank", "2", "4", "5", "6"),
        _draft_step(seed, "sets", f"{with_sets}|conv2d|reduce_sum", *_LARGER),
        _draft_step(seed, "fft", "r?fft2d", *_FOURIER_SHAPES),
    ]


def _generate(step: Step, folder: Path) -> None:
    module, *arguments = step
    start = f"import sys; from {module} import main; sys.exit(main())"
    # The generator starts Arm's other commands by name, and this environment need not be activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    done = subprocess.run(
        [sys.executable, "-c", start, *arguments],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Unavailable(f"{module} failed:\n{(done.stdout + done.stderr)[-2000:]}")


def _generated(name: str, steps: Sequence[Step]) -> Path:
    """Return the folder of tests that these steps make, running them unless it is there."""
    installed_file("generator")
    digest = hashlib.sha256(repr(steps).encode()).hexdigest()[:8]
    folder = cache_folder("conformance") / f"{name}-{version('tosa-tools')}-{digest}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            print(f"Generating {folder}", file=sys.stderr)
            scratch = Path(f"{folder}.partial")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            for step in steps:
                _generate(step, scratch)
            (scratch / "tests").rename(folder)
            shutil.rmtree(scratch)
    return folder


def official_suite() -> Path:
    """It takes about 7 minutes to make, and 1.8 GB."""
    return _generated("official-1.0.2", [_OFFICIAL])


def sample(seed: int, spec: Version = DEFAULT_VERSION) -> Path:
    """Return a folder of small tests for one version of the specification."""
    if spec == DRAFT:
        return _generated(f"sample-{DRAFT}-{seed}", _draft_steps(seed))
    return _generated(f"sample-{seed}", _sample_steps(seed))
