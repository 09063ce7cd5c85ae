"""The checks of blocks that are only a part of a file. Each takes the block's text and a folder."""

import re

import numpy as np
import pytest
import yaml

from tests.command import ROOT, write
from tests.manual.shell import follow
from tests.spirv.glsl import arrays, compile_glsl
from tosa_backends.spirv import interpret
from tosa_backends.spirv.errors import UndefinedBehavior


def _words(text):
    return " ".join(re.sub(r"\s#\s.*", "", text).split())


def quoted_from(path):
    """The block must stand in a file that is run elsewhere, but for its layout and comments."""

    def check(text, folder):
        assert _words(text) in _words((folder / path).read_text(encoding="utf-8")), text

    return check


def _build_file(text, folder, backend):
    target = {"suite": "builtin:tosa_ops", "backend": backend, "include": ["*"]}
    build = {"targets": {"mine": target | yaml.safe_load(text)}}
    return write(folder / "fragment.yaml", yaml.safe_dump(build))


def entry_of_a_list(text, folder):
    _build_file(text, folder, "reference")
    follow("tosa-harness list --build=fragment.yaml reduce_max max_pool2d", folder, "maxima start")


def options_of_iree(text, folder):
    _build_file(text, folder, "iree")
    follow("IREE_BUILD=~/iree-build tosa-harness run --build=fragment.yaml clz", folder)


def hook_for_pre_commit(text, folder):
    [[hook]] = (repository["hooks"] for repository in yaml.safe_load(text)["repos"])
    assert re.search(hook["files"], "BUILD.yaml")
    follow(f"{hook['entry']} BUILD.yaml", folder)


def fence_before_a_barrier(text, folder):
    def neighbours(lines):
        shader = f"void main() {{ uint id = ID, value = id;\n{lines}ints[id] = int(neighbour); }}"
        buffers = arrays()
        interpret(compile_glsl(shader), buffers, groups=(1, 1, 1))
        return buffers[0][:32]

    np.testing.assert_array_equal(neighbours(text), np.arange(32) ^ 1)
    with pytest.raises(UndefinedBehavior, match="race"):
        neighbours(text.replace("memoryBarrierBuffer();", ""))


CHECKS = {
    ("design/architecture", "python"): quoted_from("tests/tosa/test_new_operator.py"),
    ("design/shipped-kernels", "jinja"): quoted_from(
        ROOT / "backends/tosa_backends/kernels/templates/operators/intdiv.j2"
    ),
    ("reference/export", "mlir"): quoted_from("exported/exp.mlir"),
    ("reference/interpreter", "glsl"): fence_before_a_barrier,
    ("reference/iree", "yaml"): options_of_iree,
    ("reference/kernels", "yaml"): quoted_from("examples/kernels/library/BUILD.yaml"),
    ("reference/targets", "yaml"): entry_of_a_list,
    ("reference/triage", "yaml"): hook_for_pre_commit,
}
"""By the page and the block's language."""
