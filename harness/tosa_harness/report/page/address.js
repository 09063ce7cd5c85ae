// The page's state, which lives in the address after its `#`, so that Back works and a link can be
// passed on. The address names things and never numbers them: a link into today's report opens the
// same case in tomorrow's.

const FILTERS = ["text", "status", "change", "stage", "target", "device", "dtype"];
// What is open: a cause, or the grid's cell of `op` and the target `on`. ALL stands for a total.
const SELECTION = ["cause", "op", "on"];
const ALL = "*";
// The open result is named by its `case` and the target that it is a result `of`. Where several
// results have both in common, the address also holds those of these fields that tell them apart.
const TIE_BREAKERS = { at: "file", with: "device", seed: "seed" };
const OPEN_RESULT = ["case", "of", ...Object.keys(TIE_BREAKERS)];

const blank = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));
const NOTHING_OPEN = blank([...SELECTION, ...OPEN_RESULT]);

function stateInAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const keys = [...FILTERS, ...SELECTION, ...OPEN_RESULT];
  return Object.fromEntries(keys.map((key) => [key, asked.get(key) ?? ""]));
}

// Change some keys of the state, and redraw. With `replace`, Back skips the state that is left.
function go(changes, { replace = false } = {}) {
  const entries = Object.entries({ ...stateInAddress(), ...changes }).filter(([, value]) => value);
  history[replace ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(entries)}`);
  show();
}

const resultsNamed = (name, target) =>
  results.filter((result) => result.target === target && nameOf(result) === name);

// The keys of the state that open a result.
function linkTo(result) {
  const namesakes = resultsNamed(nameOf(result), result.target);
  const link = { case: nameOf(result), of: result.target };
  for (const [key, field] of Object.entries(TIE_BREAKERS)) {
    link[key] = namesakes.some((other) => other[field] !== result[field]) ? `${result[field]}` : "";
  }
  return link;
}

// The result that a state names, if this report has it. A tie-breaker that fits no result is passed
// over, as a device's name changes with its driver's version.
function linkedResult(state) {
  let candidates = resultsNamed(state.case, state.of);
  for (const [key, field] of Object.entries(TIE_BREAKERS)) {
    const fitting = candidates.filter((result) => `${result[field]}` === state[key]);
    if (fitting.length) candidates = fitting;
  }
  return candidates[0];
}
