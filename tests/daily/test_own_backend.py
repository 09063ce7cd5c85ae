"""A backend in the user's own folder, among the modules that are installed."""

import os

import pytest

from tests.command import harness, run, write
from tests.harness.samples import project
from tosa_harness import Backend, Unavailable, load_backend

BACKEND = """
from tosa_harness import Backend, load_backend
{imports}

class Mine(Backend):
    device = {device}

    def run(self, graph, inputs):
        return load_backend("reference").run(graph, inputs)
"""


def devices(tmp_path, module, files, jobs=1):
    for name, text in files.items():
        write(tmp_path / name, text)
    root = project(tmp_path / "own", backend=f"{module}:Mine")
    path = os.pathsep.join(filter(None, [str(tmp_path / "installed"), os.getenv("PYTHONPATH")]))
    done = run(f"--jobs={jobs}", cwd=root, env={"PYTHONPATH": path})
    return done, {result["device"] for result in done.results}


def backend(device, imports=""):
    return BACKEND.format(device=device, imports=imports)


@pytest.mark.parametrize("jobs", [0, 1])
def test_it_wins_over_an_installed_module(tmp_path, jobs):
    files = {"own/npu.py": backend("'own'"), "installed/npu.py": backend("'installed'")}
    done, found = devices(tmp_path, "npu", files, jobs)
    assert (done.code, found) == (0, {"own"})


@pytest.mark.parametrize("more", [{}, {"own/tests/__init__.py": ""}])
def test_its_package_wins_over_an_installed_one(tmp_path, more):
    files = {"own/tests/npu.py": backend("'own'"), "installed/tests/__init__.py": "", **more}
    assert devices(tmp_path, "tests.npu", files)[1] == {"own"}


def test_what_it_imports_comes_from_beside_it(tmp_path):
    files = {
        "own/npu.py": backend("compiler.VERSION", "import compiler"),
        "own/compiler.py": "VERSION = 'edited'",
        "installed/compiler.py": "VERSION = 'released'",
    }
    assert devices(tmp_path, "npu", files)[1] == {"edited"}


def test_so_does_what_its_package_imports_later_or_by_name(tmp_path):
    later = "from importlib import import_module\ndef version():\n    import compiler\n"
    files = {
        "own/npu/__init__.py": backend("version()", "from npu.tools import version"),
        "own/npu/tools.py": later + "    return compiler.NAME + import_module('linker').NAME",
        **{f"own/{name}.py": "NAME = 'own '" for name in ("compiler", "linker")},
        **{f"installed/{name}.py": "NAME = 'released '" for name in ("compiler", "linker")},
    }
    assert devices(tmp_path, "npu", files)[1] == {"own own "}


def test_a_stray_file_shadows_nothing_that_others_import(tmp_path):
    files = {
        "own/npu.py": backend("library.helper.NAME", "import colorsys, filelock, library"),
        "installed/library.py": "import helper",
        "installed/helper.py": "NAME = 'installed'",
        **{f"own/{name}.py": "raise OSError" for name in ("helper", "colorsys", "filelock")},
    }
    done, found = devices(tmp_path, "npu", files)
    assert (done.code, found) == (0, {"installed"})


@pytest.mark.parametrize("name", ["vulkan", "rattler", "colorsys", "yaml"])
def test_a_name_that_the_harness_needs_is_a_clash(tmp_path, name):
    done, _ = devices(tmp_path, name, {f"own/{name}.py": backend("'own'")})
    assert (done.code, set(done.statuses)) == (1, {"error"})
    assert f"own/{name}.py has the name of another module" in done.output


def test_it_can_report_a_mismatch_of_its_own(tmp_path):
    doubting = backend("'own'", "from tosa_harness import Mismatch").replace(
        "return load", "raise Mismatch('two runs differ')\n        load"
    )
    done, _ = devices(tmp_path, "npu", {"own/npu.py": doubting})
    found = {(r["status"], r["stage"], r["message"]) for r in done.results}
    assert (done.code, found) == (1, {("mismatch", "diff", "two runs differ")})


def test_show_gives_its_code_a_graph_that_it_can_write(tmp_path):
    code = "\n    def code(self, graph, inputs):\n        return {'npu.ir': graph.to_mlir()}\n"
    write(project(tmp_path, backend="npu:Mine") / "npu.py", backend("'own'") + code)
    done = harness("show", "abs", "--stage=npu.ir", cwd=tmp_path)
    assert (done.code, "tosa.abs" in done.output) == (0, True)


class Plain(Backend):
    pass


class Tuned(Backend):
    def __init__(self, opt_level=2):
        self.opt_level = opt_level + 0


class HandsOn(Tuned):
    def __init__(self, *, verbose=False, **options):
        super().__init__(**options)


class TakesAny(Backend):
    def __init__(self, **options):
        self.opt_level = options["opt_level"] + 0


@pytest.mark.parametrize(
    ("name", "option", "said"),
    [
        ("spirv", "kernel", "did you mean 'kernels'?"),
        (f"{__name__}:Plain", "fast", "known: none"),
        (f"{__name__}:Tuned", "optlevel", "did you mean 'opt_level'?"),
        (f"{__name__}:HandsOn", "optlevel", "did you mean 'opt_level'?"),
        (f"{__name__}:HandsOn", "fast", "known: verbose, opt_level"),
    ],
)
def test_a_misspelt_option_gets_a_suggestion(name, option, said):
    with pytest.raises(Unavailable) as caught:
        load_backend(name, **{option: 1})
    assert str(caught.value) == f"unknown option {option!r}; {said}"


@pytest.mark.parametrize("name", ["Tuned", "HandsOn", "TakesAny"])
def test_a_constructors_own_type_error_is_not_blamed_on_an_options_name(name):
    assert load_backend(f"{__name__}:{name}", opt_level=3).opt_level == 3
    with pytest.raises(TypeError, match="concatenate"):
        load_backend(f"{__name__}:{name}", opt_level="high")
