"""The conformance statement in the HTML report."""

from tests.browser.page import MARKUP, report_of
from tests.daily.project import call, result, save_results
from tests.devices.test_claims import all_passing, passing


def test_the_statement_lists_shortfalls_and_leads_to_their_causes(page, tmp_path):
    results = [
        *all_passing(),
        passing("add", "i32", "carries", "mismatch", cause="add/carry", why="it loses the carry"),
        passing("clz", "i32", "of_zero", "excluded", reason=MARKUP),
    ]
    page.open(report_of(tmp_path, results))
    assert page.text("#conformance summary") == "Conformance: claims met on 0 of 1 target"
    assert not page.texts("#conformance table")
    page.click("#conformance summary")
    assert "128 of 130 required modes pass" in page.text("#conformance h3")
    assert page.texts(".claims tbody tr") == [
        "PRO-INT 129 127 1 1 0 0",
        "EXT-DOUBLEROUND 1 1 0 0 0 0",
    ]
    assert page.texts(".shortfalls tbody tr") == [
        "PRO-INT add i32 mismatch 1 add/carry",
        f"PRO-INT clz i32 excluded 1 {MARKUP}",
    ]
    assert "no certificate" in page.text("#conformance")
    page.click(".shortfalls button")
    assert page.is_in_view("#why") and "it loses the carry" in page.text("#why")


def test_a_target_with_no_claims_has_a_statement_only_on_request(page, tmp_path):
    page.open(report_of(tmp_path, [result("one")]))
    assert not page.texts("#conformance")
    call(
        tmp_path,
        "conformance",
        save_results(tmp_path / "r.jsonl", [result("one")]),
        "--report=c.html",
    )
    page.open((tmp_path / "c.html").as_uri())
    assert page.is_in_view("#conformance h3") and "is held to them all" in page.text("#conformance")
