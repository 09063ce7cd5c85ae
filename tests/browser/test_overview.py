"""What the report opens on: its verdict, the causes and the grid."""

import json

from tests.browser.page import MARKUP, failure, report_of
from tests.daily.project import result


def test_it_opens_on_the_causes_the_largest_first_with_the_grid_beside_them(page, tmp_path):
    results = [failure("a", "rare"), result("b")]
    results += [
        failure(f"k{n}", "known", "xfail", observed="error", reason="old") for n in range(9)
    ]
    results += [
        failure(f"c{n}", "common", elements=9 - n, size=9 - n, dtypes=["i8"]) for n in range(3)
    ]
    page.open(report_of(tmp_path, results))
    assert page.text("#causes-heading") == "2 causes of failure, and 1 known cause"
    assert page.texts("#cause-list li") == [
        "✗ 3 mismatch common because of common add · i8 · on toy",
        "✗ 1 mismatch rare because of rare add · on toy",
        "○ 9 xfail known because of known add · on toy Listed because: old",
    ]
    assert page.is_in_view("#cause-list") and page.is_in_view("#grid tbody td")
    causes, grid = page.find("#cause-list").rect, page.find("#grid").rect
    assert causes["x"] + causes["width"] <= grid["x"]

    page.click("[data-cause=common]")
    assert page.text("#heading") == "Cause common: 3 results"
    assert page.text("#result h3") == "✗ mismatch add::c2"  # the smallest
    assert page.is_in_view("#cause-list")


def test_results_with_no_causes_are_grouped_by_op_and_status(page, tmp_path):
    results = [result(f"a{n}", "mismatch", message="add i8: 1 of 2 differ") for n in range(2)]
    results += [result("s", "mismatch", ops=["sub"]), result("e", "error", message="no kernel")]
    page.open(report_of(tmp_path, results))
    assert page.texts("#cause-list li") == [
        "✗ 2 mismatch mismatch in add For instance: add i8: 1 of 2 differ add · on toy",
        "✗ 1 error error in add For instance: no kernel add · on toy",
        "✗ 1 mismatch mismatch in sub sub · on toy",
    ]
    assert page.texts("#origin") in ([], [""])


def test_a_failing_graph_counts_only_against_the_op_at_fault(page, tmp_path):
    graph = {"ops": ["cond_if", "maximum"]}
    results = [failure("a", "one", "error", **graph), failure("b", "two", "error", **graph)]
    results += [failure("c", "three", culprit="cond_if", **graph), result("d", **graph)]
    page.open(report_of(tmp_path, results))
    assert page.texts("#grid tbody tr") == [
        "all ops ✗ 1 mismatch ✗ 2 error ✓ 1 pass",
        "(several ops) ✗ 2 error",
        "cond_if ✗ 1 mismatch ✓ 1 pass",
        "maximum ✓ 1 pass",
    ]


def test_the_rows_and_the_target_with_most_failures_come_first_with_totals(page, tmp_path):
    failing = {"abs": 0, "add": 1, "tile": 3, "mul": 2}
    results = [
        result(f"{op}{n}", target=f"target_with_a_long_name_{target}", ops=[op])
        | ({"status": "mismatch"} if target == 5 and n < count else {})
        for target in range(6)
        for op, count in failing.items()
        for n in range(3)
    ]
    page.open(report_of(tmp_path, results))
    assert page.texts("#grid tbody th") == ["all ops", "tile", "mul", "add", "abs"]
    assert page.texts("[data-on='*']") == ["6 of 72", "3 of 18", "2 of 18", "1 of 18", "0 of 18"]
    failing_cell = "[data-op=tile][data-on=target_with_a_long_name_5]"
    assert page.is_in_view(failing_cell)
    page.click("[data-op=mul][data-on='*']")
    assert page.text("#heading") == "mul on all targets: 2 of 18 failing"
    assert page.is_in_view(failing_cell)


def test_a_run_that_checked_nothing_gets_no_green_tick(page, tmp_path):
    excluded = result("a", "excluded", target="idle")
    page.open(report_of(tmp_path, [excluded]))
    assert page.text("#verdict.red") == "✗ nothing was checked: every case is excluded or left out"
    page.open(report_of(tmp_path, [excluded | {"whole_suite": False}, result("a")]))
    assert page.text("#verdict.green") == "✓ 0 of 2 results fail"
    assert "idle nothing checked" in page.texts("#grid thead th")


def test_a_target_is_headed_by_all_its_devices(page, tmp_path):
    page.open(report_of(tmp_path, [result("a", device="one"), failure("a", "x", device="two")]))
    assert sorted(page.texts("#grid thead small")) == ["one", "two"]
    page.choose("device", "one")
    assert page.texts("#grid thead small") == ["one"]
    assert page.text("#causes-heading") == "No failures"


def test_the_baseline_gives_filters_and_both_runs_their_date_and_commit(page, tmp_path):
    known = {"status": "xfail", "observed": "mismatch"}
    old = [result("broke"), failure("mended", "x"), failure("worse", "x", **known), result("gone")]
    new = [failure("broke", "y"), result("mended"), failure("worse", "z", **known)]
    old = [line | {"started": "2026-03-01T02:03:04+00:00", "commit": "a" * 40} for line in old]
    new = [line | {"started": "2026-03-02T05:06:07+00:00", "commit": "b" * 40} for line in new]
    page.open(report_of(tmp_path, new, baseline=old))
    assert page.text("#verdict") == "✗ 1 of 3 results fail, with 2 regressions"
    assert page.text("#origin") == "2026-03-02 05:06 UTC, commit bbbbbbbbbbbb"
    assert page.text("#changes p") == (
        "Since the baseline (2026-03-01 02:03 UTC, commit aaaaaaaaaaaa):"
    )
    assert "gone" not in page.text("#grid")

    page.click("#changes button.red")
    page.click("[data-cause=z]")
    assert page.text("#before") == "Regressions. In the baseline it gave xfail: because of x"
    page.click("#changes button:nth-of-type(2)")
    assert page.text("#result h3") == "✓ pass add::mended"
    for heading, cases in [
        ("Regressions", ["✗ mismatch add::broke on toy", "○ xfail add::worse on toy"]),
        ("Fixed", ["✓ pass add::mended on toy"]),
        ("Passing before, and gone now", ["\N{EN DASH} gone add::gone on toy"]),
    ]:
        page.choose("change", heading)
        page.click("[data-op='*']")
        assert page.texts("#list li") == cases


def test_markup_stays_text(page, tmp_path):
    fields = ("target", "device", "test", "file", "rerun", "reason", "message", "why")
    marked = {field: f"{field} {MARKUP}" for field in fields}
    hidden = {"ops": [MARKUP], "cause": MARKUP, "commit": "<img src=x>", "shard": "1/2"}
    line = result(MARKUP, "xfail", observed="error", **marked, **hidden)
    page.open(report_of(tmp_path, [line], baseline=[line | {"cause": "old"}]))
    page.click("#cause-list button")
    page.open(page.driver.current_url)
    for text in marked.values():
        assert text in page.text("#result")
    assert MARKUP in page.text("#heading") and MARKUP in page.text("#cause-list")
    assert f"shard 2/2 of target {MARKUP} is missing" in page.text("#notes")
    assert page.texts("img") == [] and page.driver.title != "run"


def test_sixty_thousand_results_make_a_small_page_of_few_elements(page, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    if not (folder / "large.html").exists():  # both browsers open the same file
        results = [
            result(f"sweep[n={n // 5}]", target=f"t{n % 5}", ops=[f"op{n % 73}"])
            | ({"status": "error", "cause": f"c{n % 1001}"} if n // 7 % 10 == 0 else {})
            for n in range(60_000)
        ]
        report_of(folder, results, name="large")
        assert (folder / "large.html").stat().st_size < len(json.dumps(results)) / 2
    page.open((folder / "large.html").as_uri())
    assert "of 60,000 results fail" in page.text("#verdict")
    page.click("#more-causes")
    assert len(page.texts("#cause-list li")) > 200
    page.click("[data-op='*'][data-on='*']")
    assert page.driver.execute_script("return document.querySelectorAll('*').length") < 10_000
    page.driver.execute_script("document.querySelector('#list').lastChild.scrollIntoView()")
    page.wait_until(lambda: len(page.texts("#list li")) > 400)


def test_a_flood_of_details_is_cut_and_crowds_out_no_cause(page, tmp_path):
    def with_code(case, cause):
        return failure(case, cause, detail={"code": {"source": f"{case} " + "x" * 100_000}})

    flood = [with_code(f"c{n}", "flood") for n in range(200)]
    page.open(report_of(tmp_path, [*flood, with_code("last", "rare")]))
    assert (tmp_path / "report.html").stat().st_size < 17_000_000
    page.click("[data-cause=rare]")
    assert page.section("Code: source").startswith("Code: source last x")
    page.click("[data-cause=flood]")
    page.click("#list li:last-child button")
    assert "it has no more on this case" in page.text("#result")
