"""Finding one's way in the report: filters, search, links, Back and the keyboard."""

import pytest
from selenium.webdriver import Keys

from tests.browser.page import failure, report_of
from tests.daily.project import result

REDUCE_MAX = {"test": "reduce_max", "ops": ["reduce_max"], "file": "suite/reduce_max.yaml"}
RESULTS = [
    failure("rows", "start", **REDUCE_MAX, stage="diff", dtypes=["f32"]),
    failure("columns[n=2]", "start", **REDUCE_MAX, stage="diff", dtypes=["f16"]),
    failure("rows", "refusal", "error", stage="compile", dtypes=["f32"]),
    result("small", stage="diff"),
    result("large", "excluded"),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("report"), RESULTS)


def listed(page):
    """The names of all the cases that pass the filters."""
    page.click("[data-op='*']")
    return [text.split()[2] for text in page.texts("#list li")]


def test_filters_narrow_the_causes_and_the_grid_and_survive_a_reload(page, report):
    page.open(report)
    page.choose("status", "failing")
    page.choose("dtype", "f16")
    page.driver.refresh()
    assert page.texts("#grid tbody tr") == ["all ops ✗ 1 mismatch", "reduce_max ✗ 1 mismatch"]
    assert page.texts(".why") == ["because of start"]
    page.search("no such case")
    assert page.text("#no-match") == "No result matches the filters."
    page.click("#clear")
    assert len(listed(page)) == len(RESULTS)


def test_there_is_a_filter_by_stage(page, report):
    page.open(report)
    assert page.find("#stage").text.split() == ["any", "compile", "diff"]  # excluded is no stage
    page.choose("stage", "compile")
    assert listed(page) == ["add::rows"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("reduce_max::rows", "reduce_max::rows"),
        ("'suite/reduce_max.yaml::columns[n=2]'", "reduce_max::columns[n=2]"),
        ("of REFUSAL", "add::rows"),
    ],
)
def test_search_finds_a_case_as_a_command_names_it_or_by_its_cause(page, report, text, found):
    page.open(report)
    page.search(text)
    assert listed(page) == [found]


def test_back_undoes_a_filter_a_whole_search_and_an_opening(page, report):
    page.open(report)
    page.choose("dtype", "f32")
    page.find("#text").send_keys("refusal")
    page.click("[data-cause=refusal]")
    page.back()
    assert page.texts("#result") == [] and page.texts(".why") == ["because of refusal"]
    page.back()
    assert page.find("#text").get_property("value") == ""
    assert page.text(".totals td") == "✗ 1 mismatch ✗ 1 error"
    page.back()
    assert page.find("#dtype").get_property("value") == ""
    assert page.text(".totals td").startswith("✗ 2 mismatch")


@pytest.mark.parametrize("opener", ["[data-cause=start]", "[data-op=reduce_max]"])
def test_a_link_opens_the_same_case_in_the_next_report(page, report, tmp_path, opener):
    page.open(report)
    page.click(opener)
    link = page.link
    newcomer = failure("aisles", "start", **REDUCE_MAX)
    page.open(report_of(tmp_path, [newcomer, *reversed(RESULTS)]) + link)
    assert page.text("#result h3") == "✗ mismatch reduce_max::rows"
    page.open(report_of(tmp_path, [newcomer, result("rows", **REDUCE_MAX)], name="mended") + link)
    assert page.text("#result h3") == "✓ pass reduce_max::rows"
    page.open(report_of(tmp_path, [newcomer], name="renamed") + link)
    assert page.text("#result") == "This report has no result for reduce_max::rows on toy."


@pytest.mark.parametrize("other", [{"seed": 7}, {"device": "other"}, {"file": "other.yaml"}])
def test_a_link_tells_apart_the_results_of_one_name(page, tmp_path, other):
    results = [failure("a", "x", message="first"), failure("a", "x", message="second", **other)]
    page.open(report_of(tmp_path, results))
    page.click("[data-cause=x]")
    links = {"first": page.link}
    page.press("n")
    links["second"] = page.link
    for message, link in links.items():
        page.open(report_of(tmp_path, results[::-1], name="next") + link)
        assert page.text("#headline") == message


def test_a_name_that_is_no_unicode_still_opens(page, tmp_path):
    page.open(report_of(tmp_path, [failure("caf\udce9", "caf\udce9")]))
    page.click("#cause-list button")
    assert page.text("#result h3") == "✗ mismatch add::caf\N{REPLACEMENT CHARACTER}"


def test_the_keyboard_alone_reaches_a_failure_and_comes_back(page, report):
    page.open(report)
    for keys, shown in [
        ([Keys.DOWN, Keys.DOWN, Keys.ENTER], "add::rows"),
        ([Keys.ESCAPE, Keys.UP, Keys.ENTER], "reduce_max::rows"),
        ([Keys.DOWN], "reduce_max::columns[n=2]"),
        ([Keys.ESCAPE, Keys.RIGHT, Keys.DOWN, Keys.DOWN, Keys.ENTER], "add::rows"),
        (["nnp"], "add::small"),
        (["/columns", Keys.ENTER, Keys.ENTER], "reduce_max::columns[n=2]"),
    ]:
        page.press(*keys)
        assert page.text("#result h3").endswith(shown)
