"""Users' own kernels: the examples, bugs planted in them, and faulty descriptions."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from tests.command import ROOT, run, write
from tests.kernels.nodes import assert_right, one_node
from tosa_backends import toolchain
from tosa_harness import CompileError, Mismatch, Unavailable, Unsupported, load_backend

EXAMPLES = ROOT / "examples" / "kernels"
ADD = {
    "file": EXAMPLES / "wgsl" / "add.wgsl.j2",
    "bindings": ["input1", "input2", "output"],
    "groups": "(output.size + 63) // 64",
}
SUM = one_node("add", [("i32", [1, 2, 3]), ("i32", [10])])


def build_clz(folder):
    command = [toolchain.program("glslang"), "-V", "-g", "clz.comp", "-o", "clz.spv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("example", "file"),
    [
        ("wgsl", "add.wgsl.j2"),
        ("glsl", "reduce_sum.comp.j2"),
        ("spvasm", "bitwise_not.spvasm.j2"),
        ("spv", "clz.spv"),
        ("library", "unary.comp"),
    ],
)
def test_an_example_passes(example, file):
    done = run("--jobs=0", cwd=EXAMPLES / example)
    passed = [result for result in done.results if result["status"] == "pass"]
    assert done.code == 0, done.output
    assert len(passed) >= 10
    assert all(file in result["device"] for result in passed)


@pytest.mark.parametrize(
    ("example", "file", "right", "wrong", "told"),
    [
        ("wgsl", "add.wgsl.j2", "input2[at.y]", "input2[at.x]", ["elements differ", "add.wgsl.j2"]),
        ("glsl", "reduce_sum.comp.j2", "barrier();", "", ["race", "reduce_sum.comp.j2:23"]),
        (
            "spvasm",
            "bitwise_not.spvasm.j2",
            "OpULessThan ",
            "OpULessThanEqual ",
            ["out of bounds", "input1"],
        ),
        ("spv", "clz.comp", "index < count", "index <= count", ["out of bounds", "clz.comp:11"]),
    ],
)
def test_a_planted_bug_is_pointed_to(tmp_path, example, file, right, wrong, told):
    folder = shutil.copytree(EXAMPLES / example, tmp_path / "my kernel")
    source = (folder / file).read_text()
    assert right in source
    (folder / file).write_text(source.replace(right, wrong))
    if example == "spv":
        build_clz(folder)
    done = run("--jobs=0", "-x", cwd=folder)
    assert done.code == 1
    assert all(words in done.output for words in told), done.output


def test_a_bool_that_a_kernel_leaves_unwritten_is_not_true(tmp_path):
    (tmp_path / "not.wgsl").write_text(
        "@group(0) @binding(0) var<storage, read_write> output: array<u32>;"
        "@compute @workgroup_size(1) fn main() { output[0] = 0x01010101u; }"
    )
    kernel = {"file": tmp_path / "not.wgsl", "bindings": ["output"], "groups": 1}
    backend = load_backend("wgsl", kernels={"logical_not": kernel})
    assert_right(backend, *one_node("logical_not", [("bool", [False] * 4)]))
    with pytest.raises(Mismatch, match="1 of the 5 bytes of output 'output0' were never written"):
        backend.run(*one_node("logical_not", [("bool", [False] * 5)]))


def test_the_binary_example_holds_its_source():
    folder = EXAMPLES / "spv"
    assert (folder / "clz.comp").read_text().encode() in (folder / "clz.spv").read_bytes()


def test_a_shipped_kernel_never_stands_in():
    backend = load_backend("wgsl", kernels={"add": ADD | {"types": ["i32"]}})
    assert_right(backend, *SUM)
    with pytest.raises(Unsupported, match="no add kernel for f32"):
        backend.run(*one_node("add", [("f32", [1]), ("f32", [2])]))
    with pytest.raises(Unsupported, match="has kernels only for add, and this case runs sub: add "):
        backend.run(*one_node("sub", [("i32", [1]), ("i32", [2])]))


def test_the_first_kernel_whose_types_fit_is_used(tmp_path):
    other = tmp_path / "subtracts.wgsl"
    text = ADD["file"].read_text().replace("+ input2", "- input2")
    other.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    backend = load_backend("wgsl", kernels={"add": [ADD | {"file": other, "types": "i32"}, ADD]})
    assert backend.run(*SUM)["out0"].tolist() == [-9, -8, -7]
    assert_right(backend, *one_node("add", [("f32", np.ones(70)), ("f32", [2])]))


@pytest.mark.parametrize(
    ("kernels", "cause"),
    [
        ({}, "it is empty"),
        ({"add": []}, "kernels.add: "),
        ({"ad": ADD}, "kernels.ad: there is no such operator"),
        ({"cond_if": ADD}, "no kernel to replace"),
        ({"add": ADD | {"file": "absent.wgsl"}}, "absent.wgsl"),
        ({"add": ADD | {"file": "add.cu"}}, "does not end in"),
        ({"add": ADD | {"bindings": ["a", "output"]}}, "a is not one of input1, input2, output"),
        ({"add": ADD | {"bindings": ["input1"]}}, "output is not among the bindings"),
        ({"add": ADD | {"parameters": [1]}}, "need each other"),
        ({"add": ADD | {"types": ["int"]}}, "kernels.add.types: "),
        ({"add": ADD | {"group": 1}}, "kernels.add.group: "),
    ],
)
def test_a_faulty_description_stops_the_backend(kernels, cause):
    with pytest.raises(Unavailable) as caught:
        load_backend("spirv", kernels=kernels)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "groups", "cause"),
    [
        ("k.wgsl", "\n{{ outptu.size }}", 1, "k.wgsl:2: 'outptu' is undefined"),
        ("k.wgsl", "{{ output.__class__.__name__ }}", 1, "unsafe"),
        ("k.wgsl", "", "output.size / 2", "in groups: output.size / 2 is 1.5"),
        ("k.wgsl", "{% for _ in range(9999) %}" * 3 + "{% endfor %}" * 3, 1, "over the limit"),
        ("k.wgsl", "", "size", "in groups: 'size' is undefined"),
        ("k.comp", "#version 450\nvoid main() { x = 1; }", 1, "k.comp:2"),
        ("k.spvasm", "OpCapability Shader\nOpNonsense", 1, "OpNonsense"),
    ],
)
def test_a_faulty_kernel_is_a_compile_error(tmp_path, name, text, groups, cause):
    (tmp_path / name).write_text(text)
    entry = ADD | {"file": tmp_path / name, "groups": groups}
    with pytest.raises(CompileError) as caught:
        load_backend("spirv", kernels={"add": entry}).run(*SUM)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("#extension GL_absent : warn\nvoid main() { int a int b; }", r"k\.comp:3: .*syntax error"),
        ("void mian() {}", "Missing entry point"),
    ],
)
def test_the_first_line_of_a_failure_is_glslangs_error(tmp_path, text, error):
    entry = ADD | {"file": write(tmp_path / "k.comp", f"#version 450\n{text}")}
    with pytest.raises(CompileError, match=f"^ERROR: .*{error}"):
        load_backend("spirv", kernels={"add": entry}).run(*SUM)


def test_a_wrapper_around_glslang_is_never_cached_and_may_print_any_bytes(tmp_path):
    folder = shutil.copytree(EXAMPLES / "glsl", tmp_path / "kernel")
    broken = tmp_path / "broken"
    wrapper = write(
        tmp_path / "bin" / "glslang",
        f"""
        #!/bin/sh
        [ -e "{broken}" ] && printf 'caf\\351 is closed' && exit 1
        exec "{toolchain.program("glslang")}" "$@"
        """,
    )
    wrapper.chmod(0o755)

    def first_result():
        path = f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"
        done = run("--jobs=0", "-m", "smoke", cwd=folder, env={"PATH": path})
        return next(result for result in done.results if result["status"] != "excluded")

    assert first_result()["status"] == "pass"
    broken.touch()
    result = first_result()
    assert (result["status"], result["stage"]) == ("error", "compile")
    assert "caf\ufffd is closed" in result["message"]
