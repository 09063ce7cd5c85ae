// The grid of op by target. Its first row and column hold totals. The other rows and columns are
// ordered by their failures, so that what is wrong is at the top left however many there are.
// page_data.py decides in which rows a result counts, and lists them in its `gridRows`.

const devicesOf = (some) => distinct(some.map((result) => result.device));
const byTarget = (some) => grouped(some, (result) => [result.target]);

function showGrid(filtered) {
  const columns = worstFirst(byTarget(filtered));
  const hasTotals = columns.length > 1;
  const rows = [
    { key: ALL, members: filtered },
    ...worstFirst(grouped(filtered, (r) => r.gridRows)),
  ];
  const lines = rows.map(({ key: op, members }) => {
    const cells = byTarget(members);
    return element(
      "tr",
      { className: op === ALL ? "totals" : "" },
      element("th", { scope: "row" }, op === ALL ? "all ops" : op),
      hasTotals && totalView(op, members),
      columns.map(({ key: target }) => cellView(op, target, cells.get(target))),
    );
  });
  const heads = ["op", hasTotals && "failing"].filter(Boolean).map((text) => columnHead(text));
  byId("grid").replaceChildren(
    element("thead", {}, element("tr", {}, heads, columns.map(targetHead))),
    element("tbody", {}, filtered.length && lines),
  );
}

const columnHead = (...children) => element("th", { scope: "col" }, children);

// One device's name is cut short. Several are given whole, as they may differ only at their ends.
function targetHead({ key: target, members }) {
  const devices = devicesOf(members);
  const names = devices.map((device) => element("small", { title: device }, device));
  const isUnchecked = overview.unchecked.includes(target);
  return columnHead(
    target,
    devices.length > 1 && element("span", { className: "hint" }, ` ${devices.length} devices`),
    element("div", { className: devices.length > 1 ? "devices" : "" }, names),
    isUnchecked && element("small", { className: "red" }, "nothing checked"),
  );
}

// An op's results on all targets, as the number that fail.
function totalView(op, members) {
  const red = countOf(members, isRed);
  const text = `${number(red)} of ${number(members.length)}`;
  return cellView(op, ALL, members, [
    element("span", { className: `badge ${red ? "red" : "hint"}` }, text),
  ]);
}

function cellView(op, on, members, content = members && badges(members)) {
  if (!members) return element("td", { className: "nothing" }, "none");
  const button = groupButton(() => select({ op, on }), content);
  button.ariaLabel = `${cellName(op, on)}: ${content.map((part) => part.textContent).join(", ")}`;
  Object.assign(button.dataset, { op, on });
  return element("td", { className: members.some(isRed) ? "failing" : "" }, button);
}

const cellName = (op, on) => `${op === ALL ? "All ops" : op} on ${on === ALL ? "all targets" : on}`;
