"""FileCheck lines in manifests. scripts/compare_filecheck.py compares many more with LLVM's."""

import re
from textwrap import indent

from tests.command import harness, write
from tests.harness.samples import run_in

CODE = """\
func first(%x) {
  v1 = load\t  0x1f
  v2 = add v1, v1

  store v2, 32
}
func second() {
  vec = mul v7, v8
}
"""
BACKEND = f"""
from tosa_harness import Backend

class Prints(Backend):
    compile_only = True

    def code(self, graph, inputs):
        return {{"asm": {CODE!r}, "wgsl": ""}}
"""
PASSING = [
    "CHECK: v1 =   load 0x1f",
    "CHECK: load\nCHECK-NEXT: add\nCHECK-SAME: v1\nCHECK-EMPTY:\nCHECK-NEXT: store",
    "CHECK-NOT: load\nCHECK: load",
    "CHECK-DAG: add\nCHECK-DAG: load\nCHECK-NOT: mul\nCHECK: store",
    "CHECK-LABEL: first\nCHECK-NOT: mul\nCHECK-LABEL: second\nCHECK: mul",
    "CHECK-COUNT-3: v1\nCHECK-NOT: v1",
    "CHECK: {{^ [[:alpha:]][[:digit:]] = (add|load) [^ ]+$}}",
    "CHECK: v1{{[[:space:]]+}}store",
    "CHECK: [[A:v[0-9]]] = load\nCHECK: add [[A]], [[A]]",
    "CHECK: [[A:v[0-9]]], [[A]]\nCHECK-NOT: [[A]]",
    "CHECK: load [[#%#x,N:]]\nCHECK: v2, [[#%u,N+1]]",
    "CHECK: mul v[[#N:]],\nCHECK-SAME: v[[#div(mul(N,2),2)+1]]",
    "CHECK: second\nCHECK: {{v|vec}}\nCHECK-NOT: ec",
    "CHECK: load\nCOM: CHECK: absent\n# CHECK: absent\nOTHER: absent",
]
FAILING = [
    "CHECK: v2 =\nCHECK-NEXT: add",
    "CHECK: add\nCHECK-NEXT: store",
    "CHECK: load\nCHECK-SAME: add",
    "CHECK: load\nCHECK-EMPTY:",
    "CHECK: first\nCHECK-NOT: add\nCHECK: store",
    "CHECK-DAG: load\nCHECK-DAG: load",
    "CHECK-DAG: store\nCHECK-NOT: absent\nCHECK-DAG: load",
    "CHECK-LABEL: first\nCHECK: mul\nCHECK-LABEL: second",
    "CHECK-COUNT-4: v1",
    "CHECK: [[A:[A-Z]*|mul]] v7\nCHECK-NOT: {{.}}[[A]]",
    "CHECK: {{v}}\\d",
    "CHECK: mul [[A:v[0-9]]], [[A]]",
    "CHECK-NOT: [[NEVER_DEFINED]]",
    "CHECK-NOT: [[#N]]\nCHECK: [[#%#x,N:]]",
    "CHECK: load [[#%#x,N:]]\nCHECK: v2, [[#N+1]]",
    "CHECK: second\nCHECK: {{v|vec}}\nCHECK-SAME: ec",
]
INVALID = {
    "CHECK-NEXT: func": "-NEXT needs a line before it",
    "CHECK-DAG: func\nCHECK-SAME: first": "-SAME needs a line before it",
    "CHECK:": "the pattern is empty",
    "CHECK-COUNT-0: func": "a count must be from 1",
    "CHECK-LABEL: [[A:func]]": "-LABEL cannot define or use a variable",
    "CHECK-NOT: {{(?i)absent}}": "a repetition must follow",
    "CHECK-NOT: {{absent": "a `{{` has no `}}`",
    "CHECK-NOT: {{(a)\\1}}": "numbered back-references are not supported",
    "CHECK-NOT: {{[[=q=]]}}": "are not supported",
    "CHECK-NOT: [[#1*2]]": "needs + or - at `*2`",
    "CHECK-NOT: {{" + "(" * 40 + "q" + ")" * 40 + "}}": "over the limit of 32 levels",
}


def manifest(path, blocks, stage="asm"):
    cases = [
        f"  - name: c{index}\n    inputs: {{input1: {{dtype: i32, values: [1]}}}}\n"
        f"    checks:\n      {stage}: |\n{indent(lines, ' ' * 8)}\n"
        for index, lines in enumerate(blocks)
    ]
    write(path, "op: abs\ncases:\n" + "".join(cases))


def run_on_code(folder, *words):
    write(folder / "prints.py", BACKEND)
    return run_in(folder, *words, "--backend=prints:Prints", "--jobs=0")


def test_verdicts_are_those_of_llvm(tmp_path):
    manifest(tmp_path / "t.yaml", FAILING + PASSING)
    manifest(tmp_path / "no_code.yaml", ["CHECK-NOT: absent"], stage="wgsl")
    results = {(r["test"], r["case"]): r for r in run_on_code(tmp_path, ".").results}
    found = {lines: results["t", f"c{i}"]["status"] for i, lines in enumerate(FAILING + PASSING)}
    assert found == dict.fromkeys(FAILING, "mismatch") | dict.fromkeys(PASSING, "pass")
    assert (
        "t.yaml:8: `CHECK-NEXT: add`: found on the same line as the previous match\n"
        "  asm:3:  v2 = add v1, v1\n"
        "               ^\n"
    ) in results["t", "c0"]["message"]
    assert results["no_code", "c0"]["status"] == "mismatch"


def test_invalid_and_unsupported_lines_never_pass(tmp_path):
    for index, lines in enumerate(INVALID):
        manifest(tmp_path / f"t{index}.yaml", [lines])
    done = harness("check", ".", cwd=tmp_path)
    assert done.code == 1
    for index, (lines, cause) in enumerate(INVALID.items()):
        line = 6 + len(lines.splitlines())
        assert re.search(rf"(?m)^t{index}.yaml:{line}: .*{re.escape(cause)}", done.output)


def test_an_escape_that_would_match_only_its_letter_is_refused(tmp_path):
    refused = [r"CHECK-NOT: {{v\d+}}", r"CHECK: [[A:[[:alpha:]]?\w+]]", r"CHECK-NOT: {{[\s,]}}"]
    for index, lines in enumerate(refused):
        manifest(tmp_path / f"t{index}.yaml", [lines])
    manifest(tmp_path / "fine.yaml", [r"CHECK: {{\\d\.}} [[A:v]] \s", r"COM: {{\d}}"])
    output = harness("check", ".", cwd=tmp_path).output
    assert output.count("would match the letter") == len(refused)
    assert "fine.yaml" not in output
