// The report's main script, which runs last: it fills in the header, and redraws the page whenever
// the state in the address (address.js) changes.
// The page has three panels: the causes, the grid, and the results of the open cause or cell.

// The worst status first and, within a status, the smallest cases, which are the easiest to debug.
// The case that the terminal gives as its cause's smallest leads, so that both show the same one.
const ranked = results.toSorted(
  (a, b) =>
    STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) ||
    b.isSmallestOfCause - a.isSmallestOfCause ||
    a.size - b.size,
);
let filtered = []; // those of `ranked` that pass the filters
let drawnState = {};

function show() {
  const state = stateInAddress();
  const hasChanged = (keys) => keys.some((key) => state[key] !== drawnState[key]);
  if (hasChanged(FILTERS)) {
    showFilters(state);
    filtered = ranked.filter(passesFilters(state));
    byId("no-match").hidden = filtered.length > 0;
    showCauses(filtered);
    showGrid(filtered);
  }
  // Where only two panels fit, report.css keeps the one that `open` names beside the results.
  const isCell = Boolean(state.op || state.on);
  byId("panels").dataset.open = isCell ? "grid" : state.cause || state.case ? "causes" : "";
  byId("selection").hidden = !byId("panels").dataset.open;
  const cause = markCurrent(byId("cause-list"), ({ dataset }) => dataset.cause === state.cause);
  const cell = markCurrent(
    byId("grid"),
    ({ dataset }) => dataset.op === state.op && dataset.on === state.on,
  );
  if (hasChanged([...FILTERS, ...SELECTION])) {
    (cause ?? cell)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    showList(state);
  }
  showResult(state);
  drawnState = state;
}

function showHeader() {
  const { mark, text } = overview.verdict;
  const className = { "✓": "green", "✗": "red" }[mark] ?? "amber";
  Object.assign(byId("verdict"), { textContent: `${mark} ${text}`, className });
  document.title = `${mark} ${text} · tosa-harness`;
  byId("origin").textContent = overview.origin;
  byId("notes").append(...overview.notes.map((note) => element("li", {}, `✗ ${note}`)));

  const buttons = overview.changes.map(({ heading, count }) => {
    const onclick = () => {
      // Failures show as their causes. Fixes and other passes have none, so their list is opened.
      const first = ranked.find((result) => result.change === heading);
      const opened = first.cause ? {} : { op: ALL, on: ALL, ...linkTo(first) };
      go({ ...NOTHING_OPEN, ...blank(FILTERS), change: heading, ...opened });
    };
    const className = heading === overview.regressions ? "red" : "";
    return element(
      "button",
      { type: "button", className, onclick },
      `${heading}: ${number(count)}`,
    );
  });
  byId("changes").hidden = !overview.baseline;
  const lead = buttons.length
    ? `Since ${overview.baseline}:`
    : `Nothing has changed since ${overview.baseline}.`;
  byId("changes").append(hint(lead), ...buttons);
}

showHeader();
showConformance();
startFilters();
startSelection();
startKeys();
addEventListener("popstate", show);
show();
