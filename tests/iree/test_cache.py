"""What IREE's cache keeps from one run of the command line to the next, and what it must not."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.command import run, write
from tosa_backends.iree.compiler import find_compiler

COMPILER = shlex.quote(str(find_compiler(None)))
LINKER = "IREE_LLVM_EMBEDDED_LINKER_PATH"
CASES = """
    op: add
    cases:
      - name: add
        inputs:
          input1: {dtype: i32, shape: [4], data: random, range: [1, 99]}
          input2: {dtype: i32, shape: [4], data: random, range: [1, 99]}
"""


@pytest.fixture
def iree(tmp_path):
    """Return a function that runs the cases on IREE, and gives the set of their statuses."""
    manifest = write(tmp_path / "cases.yaml", CASES)

    def statuses(*words, **variables):
        env = {"TOSA_HARNESS_CACHE": str(tmp_path / "cache"), **variables}
        done = run("--backend=iree", "--jobs=0", manifest, *words, cwd=tmp_path, env=env)
        return set(done.statuses)

    return statuses


def modules(folder):
    return set(folder.glob("cache/iree/code/*/*.zip"))


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return path


def test_code_is_kept_until_it_goes_unused(tmp_path, iree):
    assert iree() == {"pass"}
    [module] = modules(tmp_path)
    assert iree(UNRELATED="1") == {"pass"}
    assert modules(tmp_path) == {module}
    os.utime(module.parent, (0, 0))
    assert iree("--option=flags=--iree-opt-level=O1") == {"pass"}
    assert len(modules(tmp_path) - {module}) == len(modules(tmp_path)) == 1


def test_a_wrapper_may_read_any_file_or_variable(tmp_path, iree):
    op = write(tmp_path / "op", "add")
    wrapper = script(
        tmp_path / "iree-compile",
        f'[ "$1" = --version ] && exec {COMPILER} "$@"\n'
        f'sed "s/tosa.add/tosa.${{OP:-$(cat op)}}/" | {COMPILER} "$@"',
    )
    option = f"--option=compiler={wrapper}"
    assert iree(option) == {"pass"}
    assert iree(option, OP="sub") == {"mismatch"}
    op.write_text("sub")
    assert iree(option) == {"mismatch"}


def test_another_linker_is_used_and_its_failure_is_not_kept(tmp_path, iree):
    linker = script(tmp_path / "lld", f'exec {COMPILER.replace("iree-compile", "iree-lld")} "$@"')
    assert iree() == iree(**{LINKER: str(linker)}) == {"pass"}
    assert len(modules(tmp_path)) == 1
    script(linker, "exit 1")
    assert iree(**{LINKER: str(linker)}) == {"error"}
    assert iree() == {"pass"}


def test_a_users_own_build_is_keyed_by_its_libraries_and_every_variable(tmp_path, iree):
    [system] = set(re.findall(r"/\S*/libm\.so\S*", Path("/proc/self/maps").read_text()))
    library = Path(shutil.copy(system, tmp_path / "libm.so.6"))

    def count_modules(**variables):
        option = f"--option=compiler={find_compiler(None)}"
        assert iree(option, LD_LIBRARY_PATH=str(tmp_path), **variables) == {"pass"}
        return len(modules(tmp_path))

    assert count_modules() == 1
    library.touch()
    assert count_modules() == 1
    library.write_bytes(library.read_bytes() + b"rebuilt")
    assert count_modules() == 2
    settings = write(tmp_path / "settings", "on")
    assert count_modules(MY_PASS=str(settings)) == 3
    settings.write_text("off")
    assert count_modules(MY_PASS=str(settings)) == 4


@pytest.mark.parametrize("flag", ["--iree-llvmcpu-target-cpu=host", "@more.txt"])
def test_code_is_not_kept_for_a_flag_that_means_more_than_its_text(tmp_path, iree, flag):
    write(tmp_path / "more.txt", "--iree-opt-level=O1")
    assert iree(f"--option=flags=['{flag}']") == {"pass"}
    assert not modules(tmp_path)
