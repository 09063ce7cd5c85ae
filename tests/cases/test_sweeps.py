"""`generate` and the shipped sweeps, used from a project of the user's own."""

import json
import re

import jsonschema
import pytest

from tests.command import SUITE, harness, run, write
from tosa_harness.cases.document import read_document
from tosa_harness.cases.files import read_cases

SHARED = SUITE.parent / "shared"


def entry(op, *lines):
    """Write a manifest of one entry, whose keys start on line 3."""
    return f"op: {op}\ncases:\n  - " + "".join(f"{line}\n    " for line in lines).rstrip() + "\n"


def generating(op, keys, *more):
    return entry(op, "name: a", f"generate: {{{keys}}}", *more)


def cases_of(folder, text):
    return {case.name: case for case in read_cases(write(folder / "t.yaml", text))}


F32 = "dtype: f32, shapes: [[3], [3]]"
MISTAKES = {
    "misspelt_let": (
        entry("abs", "use: builtin:unary", "let: {daat: edges}"),
        "4: nothing reads the variable 'daat': .*did you mean 'data'",
    ),
    "misspelt_let_by_path": (
        entry("abs", f"use: {SHARED}/unary.yaml.j2", "let: {daat: edges}"),
        "4: nothing reads the variable 'daat'",
    ),
    "misspelt_axis": (
        generating("add", F32, "matrix: {dat: [edges, ones]}"),
        "5: nothing reads the variable 'dat'",
    ),
    "misspelt_key": (generating("add", F32 + ", daat: edges"), "4: unknown key 'daat'; did you"),
    "misspelt_key_of_a_sweep": (
        entry("abs", "use: builtin:unary", "generate: {constnat: all}"),
        "4: unknown key 'constnat'; did you mean 'constant'",
    ),
    "misspelt_default": (
        entry("rescale", "use: builtin:rescale", "name: a", "let: {per_chanel: true}"),
        "5: nothing reads .*did you mean 'per_channel'",
    ),
    "misspelt_choice": (
        entry("rescale", "use: builtin:rescale", "name: a", "let: {unsigned: inptu}"),
        "3: .*inptu",
    ),
    "misspelt_in_a_layout": (
        generating("add", F32, "matrix:", "  layout:", "    big: {shaeps: [[9], [9]]}"),
        "7: unknown key 'shaeps'; did you mean 'shapes'",
    ),
    "overridden_axis": (
        generating("add", F32 + ", data: ones", "matrix: {data: [edges, zeros]}"),
        "5: nothing reads the variable 'data': `generate` overrides it",
    ),
    "unknown_sweep": (entry("abs", "use: builtin:unray"), "3: unknown sweep 'unray'; did you"),
    "sweep_without_prefix": (entry("abs", "use: unary"), "3: .*the shipped sweep is builtin:unary"),
    "one_shape_for_two": (
        generating("add", "dtype: f32, shapes: [[3]]"),
        "4: shapes is too short: the operand 'input2' needs a shape",
    ),
    "one_shape_in_a_let": (
        entry("add", "use: builtin:constants", "let: {shapes: [[3]]}"),
        "4: shapes is too short",
    ),
    "flat_shapes": (generating("add", "dtype: f32, shapes: [3, 3]"), "4: shapes: should be a"),
    "extra_shape": (generating("abs", F32), "4: shapes has 2 items, but abs takes only input1"),
    "extra_data": (
        generating("abs", "dtype: f32, shapes: [[3]], data: [edges, ones]"),
        "4: data has 2 items.*make it an axis",
    ),
    "no_shapes": (generating("add", "dtype: f32"), "4: the key 'shapes' is missing"),
    "no_shapes_for_a_sweep": (entry("add", "use: builtin:constants"), "3: the key 'shapes' is"),
    "no_dtype": (generating("add", "shapes: [[3], [3]]"), "4: the key 'dtype' is missing"),
    "no_such_mode": (
        entry("add", "use: builtin:binary", "matrix: {dtype: [f32, i8]}"),
        "4: unknown type mode of add: 'i8'",
    ),
    "ambiguous_mode": (
        entry("cast", "name: a", "let: {dtype: '{{ FLOATS[2] }}'}", "generate: {shapes: [[3]]}"),
        "4: cast has several modes for f32",
    ),
    "unknown_data": (generating("add", F32 + ", data: egdes"), "4: unknown kind of data 'egdes'"),
    "unknown_constant": (generating("add", F32 + ", constant: input3"), "4: unknown operand of"),
    "unknown_stated": (generating("add", F32 + ", stated: {shift: [1]}"), "4: unknown operand of"),
    "unknown_attribute": (generating("add", F32 + ", attrs: {axis: 1}"), "4: unknown attribute"),
    "missing_attribute": (entry("clamp", "use: builtin:unary"), "3: clamp needs the attribute"),
    "key_outside_generate": (
        entry("add", "use: builtin:binary", "dtype: [f32]"),
        "4: 'dtype' is no key of a case: put it under `generate`",
    ),
    "no_op": ("cases:\n  - use: builtin:binary", "2: `generate` needs an `op`"),
    "no_operands": (generating("const", "dtype: f32"), "4: .*cannot be generated"),
}


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    for name, (text, _) in MISTAKES.items():
        write(folder / f"{name}.yaml", text)
    done = harness("check", ".", cwd=folder)
    assert done.code == 1
    return dict(re.findall(r"(?m)^(\w+)\.yaml:(.*)", done.output))


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_refused_with_file_and_line(complaints, name):
    assert re.match(MISTAKES[name][1], complaints[name])


def test_shipped_sweeps_run_by_name_in_the_types_asked_for(tmp_path):
    write(tmp_path / "sums.yaml", entry("add", "use: builtin:binary", "matrix: {dtype: [FP32]}"))
    write(
        tmp_path / "products.yaml",
        """
        cases:
          - op: matmul
            use: builtin:dot_product
            generate: {dtype: f32, shapes: [[1, 40, 3], [1, 3, 25]]}
          - {op: rescale, name: scaled, use: builtin:rescale, matrix: {dtype: [i32-i8]}}
        """,
    )
    done = run(".", "--backend=reference", "--jobs=0", cwd=tmp_path)
    assert (done.code, set(done.statuses)) == (0, {"pass"})
    names = set(done.by_case())
    assert {"values[dtype=f32,data=edges]", "test_set[dtype=f32-f32,data=set5]"} <= names
    assert {name for name in names if "dtype=f32" not in name} == {"scaled[dtype=i32-i8]"}
    # The one mode gets all the sizes, and the cases that are only for i8 drop out.
    assert sum(name.startswith("sizes[") for name in names) == 12
    assert not any(name.startswith("extreme_zero_points") for name in names)


def test_a_type_narrows_a_sweep_wherever_it_is_written(tmp_path):
    lines = ["matrix: {dtype: [f32]}", "generate: {dtype: f32}", "let: {dtype: [f32]}"]
    lines.append("matrix: {dtype: '{{ FLOATS[2:3] }}'}")
    names = {tuple(cases_of(tmp_path, entry("abs", "use: builtin:unary", one))) for one in lines}
    assert len(names) == 1
    assert all("[dtype=f32" in name for name in names.pop())


def test_the_keys_decide_the_operands(tmp_path):
    keys = "dtype: i8, shapes: [[1, 2, 3], [1, 3, 4]], data: [ones, lowest], constant: [B]"
    [case] = cases_of(tmp_path, generating("matmul", keys + ", stated: {B_zp: [7]}")).values()
    trial = case.trial(0)
    assert trial.inputs["A"].tolist() == [[[1] * 3] * 2]
    constants = {name: array.tolist() for name, array in trial.graph.constants.items()}
    assert constants == {"B": [[[-128] * 4] * 3], "A_zp": [-3], "B_zp": [7]}
    assert str(trial.graph.types["output"]) == "i32[1,2,4]"


def test_a_mode_can_be_compared_and_written_as_a_type(tmp_path):
    text = entry(
        "add",
        "name: a",
        "matrix: {dtype: [f32, f16, i32]}",
        "where: dtype != 'f16' and dtype.input1 != 'i32'",
        "inputs: {input2: {dtype: '{{ dtype }}', values: [2]}}",
        "generate: {shapes: [[3]]}",
    )
    [(name, case)] = cases_of(tmp_path, text).items()
    assert (name, case.trial(0).inputs["input2"].tolist()) == ("a[dtype=f32]", [2.0])


def test_any_operator_with_a_record_can_be_generated(tmp_path):
    text = """
        cases:
          - name: list
            op: concat
            attrs: {axis: 0}
            generate: {dtype: i8, shapes: [[1], [2], [4]]}
          - name: custom
            op: custom
            attrs: {domain_name: spirv, operator_name: FAdd}
            generate: {dtype: f16, shapes: [[4], [4]]}
          - name: op_from_an_axis
            op: "{{ op }}"
            matrix: {op: [sub], dtype: [i32]}
            generate: {shapes: [[5], [1]]}
        """
    graphs = [case.outline() for case in cases_of(tmp_path, text).values()]
    assert [str(one.types[one.outputs[0]]) for one in graphs] == ["i8[7]", "f16[4]", "i32[5]"]


@pytest.mark.parametrize("line", ["generate: {data: ones}", "matrix: {data: [ones]}"])
def test_the_users_value_replaces_the_sweeps_and_shows_in_the_names(tmp_path, line):
    cases = cases_of(tmp_path, entry("abs", "use: builtin:unary", line))
    assert not any("data=random" in name for name in cases)
    for name, case in cases.items():
        trial = case.trial(0)
        assert ((trial.inputs | trial.graph.constants)["input1"] == 1).all(), name


def test_a_sweep_used_by_path_with_let_gives_the_same_cases_as_by_name(tmp_path):
    keys = "{shapes: [[3, 5, 7]], attrs: {axis: 1}, constant: input1}"
    by_name = entry("reverse", "use: builtin:movement", f"generate: {keys}")
    by_path = entry("reverse", f"use: {SHARED}/movement.yaml.j2", f"let: {keys}")
    write(tmp_path / "by_name.yaml", by_name)
    write(tmp_path / "by_path.yaml", f"macros: {SHARED}/macros.j2\n{by_path}")
    shown = [
        [
            (case.name, case.trial(0).graph.constants["input1"].tobytes())
            for case in read_cases(path)
        ]
        for path in (tmp_path / "by_name.yaml", tmp_path / "by_path.yaml")
    ]
    assert shown[0] == shown[1] != []


def test_a_manifests_own_names_come_before_the_built_in_ones(tmp_path):
    write(tmp_path / "m.j2", "{% set SQUARE = [2] %}{% macro first(x) %}{{ x[0] }}{% endmacro %}")
    tensor = "{dtype: i32, shape: '{{ SQUARE }}', values: '{{ first([4]) + step | default(1) }}'}"
    text = "macros: m.j2\n" + entry("abs", "name: a", f"inputs: {{input1: {tensor}}}")
    assert cases_of(tmp_path, text)["a"].trial(0).inputs["input1"].tolist() == [5, 5]


def test_the_schema_for_editors_checks_the_keys(tmp_path):
    validator = jsonschema.Draft7Validator(json.loads(harness("schema", "manifest").output))

    def is_valid(keys):
        return validator.is_valid(
            read_document(write(tmp_path / "t.yaml", generating("add", keys)))
        )

    assert is_valid("dtype: [f32, f16], shapes: [[3], [3]], data: [edges, ones]")
    assert not any(map(is_valid, ["daat: edges", "data: egdes", "shapes: [3]"]))


def test_a_shared_files_condition_joins_the_users_in_braces_too(tmp_path):
    keys = "matrix: {n: [1, 2, 3]}, inputs: {input1: {dtype: f32, values: ['{{ n }}']}}"
    write(tmp_path / "s.yaml", f"cases: [{{name: s, {keys}, where: '{{{{ n > 1 }}}}'}}]")
    assert [*cases_of(tmp_path, entry("abs", "use: s.yaml", "where: '{{ n < 3 }}'"))] == ["s[n=2]"]
