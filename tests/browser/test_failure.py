"""How the report shows one failure, from a real run of a backend with planted faults."""

import re

import numpy as np
import pytest
import yaml

from tests.browser.page import MARKUP, failure, report_of
from tests.command import harness, write

BACKEND = f"""
from tosa_harness import Backend, load_backend

class Faulty(Backend):
    def run(self, graph, inputs):
        output = load_backend("reference").run(graph, inputs)["output"].copy()
        if graph.nodes[0].op == "floor":
            output += 0.0  # loses the sign of -0.0
        elif graph.nodes[0].op == "exp":
            output.flat[1::2] += 1
        else:
            output.flat[-1] += 1000
        return {{"output": output}}

    def code(self, graph, inputs):
        return {{"toy.source": {MARKUP!r}}}
"""


def counting(shape):
    """A tensor whose elements are their own flat indices."""
    return {"dtype": "f32", "shape": list(shape), "values": list(range(np.prod(shape)))}


def f32(values):
    return {"dtype": "f32", "values": values}


WINDOW = {"stride": [2, 2], "pad": [0, 0, 0, 0]}
CASES = {
    "exp": {"inputs": {"input1": f32([[0, 1], [2, 3]])}},
    "floor": {"inputs": {"input1": f32([1.5, -0.0])}},
    "reduce_max": {"inputs": {"input": counting([40, 3])}, "attrs": {"axis": 1}},
    "max_pool2d": {
        "inputs": {"input": counting([1, 10, 10, 1])},
        "attrs": {"kernel": [2, 2], **WINDOW},
    },
    "conv2d": {
        "inputs": {
            "input": counting([1, 10, 10, 1]),
            "weight": counting([1, 2, 2, 1]),
            **{name: f32([0]) for name in ("bias", "input_zp", "weight_zp")},
        },
        "attrs": {"dilation": [1, 1], "acc_type": "f32", **WINDOW},
    },
}


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    write(folder / "faulty.py", BACKEND)
    for op, case in CASES.items():
        manifest = {"op": op, "cases": [{"name": "one", **case}]}
        write(folder / "suite" / f"{op}.yaml", yaml.safe_dump(manifest))
    words = ["suite", "--backend=faulty:Faulty", "--jobs=0", "--report=report.html"]
    done = harness("run", *words, cwd=folder)
    assert done.code == 1, done.output
    return (folder / "report.html").as_uri()


def test_one_click_shows_all_of_a_failure(page, report):
    page.open(report)
    assert re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d UTC", page.text("#origin"))
    page.click("[data-op=exp]")
    assert "exp" in page.text("#why")
    assert "input1 f32[2,2]: 0.0, 1.0, 2.0, 3.0" in page.section("Inputs")
    marked = [text[:5] for text in page.texts("mark")]
    assert marked == ["2.718", "20.08", "3.718", "21.08"]  # expected, then actual
    assert "times the bound" in page.section("Error against the bound")
    assert MARKUP in page.section("Code: toy.source")
    assert page.text("#rerun").endswith("suite/exp.yaml::one")
    assert page.find("svg .wrong").get_attribute("d") == "M1 0h.9v.9h-.9zM1 1h.9v.9h-.9z"


@pytest.mark.parametrize(
    ("op", "values"),
    [
        ("reduce_max", "117.0, 118.0, 119.0"),
        ("max_pool2d", "88.0, 89.0, 98.0, 99.0"),
        ("conv2d", "88.0, 89.0, 98.0, 99.0"),
    ],
)
def test_the_inputs_are_those_behind_the_wrong_element(page, report, op, values):
    page.open(report)
    page.click(f"[data-op={op}]")
    assert page.texts("#inputs .values")[0].endswith(f": {values}")
    assert page.is_in_view("#inputs .values")


def test_a_wrong_sign_of_zero_is_named(page, report):
    page.open(report)
    page.click("[data-op=floor]")
    assert "-0.0 (0x80000000) 0.0 (0x00000000)" in page.text("#wrong")
    assert "sign" in page.section("Error against the bound")
    assert not re.search("nan ULP|worst error 0|-0 to 0", page.text("#result"))


LONG = [f"-1.{n:07}e-07" for n in range(48)]
DETAIL = {
    "rows": [["index", "expected", "actual"], *([f"[{n}]", LONG[n], "0.0"] for n in range(16))],
    "wrong": 48,
    "inputs": [{"name": "input", "type": "f32[48]", "size": 48, "start": 0, "values": LONG}],
}
WORDY = {
    "why": " ".join(LONG[:26]),  # as long as a cause's sentence gets
    "message": f"{' '.join(LONG[:9])}\n\n  input = [{', '.join(LONG)}]",
    "device": "llvmpipe (LLVM 20.1.8, 256 bits), Mesa 26.2.3, IREE 3.14.0rc20261115",
    "rerun": "tosa-harness run " + "--option=a=b " * 20,
    "detail": DETAIL,
}


@pytest.mark.parametrize("opener", ["[data-cause=x]", "[data-op=add]"])
def test_the_wrong_values_show_without_scrolling(page, tmp_path, opener):
    results = [failure(f"case{n}", "x") | WORDY for n in range(20)]
    page.open(report_of(tmp_path, results, baseline=[results[0] | {"status": "pass"}]))
    page.click(opener)
    assert page.is_in_view("#wrong tr:nth-child(9) td:last-child")


def test_no_number_breaks_across_lines(page, tmp_path):
    page.open(report_of(tmp_path, [failure("a", "x") | WORDY]))
    page.click("[data-cause=x]")
    lines_of_each_number = page.driver.execute_script(r"""
        const counts = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
          for (const found of texts.currentNode.data.matchAll(/-1\.\d+e-07/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, found.index);
            range.setEnd(texts.currentNode, found.index + found[0].length);
            const boxes = [...range.getClientRects()].filter((box) => box.width);
            if (boxes.length) counts.push(new Set(boxes.map((box) => box.top)).size);
          }
        }
        return counts;
    """)
    assert len(lines_of_each_number) > 2 * len(LONG) and set(lines_of_each_number) == {1}
