"""Manifests as people type them."""

import json
import re
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.command import SUITE, harness, write
from tests.harness.samples import manifest, project, run_in, unary
from tosa_harness.case import BadInput
from tosa_harness.cases import budget
from tosa_harness.cases.files import builtin_suites, read_cases
from tosa_harness.cases.files import tests_in as files_in
from tosa_harness.cases.writer import write_manifest

TYPED = """\
op: ABS
cases:
  - &first
    name: no
    inputs:
      input1: {dtype: FP32, values: [1e-3, -inf, nan, .nan, -.INF, 010, 0xbf800000, -0]}
    expect:
      output: {dtype: float32, values: [0.001, inf, NaN, .NaN, Infinity, 10, 1, 0]}
  - <<: *first
    name: 1.10
  - name: hex
    op: bitwise_not
    inputs: {input1: {dtype: i8, values: [0xff, 0x7F]}}
    expect: {output: {values: [0, -128]}}
  - name: unsigned
    op: rescale
    attrs: {scale32: yes, rounding_mode: single_round, per_channel: no,
            input_unsigned: true, output_unsigned: False}
    inputs:
      input: {dtype: i8, values: [255, 200]}
      multiplier: {dtype: i32, values: [0x40000000]}
      shift: {dtype: i8, values: [30]}
      input_zp: {dtype: i8, values: [200]}
      output_zp: {dtype: i8, values: [0]}
    expect: {output: {dtype: i8, values: [55, 0]}}
  - name: from a file
    op: reshape
    inputs: {input1: {dtype: i16, file: données.npy}, shape: [2, 1]}
    expect: {output: {shape: [2, 1], values: [3, 4]}}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_means_what_was_meant(tmp_path, encoding):
    folder = tmp_path / "mes épreuves"
    folder.mkdir()
    (folder / "à part.yaml").write_bytes(TYPED.replace("\n", "\r\n").encode(encoding))
    np.save(folder / "données.npy", np.array([3, 4]))
    done = run_in(tmp_path, folder.name, "--backend=reference", "--jobs=0")
    assert list(done.by_case()) == ["no", "1.10", "hex", "unsigned", "from a file"]
    assert (done.code, done.statuses) == (0, ["pass"] * 5)


def test_a_name_in_any_script_is_shown_as_utf_8_in_any_locale(tmp_path):
    name = "déjà\N{ZERO WIDTH NON-JOINER}vu"
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = harness("show", manifest(tmp_path / "t.yaml", unary("abs", name)), env=ascii_only)
    assert (done.code, f"name: {name}" in done.output) == (0, True)


def case_with(*lines):
    return "op: abs\ncases:\n  - name: a\n" + "".join(f"    {line}\n" for line in lines)


def tensor(text):
    return case_with("inputs:", f"  input1: {{{text}}}")


GOOD = "inputs: {input1: {dtype: i32, values: [1]}}"
FAULTS = [
    (case_with(GOOD, "name: b"), "5: duplicate key 'name', first on line 3"),
    (case_with(GOOD, "expcet: error"), "5: unknown key 'expcet'; did you mean 'expect'?"),
    (case_with(GOOD, "matirx: {}"), "5: unknown key 'matirx'; did you mean 'matrix'?"),
    (case_with(GOOD).replace("abs", "asb"), "1: unknown operator 'asb'; did you mean 'abs'?"),
    (
        case_with(GOOD.replace("input1", "input")),
        "4: unknown operand of abs: 'input'; did you mean 'input1'?",
    ),
    (case_with(GOOD, "attrs: {axis: 1}"), "5: unknown attribute of abs: 'axis'"),
    (case_with(GOOD, "expect: {outptu: {values: [1]}}"), "5: unknown output 'outptu'"),
    (case_with(GOOD, "expect: {output: {values: [1, 2]}}"), "5: output is expected as i32[2]"),
    (case_with(GOOD, "expect: eror"), "5: expect: "),
    (case_with(GOOD, "where:"), "5: where: should be"),
    (tensor("dtype: f32, shape: [1], data: random, range: [1]"), "5: range: [1] has too few"),
    (case_with(GOOD, "where: false"), "3: this entry makes no case"),
    (
        case_with(GOOD, "checks: {sprv: 'CHECK: x'}"),
        "5: unknown stage 'sprv'; did you mean 'spirv'?",
    ),
    (case_with(GOOD, "checks: {spirv: 'CHECK x'}"), "5: 'CHECK x' is no FileCheck line"),
    (case_with(GOOD, "checks: {spirv: 'CHEKC: x'}"), "5: 'CHEKC: x' is no FileCheck line"),
    (case_with(GOOD, "checks: {spirv: 'CHECK_NOT: x'}"), "5: 'CHECK_NOT: x' is no FileCheck"),
    (case_with(GOOD, "checks: {spirv: 'CHECK: x'}", "expect: error"), "5: a graph that is refused"),
    (case_with(GOOD).replace("name: a", 'name: "a\\nb"'), "3: a case cannot be named"),
    (case_with(GOOD, "markers: smoke, slow"), "5: a marker is one word"),
    (case_with(GOOD) + "  - name: a\n    " + GOOD, "5: duplicate case name 'a', first on line 3"),
    (case_with(), "3: abs needs the operand 'input1'"),
    (tensor("dtype: i8, values: [1]"), "3: invalid abs: it has no type mode (i8)"),
    (tensor("dtype: i32, values: [2147483648]"), "5: 2147483648 is outside i32"),
    (tensor("dtype: i32, values: [1.5]"), "5: 1.5 is outside i32"),
    (tensor("dtype: i32, values: [nan]"), "5: nan is outside i32"),
    (tensor("dtype: f16, values: [1e5]"), "5: 100000.0 is outside f16"),
    (tensor("dtype: f32, values: [1e999]"), "5: '1e999' is not a value of f32"),
    (tensor("dtype: f16, values: [0x12345]"), "5: 0x12345 has more bits than f16"),
    (tensor("dtype: f32, values: [1 2]"), "5: '1 2' is not a value of f32"),
    (tensor("dtype: f32, values: [[1, 2], [3]]"), "5: the list is ragged"),
    (tensor("dtype: f33, values: [1]"), "5: unknown element type 'f33'; did you mean 'f32'?"),
    (tensor("dtype: f32, vaules: [1]"), "5: unknown key 'vaules'; did you mean 'values'?"),
    (tensor("dtype: f32, shape: [2], data: radnom"), "5: unknown kind of data 'radnom'"),
    (tensor("dtype: f32, file: gone.npy"), "5: "),
    (
        tensor("dtype: {{ dtype }}, values: [1]"),
        "5: a key must be a word; put a template in quotes",
    ),
    (
        tensor("dtype: '{{ dtype }}', values: [1]"),
        "5: in '{{ dtype }}': undefined variable 'dtype'",
    ),
    (tensor("dtype: f32, values: '{{ [x] }}'"), "5: in '{{ [x] }}': undefined variable 'x'"),
    (tensor("dtype: '{{ f(1) }}', values: [1]"), "undefined variable 'f'"),
    (tensor("dtype: '{{ operands.pop() }}', values: [1]"), "unsafe"),
    (tensor("dtype: '{{ 1 + }}', values: [1]"), "5: bad template"),
    (tensor("dtype: '{{ op.__class__.__mro__ }}', values: [1]"), "unsafe"),
    ("op: abs\ncases:\n\t- name: a\n", "3: a tab indents this line"),
    ("op: abs\ncases: []\n", "2: cases: it cannot be empty"),
    (case_with(GOOD).replace("op: ", "op:\xa0"), "no-break space"),
    ("", "1: expected `key: value` lines"),
]


@pytest.mark.parametrize(("text", "complaint"), FAULTS, ids=range(len(FAULTS)))
def test_faults_are_refused_with_file_and_line(tmp_path, text, complaint):
    with pytest.raises(BadInput) as raised:
        read_cases(write(tmp_path / "t.yaml", text))
    assert "t.yaml:" in str(raised.value)
    assert (f"t.yaml:{complaint}" if complaint[0].isdigit() else complaint) in str(raised.value)


def test_a_faulty_manifest_fails_the_run_with_its_line(tmp_path):
    write(tmp_path / "t.yaml", FAULTS[0][0])
    done = run_in(tmp_path, "t.yaml")
    assert (done.code, f"t.yaml:{FAULTS[0][1]}" in done.output) == (2, True)


BOMB = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 8)}]\n" for n in range(12)
)


def template(text):
    return case_with(GOOD, f"let: {{x: {json.dumps(text)}}}")


def repeated(start, step, times=99):
    loop = f"{{% for _ in range({times}) %}}{{% set n.x = {step} %}}{{% endfor %}}"
    return f"{{% set n = namespace(x={start}) %}}{loop}"


LOOPS = "{% for i in range(99999) %}" * 3 + "{% endfor %}" * 3
SLOW = {
    "loops": LOOPS,
    "loop with a test": LOOPS.replace("99999)", "99999) if i < 99998"),
    "loop over attributes": LOOPS.replace("{% endfor", "{{ op.upper.x is defined }}{% endfor", 1),
    "macros": "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(60) }}",
    "recursive loop": "{% for i in 'ab' recursive %}{{ loop('ab') if loop.depth<60 }}{% endfor %}",
    "search": "{{ range(99999) | select('in', [-1] * 99999) | list }}",
}
TEMPLATES = {
    "printed text": "{% for i in range(99999) %}" + "x" * 99_000 + "{% endfor %}",
    "many lists": "{% set a = [1] * 999999 %}" * 999,
    "endless macro": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "doubled text": repeated("'a'", "n.x ~ n.x"),
    "doubled list": repeated("[1]", "n.x + n.x"),
    "squared number": repeated("3", "n.x * n.x"),
    "shared list printed": repeated("[1]", "[n.x, n.x]") + "{{ n }}",
    "shared list compared": repeated("[1]", "[n.x, n.x]") + "{{ n.x == n.x[:] }}",
    "shared key": repeated("1", "(n.x, n.x)") + "{{ len({n.x: 1}) }}",
    "copies": repeated("[1] * 999999", "n.x[:]", 9999),
    "padding": "{{ 'a'.ljust(10 ** 10) }}",
    "centred": "{{ 'a' | center(10 ** 10) }}",
    "width": "{{ '%9999999999d' % 1 }}",
    "width in braces": "{{ '{:9999999999}'.format(1) }}",
    "computed width": "{{ '%*d' | format(10 ** 10, 1) }}",
    "joined": "{{ range(99999) | join('a' * 99999) }}",
    "replaced": "{{ ('a' * 99999).replace('a', 'a' * 99999) }}",
    "slices": "{{ [1] | slice(10 ** 10) | list }}",
    "filled batch": "{{ [1] | batch(10 ** 10, 0) | list }}",
    "sum of lists": "{{ ([[1]] * 299999) | sum(start=[]) }}",
    "product": "{{ range(1, 99999) | product }}",
    "rounding": "{{ 1.5 | round(10 ** 9, 'ceil') }}",
    "blocks": "{% for i in [1] %}" * 99 + "{% endfor %}" * 99,
    "text": "{{ " + "1 + " * 999_999 + "1 }}",
}
TOO_MUCH = {
    **{what: template(text) for what, text in TEMPLATES.items()},
    "where": case_with(GOOD, "where: range(99999) | select('in', [-1] * 99999) | list"),
    "doubled variables": case_with(
        GOOD, "let:", "  a0: [1]", *(f"  a{n + 1}: '{{{{ [a{n}, a{n}] }}}}'" for n in range(60))
    ),
    "uses": "op: abs\ncases: [{use: shared7.j2}]",
    "tensor": tensor("dtype: f32, shape: [100000, 100000], data: random"),
    "splat": tensor("dtype: f32, shape: [100000, 100000], values: 1"),
    "result": case_with("op: tile", GOOD[:-1] + ", multiples: [99999999999]}"),
    "matrix": case_with(
        GOOD, "matrix:", *(f"  a{n}: [1, 2, 3, 4, 5, 6, 7, 8, 9]" for n in range(9))
    ),
    "computed matrix": case_with(
        GOOD, "matrix:", *(f"  a{n}: '{{{{ range(999) }}}}'" for n in range(3))
    ),
    "nesting": "cases: " + "[" * 200_000,
    "aliases": BOMB,
    "repetition": tensor("dtype: f32, values: '{{ [1] * 10 ** 10 }}'"),
    "nested repetition": tensor("dtype: f32, values: '{{ [[[1] * 9999] * 9999] * 9999 }}'"),
    "power": tensor("dtype: f32, values: '{{ 9 ** (9 ** 9) }}'"),
    "file": "# " + "x" * (9 << 20),
}


def cap():
    """CPU time, with room for a slow machine that has no bytecode cached."""
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def refusal(folder, *words):
    done = subprocess.run(
        [sys.executable, "-m", "tosa_harness", *words],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=cap,
    )
    assert done.returncode in (1, 4), done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """One command for them all, and so one cap."""
    folder = tmp_path_factory.mktemp("limits")
    for what, text in TOO_MUCH.items():
        write(folder / f"{what}.yaml", text)
    write(folder / "shared0.j2", "cases: [{name: a, where: false}]")
    for n in range(7):
        write(folder / f"shared{n + 1}.j2", f"cases: [{f'{{use: shared{n}.j2}}, ' * 30}]")
    return refusal(folder, "check", ".")


@pytest.mark.parametrize("what", TOO_MUCH)
def test_limits_are_enforced_before_memory_is_spent(refusals, what):
    file = "shared3.j2" if what == "uses" else f"{what}.yaml"
    assert re.search(rf"(?m)^{file}:(\d+:)? .*limit", refusals)


@pytest.mark.parametrize("what", SLOW)
def test_cpu_time_is_limited_on_any_thread(tmp_path, monkeypatch, what):
    monkeypatch.setattr(budget, "MAX_SECONDS", 0.05)
    path = write(tmp_path / "t.yaml", template(SLOW[what]))
    with ThreadPoolExecutor(1) as pool, pytest.raises(BadInput, match=r"t.yaml:5: .*of CPU time"):
        pool.submit(read_cases, path).result()


@pytest.mark.parametrize(
    ("macros", "place"),
    [
        ("\n\n{{ [1] * 10 ** 10 }}", "m.j2:3"),
        ("\n{{ 1 + }}", "m.j2:2"),
        ("\n{% set a = b.c %}", "m.j2:2"),
    ],
)
def test_a_fault_in_a_file_of_macros_has_its_line(tmp_path, macros, place):
    (tmp_path / "m.j2").write_text(macros)
    write(tmp_path / "t.yaml", "macros: m.j2\n" + case_with(GOOD))
    assert refusal(tmp_path, "show", "t.yaml").startswith(f"{place}: ")


@pytest.mark.parametrize(("key", "more"), [("exclude", []), ("xfail", ["suite/add.yaml"])])
def test_a_where_of_a_list_has_the_same_limit(tmp_path, key, more):
    where = "len([1] * 10 ** 10)"
    project(tmp_path, f"include: '*'\n{key}:\n  - reason: r\n    where: {where}")
    assert re.search("BUILD.yaml:8: .*limit", refusal(tmp_path, "run", "--jobs=0", *more))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{{ range(65536) | map('abs') | list | length }}", 65536),
        ("{{ len([0] * 1000000) }}", 1_000_000),
        (
            "{% macro f() %}({{ caller(1) }}){% endmacro %}{% call(x) f() %}{{ x }}{% endcall %}",
            "(1)",
        ),
        ("{% for i in 'abc' if i != 'b' %}{{ loop.cycle(i, loop.length) }}{% endfor %}", "a2"),
        ("{% for i in range(256) %}{% for j in range(256) %}{% endfor %}{% endfor %}7", "7"),
        ("{{ '%03d' % 2 ** 3 ~ '{:>3}'.format(1) ~ [1, 2] | join('x') }}", "008  11x2"),
        ("{{ zip([1], [2]) | map('sum') | batch(2, 0) | first | product }}", 0),
    ],
)
def test_ordinary_templates_are_within_the_limits(tmp_path, text, value):
    written = template(text).replace("name: a", "name: '{{ x | tojson ~ \"\" }}'")
    assert read_cases(write(tmp_path / "t.yaml", written))[0].name == json.dumps(value)


def test_sweeps_and_shared_cases(tmp_path):
    write(
        tmp_path / "m.j2",
        "{% set SMALL = [[], [3, 2]] %}{% macro twice(x) %}{{ [x, x] }}{% endmacro %}",
    )
    write(
        tmp_path / "shared.yaml.j2",
        """
        cases:
          - name: sweep
            matrix: {shape: "{{ SMALL }}", axis: "{{ range(max(1, len(shape))) }}"}
            let: {limits: "{{ twice(axis) }}"}
            inputs:
              input1: {dtype: "{{ dtype }}", shape: "{{ shape }}",
                       data: random, range: "{{ limits }}"}
        """,
    )
    entry = "{use: shared.yaml.j2, matrix: {dtype: [i32, f16]}, where: dtype != 'f16'}"
    text = f"op: abs\nmacros: m.j2\ncases: [{entry}]"
    cases = read_cases(write(tmp_path / "t.yaml", text))
    assert [case.name for case in cases] == [
        "sweep[dtype=i32,shape=scalar,axis=0]",
        "sweep[dtype=i32,shape=3x2,axis=0]",
        "sweep[dtype=i32,shape=3x2,axis=1]",
    ]
    assert cases[2].trial(0).inputs["input1"].tolist() == [[1, 1]] * 3


def test_data_depends_only_on_the_seed_and_the_name(tmp_path):
    random = "  - {name: %s, op: abs, inputs: {input1: {dtype: f32, shape: [9], data: random}}}\n"
    a, b = read_cases(manifest(tmp_path / "one.yaml", random % "a", random % "b"))
    _, moved = read_cases(manifest(tmp_path / "two.yaml", unary("abs"), random % "a"))

    def data(case, seed):
        return case.trial(seed).inputs["input1"].tobytes()

    assert data(a, 1) == data(moved, 1)
    assert len({data(a, 1), data(a, 2), data(b, 1)}) == 3


def test_a_written_manifest_reads_back_as_the_same_trial(tmp_path):
    for path in files_in(SUITE):
        for case in read_cases(path)[::40]:
            trial = case.trial(0)
            if max(held.size for held in trial.graph.types.values()) <= 500:
                [again] = read_cases(write(tmp_path / "t.yaml", write_manifest(trial, case.name)))
                assert write_manifest(again.trial(1), case.name) == write_manifest(trial, case.name)
                assert again.outline().types == trial.graph.types


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("f32", "[0x7f800001, 0xffc00000, nan, 1]"),
        ("f16", "[[0x7c01], [0x7c01]]"),
        ("bf16", "0xff81"),
    ],
)
def test_show_keeps_the_bits_of_a_nan(tmp_path, dtype, values):
    [case] = read_cases(manifest(tmp_path / "t.yaml", unary("abs", dtype=dtype, values=values)))
    [shown] = read_cases(write(tmp_path / "u.yaml", harness("show", tmp_path / "t.yaml").output))
    assert shown.trial(0).inputs["input1"].tobytes() == case.trial(0).inputs["input1"].tobytes()


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        ("case", "values: [7, -3, 2147483647]"),
        ("graph", "output: i32[3] = mul(input1, input2, shift)"),
        ("kernel", "i64("),
        ("spirv", "OpTypeInt 64"),
        ("emulate-wide-integers", "OpSMulExtended"),
        ("wgsl", "@compute"),
    ],
)
def test_show_prints_each_stage(stage, words):
    done = harness("show", "mul_shift::rounds_half_up", f"--stage={stage}")
    assert (done.code, words in done.output) == (0, True)


def test_shared_files_are_not_taken_for_tests():
    assert {path.parent.name for path in files_in(SUITE.parent)} == set(builtin_suites())
