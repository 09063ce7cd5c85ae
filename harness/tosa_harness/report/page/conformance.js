// The conformance statement of each target, which report/conformance.py has worked out as tables.
// It covers the whole run, so the filters leave it alone. A cause in it opens that cause's results.

function showConformance() {
  const { statements, disclaimer, isOpen } = overview.conformance;
  // A target has a statement for each version of TOSA that it takes.
  const targets = distinct(statements.map((statement) => statement.target));
  const met = countOf(targets, (name) => statements.every((s) => s.target !== name || s.is_met));
  const title = `Conformance: claims met on ${met} of ${counted(targets.length, "target")}`;
  const causes = new Set(distinct(results.map((result) => result.cause)));
  const views = statements.map((statement) => statementView(statement, causes));
  Object.assign(byId("conformance"), { hidden: !statements.length, open: isOpen }).append(
    element("summary", { className: met === targets.length ? "green" : "amber" }, title),
    element("div", {}, hint(disclaimer), views),
  );
}

function statementView({ is_met: isMet, headline, notes, totals, shortfalls }, causes) {
  const content = (text) => {
    if (!causes.has(text)) return text;
    const onclick = () => {
      byId("conformance").open = false;
      go({ ...NOTHING_OPEN, ...blank(FILTERS), cause: text });
    };
    return element("button", { type: "button", onclick }, text);
  };
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((text) => element(tag, {}, content(text))),
    );
  const tableOf = (className, [header, ...rows]) =>
    header &&
    element(
      "table",
      { className },
      element("thead", {}, row("th", header)),
      element(
        "tbody",
        {},
        rows.map((cells) => row("td", cells)),
      ),
    );
  return element(
    "section",
    {},
    element("h3", { className: isMet ? "green" : "red" }, headline),
    notes.map((note) => hint(note)),
    tableOf("claims", totals),
    tableOf("shortfalls", shortfalls),
  );
}
