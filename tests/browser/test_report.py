"""The HTML report in headless Chromium, which must be on PATH."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.command import harness, write
from tests.daily.project import OPS, make, result, save_results

MARKUP = "</script><img src=x onerror=document.title='run'><!-- $script & \"'"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need Chromium: sudo apt install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page on which an error, or a request for anything but the file itself, fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    make(folder, wrong=["bitwise_or i8 size5", "bitwise_or i16 size8", "f32"], note=MARKUP)
    write(
        folder / "suite" / "exp.yaml",
        "op: exp\ncases: [{name: four, inputs: {input1: {dtype: f32, values: [[0, 1], [2, 3]]}}}]",
    )
    assert harness("run", "--jobs=1", "--report=report.html", cwd=folder).code == 1
    return (folder / "report.html").as_uri()


def report_of(folder, results):
    harness("report", save_results(folder / "r.jsonl", results), "--report=r.html", cwd=folder)
    return (folder / "r.html").as_uri()


def section(page, title):
    return page.locator("#result section", has=page.get_by_role("heading", name=title))


def test_it_opens_on_the_grid_with_failing_ops_first(page, report):
    page.goto(report)
    rest = [op for op in OPS if op != "bitwise_or"]
    expect(page.locator("#grid tbody th")).to_have_text(["all ops", "bitwise_or", "exp", *rest])
    # Marks and words, so that colour is not needed.
    expect(page.locator("[data-op=bitwise_or] span")).to_have_text(["✗ 2 mismatch", "✓ 10 pass"])


def test_one_click_shows_all_of_a_failure(page, report):
    page.goto(report)
    page.click("[data-op=exp]")
    expect(section(page, "Inputs")).to_contain_text("input1 f32[2,2]: 0.0, 1.0, 2.0, 3.0")
    expect(section(page, "Expected").locator("mark")).to_contain_text(["2.718", "20.08"])
    expect(section(page, "Actual").locator("mark")).to_contain_text(["3.718", "21.08"])
    expect(section(page, "Error against the bound")).to_contain_text("times the bound")
    expect(section(page, "Code: toy.source")).to_contain_text(f"kernel exp() {{ {MARKUP} }}")
    expect(page.locator("#rerun")).to_have_text(
        "tosa-harness run --target=toy suite/exp.yaml::four"
    )
    expect(page.locator("svg .wrong")).to_have_attribute("d", "M1 0h.9v.9h-.9zM1 1h.9v.9h-.9z")


def test_filters_narrow_the_grid_and_survive_a_reload(page, report):
    page.goto(report)
    page.get_by_label("Status").select_option("failing")
    expect(page.locator("#list li")).to_have_count(3)
    page.get_by_label("Type").select_option("i16")
    page.reload()
    expect(page.locator("#grid tbody th")).to_have_text(["all ops", "bitwise_or"])
    page.get_by_label("Search").fill("no such case")
    expect(page.locator("#heading")).to_have_text("No result matches the filters.")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#list li")).to_have_count(49)


def test_the_keyboard_alone_reaches_a_failure_and_comes_back(page, report):
    page.goto(report)
    for keys, shown in [
        ("ArrowDown ArrowDown ArrowDown Enter", "exp: four"),
        ("Escape ArrowUp Enter", "bitwise_or: sweep[dtype=i8,size=5]"),
        ("ArrowDown", "bitwise_or: sweep[dtype=i16,size=8]"),
        ("n n p", "pass bitwise_or: sweep[dtype=i8,size=2]"),
        ("/ x o r Enter Enter", "pass bitwise_xor"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator("#result h3")).to_contain_text(shown)


def test_back_returns_to_the_last_view(page, report):
    page.goto(report)
    page.click("[data-op=exp]")
    page.click("[data-op=bitwise_and]")
    page.go_back()
    expect(page.locator("#heading")).to_have_text("exp on toy: 1 of 1 failing")


def test_markup_stays_text(page, tmp_path):
    fields = ("target", "device", "test", "file", "rerun", "reason", "message")
    marked = {field: f"{field} {MARKUP}" for field in fields}
    page.goto(report_of(tmp_path, [result(MARKUP, "xfail", ops=[MARKUP], shard="1/2", **marked)]))
    page.locator("#grid button").last.click()
    for text in marked.values():
        expect(page.locator("#result")).to_contain_text(text)
    expect(page.locator("#notes")).to_contain_text(f"shard 2/2 of target {MARKUP} is missing")
    assert page.locator("img").count() == 0 and page.title() != "run"


def test_fifty_thousand_results_make_a_small_page_of_few_elements(page, tmp_path):
    statuses = ["pass"] * 9 + ["mismatch"]
    results = [
        result(f"sweep[n={n // 5}]", statuses[n // 7 % 10], target=f"t{n % 5}", ops=[f"op{n % 73}"])
        for n in range(50_000)
    ]
    page.goto(report_of(tmp_path, results))
    expect(page.locator("#verdict")).to_contain_text("of 50,000 results fail")
    assert page.locator("*").count() < 5000
    assert (tmp_path / "r.html").stat().st_size < len(json.dumps(results)) / 2
    page.locator("#list li").last.scroll_into_view_if_needed()
    expect(page.locator("#list li")).to_have_count(400)
