// The view of one result: its cause, message and rerun command and, for a failure, the values and
// code that engine/detail.py collected. selection.js calls `resultView`.

const AGAINST = {
  expect: "judged by the test's stated values",
  oracle: "judged by the oracle",
  code: "judged by its generated code, and not by values",
  self: "only the harness compared with itself",
  unchanged: "the graph came back unchanged",
};

// The wrong values come before all that is long, so that they show without scrolling.
function resultView(result) {
  const detail = result.detailLine === null ? {} : detailLine(result.detailLine);
  const { headline, rest } = splitMessage(result, detail);
  const hasRows = detail.rows?.length > 1; // the first row is the header
  // For a reduction or a dot product, the inputs are those of the wrong element that `behind` names.
  const behind = detail.inputs?.find((input) => input.behind)?.behind;
  const inputs =
    detail.inputs?.length > 0 &&
    part(
      behind ? `Inputs behind element ${behind}` : "Inputs",
      element(
        "div",
        { id: "inputs" },
        detail.inputs.map((input) => tensorView(input)),
      ),
    );
  return [
    element("h3", {}, badge(result.status), ` ${nameOf(result)}`),
    hint(factsOf(result).filter(Boolean).join(" · ")),
    result.why &&
      result.why !== headline &&
      element("p", { id: "why" }, withWholeNumbers(result.why)),
    result.change &&
      element("p", { id: "before" }, element("b", {}, `${result.change}. `), result.before),
    result.reason && element("p", {}, `Listed because: ${result.reason}`),
    isKnownFailure(result) && element("p", {}, `It gave ${result.observed}, as expected.`),
    headline && element("p", { id: "headline" }, withWholeNumbers(headline)),
    hasRows && part(`Wrong elements${countNote(detail)}`, rowsView(detail.rows)),
    behind && inputs,
    rest.length && element("div", { id: "message" }, rest.map(paragraphView)),
    result.rerun && rerunView(result.rerun),
    result.isDetailDropped &&
      hint(
        "To keep this report small, it has no more on this case. Rerun it with --report for the rest.",
      ),
    !behind && inputs,
    detail.expected && part("Expected", tensorView(detail.expected, detail.marked)),
    detail.actual && part("Actual", tensorView(detail.actual, detail.marked)),
    detail.picture &&
      element(
        "div",
        { className: "beside" },
        part("Where it differs", pictureView(detail.picture, detail.wrong)),
        part("Error against the bound", errorView(detail.error)),
      ),
    Object.entries(detail.code ?? {}).map(([stage, line]) =>
      part(`Code: ${stage}`, element("pre", { tabIndex: 0 }, detailLine(line))),
    ),
  ];
}

const factsOf = (result) => [
  result.line ? `${result.file}:${result.line}` : result.file,
  `on ${result.target}` + (result.device && ` (${result.device})`),
  result.spec !== "1.0" && `TOSA ${result.spec}`,
  result.seed && `seed ${result.seed}`,
  result.status !== "pass" && result.stage && `stage ${result.stage}`,
  hasRun(result) && result.stage === "diff" && AGAINST[result.against],
];

const part = (title, ...body) => element("section", {}, element("h4", {}, title), body);

function countNote({ rows, wrong }) {
  return wrong < rows.length ? "" : `: the first ${rows.length - 1} of ${number(wrong)}`;
}

// The message of a mismatch has a table of wrong elements, whose first column is headed `index`.
const isTable = (paragraph) => /^ +index /.test(paragraph);

// Split a message into its first line and its other paragraphs. The message's table is left out if
// the detail has one, which is the same with more rows.
function splitMessage({ message, reason }, detail) {
  const [headline, ...lines] = (message === reason ? "" : message).split("\n");
  const paragraphs = lines
    .join("\n")
    .split("\n\n")
    .map((text) => text.replace(/^\n/, ""));
  const isShown = (text) => text && !(detail.rows?.length > 1 && isTable(text));
  return { headline, rest: paragraphs.filter(isShown) };
}

// A table scrolls sideways, as its columns would not survive wrapping.
const paragraphView = (text) =>
  element("pre", { className: isTable(text) ? "" : "wraps", tabIndex: 0 }, withWholeNumbers(text));

function rerunView(command) {
  const text = element("pre", { id: "rerun", className: "wraps" }, command);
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
  // A square's side in pixels: between 4 and 24, and such that the picture is about 320 by 130.
  const side = Math.max(4, Math.min(24, 320 / across, 130 / down));
  const size = shape.reduce((product, length) => product * length, 1);
  const summary = `${number(wrong)} of ${number(size)} elements differ`;
  const frame = { viewBox: `0 0 ${across} ${down}`, width: across * side, height: down * side };
  const picture = svgElement("svg", { ...frame, role: "img", "aria-label": summary }, [
    svgElement("path", { class: "right", d: paths["."] }),
    svgElement("path", { class: "wrong", d: paths["+"] + paths["#"] }),
  ]);
  const axes = (first, last) => (first === last ? `axis ${first}` : `axes ${first} to ${last}`);
  const layout = axis
    ? `Of [${shape}], ${axes(0, axis - 1)} down and ${axes(axis, shape.length - 1)} across.`
    : `The elements stand in order, ${width} to a row.`;
  const key = steps.every((step) => step === 1)
    ? "The marked squares are wrong."
    : `A square is ${steps.join(" by ")} elements: marked if all are wrong, half if some are.`;
  return [picture, hint(`${summary}. ${layout} ${key}`)];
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
    element("p", {}, withWholeNumbers(`The rule is ${rule}; ${worst}.`)),
    element("table", { className: "bands" }, rows),
  ];
}

function rowsView(rows) {
  const lines = rows.map((row, index) =>
    element(
      "tr",
      {},
      row.map((cell) => element(index ? "td" : "th", {}, cell)),
    ),
  );
  return element(
    "div",
    { id: "wrong", tabIndex: 0 },
    element("table", { className: "values" }, lines),
  );
}

// Some elements of a tensor, from the flat index `start` on. `marked` are the places of wrong ones.
function tensorView({ name, type, size, start, values }, marked = []) {
  const end = start + values.length;
  const range = values.length < size ? `, elements ${number(start)} to ${number(end - 1)}` : "";
  const shown = values.map((value, index) => [
    index ? ", " : "",
    element(marked.includes(index) ? "mark" : "span", { className: "number" }, value),
  ]);
  const title = element("b", {}, `${name} ${type}${range}: `);
  return element("p", { className: "values" }, title, shown, end < size && ", …");
}
