"""Generated data, as a manifest asks for it."""

import itertools

import numpy as np
import pytest
import yaml

from tests.command import SUITE
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.files import tests_in as files_in
from tosa_harness.data import KINDS, Recipe, generate
from tosa_harness.judge.judge import Judge
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import unsigned
from tosa_harness.tosa.validate import validate

ROUNDS = 4


@pytest.fixture
def make(tmp_path):
    def read(**keys):
        path = tmp_path / "test.yaml"
        path.write_text(yaml.safe_dump({"cases": [{"name": "case", **keys}]}, sort_keys=False))
        [case] = read_cases(path)
        return case

    return read


def tensor(dtype, shape, data="random", **more):
    return {"dtype": dtype, "shape": shape, "data": data, **more}


def stated(dtype, *values):
    return {"dtype": dtype, "values": list(values)}


def checked(case, seed=0):
    """Return every given tensor. Raises if the data breaks a REQUIRE or an ERROR_IF."""
    judge = Judge(case.trial(seed))
    judge.prepare()
    return judge.given


def result_of(case, seed=0):
    given, [node] = checked(case, seed), case.graph.nodes
    return Evaluation.of(case.graph, node, [given[name] for name in node.inputs]).results[0]


def one_case_of_each_mode(path):
    found = {}
    for case in read_cases(path):
        graph = case.graph
        small = all(
            8 <= tensor_type.size <= 3000 for tensor_type in map(graph.types.get, graph.outputs)
        )
        if len(graph.nodes) == 1 and not graph.nodes[0].regions and not case.invalid and small:
            flags = [value for name, value in graph.nodes[0].attrs.items() if "unsigned" in name]
            found.setdefault(
                (*(tensor_type.dtype for tensor_type in graph.types.values()), *flags), case
            )
    return found.values()


@pytest.mark.parametrize(
    "path",
    [path for path in files_in(SUITE) if "\nop: " in "\n" + path.read_text()],
    ids=lambda path: path.stem,
)
def test_any_kind_on_any_operands_meets_every_requirement(path):
    rng = np.random.default_rng(1)
    for case, _ in itertools.product(one_case_of_each_mode(path), range(ROUNDS)):
        trial = case.trial(0)
        graph, given = trial.graph, Judge(trial).given
        [node] = graph.nodes
        names = [n for n in node.inputs if graph.types[n].dtype != "shape" and rng.random() < 0.8]
        recipes = {name: Recipe(str(rng.choice(KINDS))) for name in names}
        kept = {name: value for name, value in given.items() if name not in recipes}
        made = generate(case.outline(), recipes, kept, rng)
        for name, value in made.items():
            tensor_type = graph.types[name]
            assert (value.dtype, value.shape) == (tensor_type.dtype.numpy, tensor_type.shape)
        values = kept | made
        try:
            validate(case.outline(), values)
            Evaluation.of(graph, node, [values[name] for name in node.inputs])
        except Unpredictable as error:
            pytest.fail(f"{case.name} with {recipes}: {error}")


def test_the_seed_alone_changes_the_data(make):
    case = make(op="abs", inputs={"input1": tensor("f32", [50])})
    first, again, other = (checked(case, seed)["input1"] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dtype", "ends"), [("i32", [-9, 300]), ("bf16", [0.1, 7.3])])
def test_a_stated_range_is_never_left(make, kind, dtype, ends):
    operand = tensor(dtype, [200], kind, range=ends)
    for values in checked(make(op="add", inputs={"input1": operand, "input2": operand})).values():
        assert ends[0] <= float(values.min()) <= float(values.max()) <= ends[1]


def test_only_the_generated_operand_gives_way(make):
    ends = [2147483647, -2147483648, 2147483600, 0]
    inputs = {"input1": stated("i32", *ends), "input2": tensor("i32", [4], "highest")}
    given = checked(make(op="add", inputs=inputs))
    assert given["input1"].tolist() == ends
    assert given["input2"].tolist() == [0, 2147483647, 47, 2147483647]


def test_a_range_that_cannot_meet_a_requirement_is_kept_and_reported(make):
    inputs = {"input1": tensor("i8", [4]), "input2": tensor("i8", [4], range=[8, 20])}
    with pytest.raises(Unpredictable, match="shift"):
        checked(make(op="logical_left_shift", inputs=inputs))


@pytest.mark.parametrize("shift", [1, 31, 32, 63])
def test_a_shifted_product_fits(make, shift):
    inputs = {"input1": tensor("i32", [3, 65], "edges"), "input2": tensor("i32", [3, 65])}
    case = make(op="mul", inputs=inputs | {"shift": stated("i8", shift)})
    assert {-(2**31), 2**31 - 1} <= set(checked(case)["input1"].ravel().tolist())


@pytest.mark.parametrize("dtype", ["i32", "f16", "bf16", "f32"])
def test_edges_meet_in_every_pair(make, dtype):
    operand = tensor(dtype, [33, 33], "edges")
    given = checked(make(op="maximum", inputs={"input1": operand, "input2": operand}))
    first, second = (unsigned(values).ravel().tolist() for values in given.values())
    assert len(set(first)) > 20
    assert len(set(zip(first, second, strict=True))) == len(set(first)) ** 2


def test_exhaustive_data_holds_every_pair_of_bytes_and_every_half(make):
    operand = tensor("i8", [256, 256], "exhaustive")
    a, b = checked(make(op="bitwise_or", inputs={"input1": operand, "input2": operand})).values()
    assert len(np.unique(a.astype(int) * 256 + b)) == 65536
    [halves] = checked(
        make(op="abs", inputs={"input1": tensor("f16", [65536], "exhaustive")})
    ).values()
    assert len(np.unique(unsigned(halves))) == 65536


def test_some_windows_are_wholly_of_one_special_value(make):
    case = make(
        op="reduce_max", inputs={"input": tensor("f32", [33, 4], "windows")}, attrs={"axis": 1}
    )
    rows = checked(case)["input"]
    for holds in (np.isnan(rows), rows == -np.inf, rows == np.inf):
        assert holds.all(axis=1).any()


@pytest.mark.parametrize("fixed", [[], ["shift"], ["multiplier"], ["shift", "multiplier"]])
def test_rescale_spreads_its_results(make, fixed):
    choices = {"multiplier": stated("i32", 1500000000), "shift": stated("i8", 40)}
    inputs = {
        "input": tensor("i32", [1000]),
        "multiplier": tensor("i32", [1]),
        "shift": tensor("i8", [1]),
        "input_zp": tensor("i32", [1]),
        "output_zp": stated("i8", 0),
    } | {name: choices[name] for name in fixed}
    attrs = dict.fromkeys(["per_channel", "input_unsigned", "output_unsigned"], False)
    attrs |= {"scale32": True, "rounding_mode": "SINGLE_ROUND"}
    for seed in range(10):
        results = result_of(make(op="rescale", inputs=inputs, attrs=attrs), seed)
        assert len(np.unique(results)) > 100
        assert np.isin(results, [-128, 127]).mean() < 0.45


def test_a_long_product_stays_normal_in_any_order(make):
    inputs = {"input": tensor("f16", [20, 30], "magnitudes")}
    sizes = np.abs(checked(make(op="reduce_product", inputs=inputs, attrs={"axis": 1}))["input"])
    sizes = np.where(sizes == 0, 1, sizes.astype(float))
    assert np.maximum(sizes, 1).prod(axis=1).max() < 65504
    assert np.minimum(sizes, 1).prod(axis=1).min() > 2.0**-14


def test_inputs_of_a_graph_suit_the_ops_further_on(make):
    graph = [
        {"op": "add", "name": "total", "inputs": {"input1": "x", "input2": "y"}},
        {"op": "logical_left_shift", "name": "z", "inputs": {"input1": "x", "input2": "total"}},
    ]
    given = checked(make(graph=graph, inputs={name: tensor("i32", [40]) for name in "xy"}))
    assert len(np.unique(given["x"] + given["y"])) > 4


def test_a_test_set_follows_the_recurrence_of_the_specification(make):
    factor = (8 * 15 + 1) * 0x705A5E75 % 2**32
    word, wanted = factor + 1, []
    for _ in range(8):
        wanted.append((-1 if word >> 31 else 1) * (word % 2**31) / (2**31 - 1))
        word = (word * factor + 1) % 2**32
    case = make(op="reduce_sum", inputs={"input": tensor("f32", [2, 4], "set5")}, attrs={"axis": 1})
    assert case.trial(0).test_set == 5
    bound = 2.0**64 - 2.0**40
    assert checked(case)["input"].ravel() == pytest.approx(np.array(wanted) * bound / 2, rel=1e-6)
