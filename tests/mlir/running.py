"""Reading MLIR text as cases, and running those in this process."""

import subprocess
import sys
from pathlib import Path

from tests.command import write
from tosa_harness import Unsupported, load_backend
from tosa_harness.cases.files import read_cases
from tosa_harness.engine.attempt import Attempt, Outcome
from tosa_harness.judge.judge import Judge

HERE = Path(__file__).parent
TOOLS = Path(sys.executable).parent


def cases_of(folder, text, inputs=None):
    path = write(folder / f"file{len(list(folder.iterdir()))}.mlir", text)
    return {case.name: case for case in read_cases(path, inputs)}


def outcome(case, backend=None):
    try:
        trial = case.trial(0)
    except Unsupported as error:
        return Outcome("unsupported", message=str(error))
    return Attempt(Judge(trial), backend or load_backend("reference")).once()


def outcome_of(folder, body, backend=None):
    """Run a function with this body. The body starts on line 2."""
    return outcome(cases_of(folder, f"func.func @f() {{\n{body}\nreturn\n}}")["f"], backend)


def tool(name, *words, text=None):
    done = subprocess.run([TOOLS / name, *words], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout
