// The panel that shows one result: its message and rerun command and, for a failure, the values and
// code that engine/detail.py collected. report.js calls `resultView`.

const AGAINST = {
  expect: "judged by the test's stated values",
  oracle: "judged by the oracle",
  code: "judged by its code alone",
  self: "judged only against the harness itself",
};
let details; // parsed when the first result is opened, as it may be large

function resultView(result) {
  details ??= JSON.parse(byId("details-data").textContent);
  const detail = details.of[result.index] ?? {};
  const ran = result.status !== "excluded" && result.status !== "left out";
  const facts = [
    result.line ? `${result.file}:${result.line}` : result.file,
    `on ${result.target}` + (result.device && ` (${result.device})`),
    ran && result.status !== "pass" && `stage ${result.stage}`,
    ran && result.stage === "diff" && AGAINST[result.against],
  ];
  const tabulated = detail.rows?.length > 1;
  return [
    element("h3", {}, badge(result.status), ` ${nameOf(result)}`),
    element("p", { className: "hint" }, facts.filter(Boolean).join(" · ")),
    result.reason && element("p", {}, `Listed because: ${result.reason}`),
    result.status === "xfail" && element("p", {}, `It gave ${result.observed}, as expected.`),
    result.message !== result.reason && messageView(result.message, tabulated),
    result.rerun && rerunView(result.rerun),
    detail.picture &&
      element(
        "div",
        { className: "beside" },
        part("Where it differs", pictureView(detail.picture, detail.wrong)),
        part("Error against the bound", errorView(detail.error)),
      ),
    tabulated && part(`Wrong elements${countNote(detail)}`, rowsView(detail.rows)),
    detail.inputs?.length > 0 && part("Inputs", detail.inputs.map((input) => tensorView(input))),
    detail.expected && part("Expected", tensorView(detail.expected, detail.marked)),
    detail.actual && part("Actual", tensorView(detail.actual, detail.marked)),
    Object.entries(detail.code ?? {}).map(([stage, text]) =>
      part(`Code: ${stage}`, element("pre", { tabIndex: 0 }, details.texts[text])),
    ),
  ];
}

const part = (title, ...body) => element("section", {}, element("h4", {}, title), body);

function countNote({ rows, wrong }) {
  return wrong < rows.length ? "" : `: the first ${rows.length - 1} of ${number(wrong)}`;
}

function messageView(message, tabulated) {
  // The message's own table is a shorter copy of the one below.
  const paragraphs = message.split("\n\n").filter((text) => !(tabulated && /^ +index /.test(text)));
  return message && element("pre", { id: "message", tabIndex: 0 }, paragraphs.join("\n\n"));
}

function rerunView(command) {
  const text = element("pre", { id: "rerun" }, command);
  const button = element("button", { type: "button" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(text);
    await navigator.clipboard?.writeText(command);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  return part("Rerun", element("div", { className: "rerun" }, text, button));
}

// Draws where a tensor is wrong. Each character of `cells` stands for a block of elements: "." if
// all are right, "+" if some are wrong, "#" if all are, and a space past the tensor's end.
function pictureView({ shape, axis, width, steps, cells }, wrong) {
  const paths = { ".": "", "+": "", "#": "", " ": "" };
  cells.forEach((row, y) =>
    [...row].forEach((cell, x) => {
      paths["."] += cell === " " ? "" : `M${x} ${y}h.9v.9h-.9z`;
      if (cell === "+") paths[cell] += `M${x} ${y}h.9l-.9 .9z`;
      if (cell === "#") paths[cell] += `M${x} ${y}h.9v.9h-.9z`;
    }),
  );
  const [across, down] = [cells[0].length, cells.length];
  const side = Math.max(4, Math.min(24, 320 / across, 130 / down));
  const size = shape.reduce((product, length) => product * length, 1);
  const summary = `${number(wrong)} of ${number(size)} elements differ`;
  const frame = { viewBox: `0 0 ${across} ${down}`, width: across * side, height: down * side };
  const picture = drawing("svg", { ...frame, role: "img", "aria-label": summary }, [
    drawing("path", { class: "right", d: paths["."] }),
    drawing("path", { class: "wrong", d: paths["+"] + paths["#"] }),
  ]);
  const axes = (first, last) => (first === last ? `axis ${first}` : `axes ${first} to ${last}`);
  const layout = axis
    ? `Of [${shape}], ${axes(0, axis - 1)} down and ${axes(axis, shape.length - 1)} across.`
    : `The elements stand in order, ${width} to a row.`;
  const key = steps.every((step) => step === 1)
    ? "The marked squares are wrong."
    : `A square is ${steps.join(" by ")} elements: marked if all are wrong, half if some are.`;
  return [picture, element("p", { className: "hint" }, `${summary}. ${layout} ${key}`)];
}

// A histogram of the elements by the size of their error.
function errorView({ rule, worst, bands }) {
  const most = Math.max(...bands.map(([, count]) => count));
  const rows = bands.map(([name, count, allowed]) => {
    const bar = element("div", { style: `width: ${count && Math.max(2, (100 * count) / most)}%` });
    return element(
      "tr",
      { className: !count ? "hint" : allowed ? "green" : "red" },
      element("td", {}, `${allowed ? "✓" : "✗"} ${name}`),
      element("td", {}, number(count)),
      element("td", { className: "bar" }, bar),
    );
  });
  return [
    element("p", {}, `The rule is ${rule}; ${worst}.`),
    element("table", { className: "bands" }, rows),
  ];
}

function rowsView(rows) {
  const lines = rows.map((row, index) =>
    element("tr", {}, row.map((cell) => element(index ? "td" : "th", {}, cell))),
  );
  return element("div", { className: "scrolls" }, element("table", { className: "values" }, lines));
}

function tensorView({ name, type, size, start, values }, marked = []) {
  const end = start + values.length;
  const range = values.length < size ? `, elements ${number(start)} to ${number(end - 1)}` : "";
  const shown = values.map((value, index) => [
    index ? ", " : "",
    marked.includes(index) ? element("mark", {}, value) : value,
  ]);
  const title = element("b", {}, `${name} ${type}${range}: `);
  return element("p", { className: "values" }, title, shown, end < size && ", …");
}
