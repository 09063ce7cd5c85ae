"""The folder in which a page is followed, and what the page takes its reader to have there."""

import compileall
import shutil
from pathlib import Path

import yaml

from tests.command import ROOT, write
from tests.manual.pages import is_guide, name_of, text_of
from tests.upstream.tools import FOLDER as MLIR_TOOLS
from tosa_harness.cases.shipped import builtin_suites

ALWAYS_KEPT = ["clz::counts_from_the_top", "mul_shift::rounds_half_up"]
KEPT = {
    "README": ["conv2d::strided_and_dilated", "logical_right_shift_16::negative_inputs"],
    "design/architecture": ["abs"],
    "reference/backends": ["bitwise_and", "bitwise_or", "bitwise_xor"],
    "reference/causes": ["bitwise_not"],
    "reference/conformance": ["abs", "clz", "logical_not"],
    "reference/draft": ["abs", "wide_indices"],
    "reference/export": ["exp", "reduce_max"],
    "reference/hunting": ["logical_right_shift_16"],
    "reference/interpreter": ["reciprocal"],
    "reference/kernels": ["add", "reciprocal"],
    "reference/report": ["abs"],
    "reference/results": ["abs"],
    "reference/shards": ["clz"],
    "reference/spirv-ops": ["f_add"],
    "reference/suite": ["abs", "windows::pad_then_convolution_3d"],
    "reference/targets": ["max_pool2d", "mul_shift", "reciprocal", "reduce_max"],
    "reference/toolkit": ["add"],
    "reference/triage": ["abs", "clz"],
}
"""A page's checkout has only these tests and cases, so that a run of whole suites is quick."""

BEFORE = {
    "tosa-harness enable mul_shift ": "sed -i '/options: {passes: \\[\\]}/d' BUILD.yaml",
    "--baseline=yesterday.jsonl": "cp today.jsonl yesterday.jsonl",
    "~/iree-build/": "mkdir -p ~/iree-build/tools && ln -s $(which iree-compile) $_",
    "~/llvm-project/": f"mkdir -p ~/llvm-project/build && ln -s '{MLIR_TOOLS}' $_/bin",
    " model.mlir": "cp tests/mlir/model.mlir .",
    "=cat.npy": "python -c \"import numpy; numpy.save('cat', numpy.uint8([[[[7], [200]]]]))\"",
    " iree/tests/": "mkdir -p iree/tests/e2e/tosa_ops && cp tests/mlir/checks.mlir $_",
    " relu.mlir": "python save_relu_values.py",
    " my_tests/": "mkdir my_tests && cp suites/tosa_ops/clz.yaml my_tests",
    "../specification/": "mkdir ../specification && cp tosa.xml ../specification",
    "git show ": f"ln -s '{ROOT / '.git'}' .git",
}
"""What the reader has done by the time of a command that holds these words."""

_ONE_CASE = "{op: clz, cases: [{name: one, inputs: {input1: {dtype: i32, values: [1]}}}]}"


def compiled_harness(folder):
    """Copy the package, with bytecode. A copy takes the suites beside it for `builtin:`."""
    ignore = shutil.ignore_patterns("__pycache__")
    compileall.compile_dir(shutil.copytree(ROOT / "harness", folder, ignore=ignore), quiet=1)
    return folder


def _cut_down_suites(kept, checkout):
    for shared in ("suites/shared", "suites/spirv_ops/shared"):
        shutil.copytree(ROOT / shared, checkout / shared)
    for test, _, case in (one.partition("::") for one in kept):
        [path] = ROOT.glob(f"suites/*/{test}.yaml")
        text = text_of(path)
        if case:
            manifest = yaml.safe_load(text)
            manifest["cases"] = [one for one in manifest["cases"] if one.get("name") == case]
            text = yaml.safe_dump(manifest, sort_keys=False)
        write(checkout / path.relative_to(ROOT), text)
    for suite in builtin_suites().keys() - {"tosa_ops"}:  # no suite may be empty
        write(checkout / f"suites/{suite}/{suite}.yaml", _ONE_CASE)
    for file in (ROOT / "lists").rglob("*.yaml"):  # their entries would be stale
        write(checkout / file.relative_to(ROOT), "")


def folder_for(page, home, harness):
    """A guide starts in an empty folder, and any other page in a cut-down checkout."""
    folder = home / "work"
    if is_guide(page):
        folder.mkdir()
        return folder
    shutil.copytree(Path(__file__).with_name("readers_files"), folder)
    shutil.copytree(harness, folder / "harness")
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ("BUILD.yaml", "conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    for name in ("scripts", "tests"):
        (folder / name).symlink_to(ROOT / name)
    _cut_down_suites(ALWAYS_KEPT + KEPT.get(name_of(page), []), folder)
    return folder
