// The report's main script: the filters, the grid of op by target, and the list of one cell's results.
// All that is shown follows from the address after its `#`, so Back works and a link can be shared.

const STATUSES = [...overview.red, ...overview.green, "left out"];
const FILTERS = ["text", "status", "target", "dtype"];
const PAGE = 200; // how many more entries the list gets as it is scrolled

const results = Array.from({ length: overview.count }, (_, index) => ({ index }));
for (const [name, { values, picks }] of Object.entries(overview.columns)) {
  picks.forEach((pick, index) => (results[index][name] = values[pick]));
}
for (const result of results) {
  if (result.left_out) result.status = "left out";
  result.gridRows = result.culprit ? [result.culprit] : result.ops.length ? result.ops : ["(unread)"];
  result.rank = STATUSES.indexOf(result.status);
}
const ranked = results.toSorted((a, b) => a.rank - b.rank);
const targets = overview.columns.target.values;
const devices = new Map(results.filter((r) => r.device).map((r) => [r.target, r.device]));

// From the address: the filters, the open cell's `op` and target (`on`), and the open `result`.
let state = {};
let filtered = []; // the results that pass the filters, the worst first
let listed = []; // those of them in the open cell
let position = 0; // the open result's place in `listed`

function go(changes, method = "pushState") {
  const entries = Object.entries({ ...state, ...changes }).filter(([, value]) => value !== "");
  history[method](null, "", `#${new URLSearchParams(entries)}`);
  show();
}

function show() {
  const before = state;
  const asked = new URLSearchParams(location.hash.slice(1));
  const keys = [...FILTERS, "op", "on", "result"];
  state = Object.fromEntries(keys.map((key) => [key, asked.get(key) ?? ""]));
  const changed = (names) => names.some((name) => state[name] !== before[name]);
  if (changed(FILTERS)) {
    for (const name of FILTERS) byId(name).value = state[name];
    filtered = ranked.filter(filter());
    showGrid();
  }
  if (changed([...FILTERS, "op", "on"])) showList();
  showResult();
}

function filter() {
  const words = state.text.toLowerCase().split(/\s+/).filter(Boolean);
  const text = (r) =>
    (r.text ??= [r.ops, r.test, r.case, r.target, r.status, r.message].join(" ").toLowerCase());
  return (r) =>
    (!state.status || r.status === state.status || (state.status === "failing" && isRed(r.status))) &&
    (!state.target || r.target === state.target) &&
    (!state.dtype || r.dtypes.includes(state.dtype)) &&
    words.every((word) => text(r).includes(word));
}

function showGrid() {
  const rows = new Map();
  for (const result of filtered) {
    for (const op of ["", ...result.gridRows]) {
      if (!rows.has(op)) rows.set(op, { op, fails: isRed(result.status), cells: new Map() });
      const { cells } = rows.get(op);
      if (!cells.has(result.target)) cells.set(result.target, new Map());
      const counts = cells.get(result.target);
      counts.set(result.status, (counts.get(result.status) ?? 0) + 1);
    }
  }
  const columns = targets.filter((target) => !state.target || target === state.target);
  const heads = columns.map((target) => {
    const device = devices.get(target) ?? "";
    return element("th", { scope: "col", title: device }, target, element("small", {}, device));
  });
  const ordered = [...rows.values()].sort((a, b) => b.fails - a.fails || (a.op < b.op ? -1 : 1));
  const lines = ordered.map(({ op, cells }) =>
    element(
      "tr",
      { className: op ? "" : "totals" },
      element("th", { scope: "row" }, op || "all ops"),
      columns.map((target) => cellView(op, target, cells.get(target))),
    ),
  );
  byId("grid").replaceChildren(
    element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "op"), heads)),
    element("tbody", {}, lines),
  );
}

function cellView(op, on, counts) {
  if (!counts) return element("td", { className: "nothing" }, "none");
  const badges = [...counts].map(([status, count]) => badge(status, count));
  const onclick = () => {
    go({ op, on, result: "" });
    byId("list").querySelector("button").focus();
  };
  const button = element("button", { type: "button", tabIndex: -1, onclick }, badges);
  button.ariaLabel = `${op || "all ops"} on ${on}: ${badges.map((b) => b.textContent).join(", ")}`;
  Object.assign(button.dataset, { op, on });
  return element("td", { className: [...counts.keys()].some(isRed) ? "failing" : "" }, button);
}

function showList() {
  const { op, on } = state;
  listed = filtered.filter((r) => (!on || r.target === on) && (!op || r.gridRows.includes(op)));
  const failing = listed.filter((result) => isRed(result.status)).length;
  const subject = on ? `${op || "All ops"} on ${on}` : "All targets";
  byId("heading").textContent = listed.length
    ? `${subject}: ${number(failing)} of ${number(listed.length)} failing`
    : "No result matches the filters.";
  byId("list").replaceChildren();
  const cells = [...byId("grid").querySelectorAll("button")];
  markCurrent(cells, cells.find(({ dataset }) => dataset.op === op && dataset.on === on));
}

// Each group of buttons is one stop for Tab, and the arrows move within it.
function markCurrent(buttons, current) {
  for (const button of buttons) {
    button.ariaCurrent = button === current;
    button.tabIndex = button === (current ?? buttons[0]) ? 0 : -1;
  }
}

function extendList(count) {
  const list = byId("list");
  const items = listed.slice(list.childElementCount, count).map((result) => {
    const onclick = () => go({ result: result.index });
    const name = ` ${nameOf(result)}${state.on ? "" : ` on ${result.target}`}`;
    const properties = { type: "button", tabIndex: -1, onclick };
    return element("li", {}, element("button", properties, badge(result.status), name));
  });
  for (const item of items) list.append(item);
}

function showResult() {
  position = Math.max(0, listed.findIndex((result) => `${result.index}` === state.result));
  extendList(position + PAGE);
  const buttons = [...byId("list").querySelectorAll("button")];
  markCurrent(buttons, buttons[position]);
  if (state.result) buttons[position]?.scrollIntoView({ block: "nearest" });
  const view = element("article", { id: "result" }, listed.length && resultView(listed[position]));
  byId("result").replaceWith(view);
}

function stepList(step) {
  const next = listed[position + step];
  if (next) go({ result: next.index }, "replaceState");
  byId("list").querySelector('[tabindex="0"]')?.focus();
}

function stepGrid(button, down, right) {
  const cell = button.parentElement;
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  for (let next; (next = byId("grid").rows[(row += down)]?.cells[(column += right)]); ) {
    const found = next.querySelector("button");
    if (found) return found.focus();
  }
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const focusGrid = () => byId("grid").querySelector('[tabindex="0"]')?.focus();

function actionFor({ key, target }) {
  if (key === "Escape") return focusGrid;
  if (target.matches("input, select")) return key === "Enter" && target.id === "text" && focusGrid;
  const arrow = ARROWS[key];
  if (arrow && target.closest("#grid")) return () => stepGrid(target, ...arrow);
  if (arrow?.[0] && target.closest("#list")) return () => stepList(arrow[0]);
  if (arrow && target === document.body) return focusGrid;
  return { "/": () => byId("text").focus(), n: () => stepList(1), p: () => stepList(-1) }[key];
}

function start() {
  const failing = results.filter((result) => isRed(result.status)).length;
  const isGreen = !failing && !overview.notes.length && results.length > 0;
  const verdict = `${isGreen ? "✓" : "✗"} ${number(failing)} of ${number(results.length)} results fail`;
  Object.assign(byId("verdict"), { textContent: verdict, className: isGreen ? "green" : "red" });
  document.title = `${verdict} · tosa-harness`;
  byId("notes").append(...overview.notes.map((note) => element("li", {}, `✗ ${note}`)));

  const present = new Set(ranked.map((result) => result.status));
  const dtypes = [...new Set(overview.columns.dtypes.values.flat())];
  dtypes.sort(new Intl.Collator("en", { numeric: true }).compare);
  const choices = { status: ["failing", ...present], target: targets, dtype: dtypes };
  for (const [name, values] of Object.entries(choices)) {
    byId(name).append(new Option("any", ""), ...values.map((value) => new Option(value, value)));
  }
  const unselected = { op: "", on: "", result: "" };
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("filters").oninput = ({ target }) =>
    go({ ...unselected, [target.id]: target.value }, "replaceState");
  byId("clear").onclick = () =>
    go({ ...unselected, ...Object.fromEntries(FILTERS.map((name) => [name, ""])) });
  byId("list").onscroll = ({ target: list }) => {
    const nearEnd = list.scrollTop + 3 * list.clientHeight > list.scrollHeight;
    if (nearEnd) extendList(list.childElementCount + PAGE);
  };
  addEventListener("popstate", show);
  addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  show();
}

start();
