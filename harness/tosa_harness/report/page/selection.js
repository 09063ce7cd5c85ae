// The panel for an open cause or cell: the list of its results, and under it the open one.

const LIST_STEP = 200; // how many more entries the list gets as it is scrolled

let listed = []; // the results of the open cause or cell that pass the filters
let position = -1; // the open result's place in `listed`; -1 if it is not there

const isSelected =
  ({ cause, op, on }) =>
  (result) =>
    (!cause || result.cause === cause) &&
    (!op || op === ALL || result.gridRows.includes(op)) &&
    (!on || on === ALL || result.target === on);

// Open a cause or a cell on its first result. That result is named in the address from the start,
// as another may be first in the next report.
function select(selection) {
  go({ ...NOTHING_OPEN, ...selection, ...linkTo(filtered.find(isSelected(selection))) });
  tabStopOf("list").focus();
}

function showList(state) {
  const isOpen = SELECTION.some((key) => state[key]);
  listed = isOpen ? filtered.filter(isSelected(state)) : [];
  const subject = state.cause ? `Cause ${state.cause}` : cellName(state.op || ALL, state.on || ALL);
  const count = state.cause
    ? counted(listed.length, "result")
    : `${number(countOf(listed, isRed))} of ${number(listed.length)} failing`;
  byId("heading").textContent = isOpen ? `${subject}: ${count}` : "";
  byId("list").replaceChildren();
}

function extendList(count) {
  const list = byId("list");
  for (const result of listed.slice(list.childElementCount, count)) {
    const target = element("small", {}, ` on ${result.target}`);
    const button = groupButton(
      () => go(linkTo(result)),
      badge(result.status),
      ` ${nameOf(result)}`,
      target,
    );
    list.append(element("li", {}, button));
  }
}

// A linked result shows even if it has left the link's cause or cell, as one that was mended has.
function showResult(state) {
  const result = state.case ? linkedResult(state) : listed[0];
  position = listed.indexOf(result);
  extendList(position + 1 + LIST_STEP);
  markCurrent(byId("list"), (_, index) => index === position)?.scrollIntoView({ block: "nearest" });
  const missing = state.case && `This report has no result for ${state.case} on ${state.of}.`;
  const view = result ? resultView(result) : element("p", {}, missing);
  byId("result").replaceWith(element("article", { id: "result" }, view));
}

function stepList(step) {
  const next = listed[position + step];
  if (next) go(linkTo(next), { replace: true });
  tabStopOf("list")?.focus();
}

// Close the panel, and put the focus back on the cause or cell that was open.
function closeSelection() {
  const { cause, op, on } = stateInAddress();
  const opener = (cause || op || on) && tabStopOf(cause ? "cause-list" : "grid");
  if (!byId("selection").hidden) go(NOTHING_OPEN);
  (opener || firstStop())?.focus();
}

function startSelection() {
  byId("close").onclick = closeSelection;
  byId("list").onscroll = ({ target: list }) => {
    const isNearEnd = list.scrollTop + 3 * list.clientHeight > list.scrollHeight;
    if (isNearEnd) extendList(list.childElementCount + LIST_STEP);
  };
}
