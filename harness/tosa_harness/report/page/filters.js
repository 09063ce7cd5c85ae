// The filters at the top of the page: their controls, and which results pass them.
// Each control's id is its key in the page's state (address.js).

const ANY_RED = "failing"; // a choice of status that stands for all the red ones

// A search finds a case by `test::case` and by `file::case`, which is how a rerun command names it.
function searchedText(result) {
  const { file, ops, target, status, cause, why, message } = result;
  const parts = [
    nameOf(result),
    `${file}::${result.case}`,
    ops,
    target,
    status,
    cause,
    why,
    message,
  ];
  return (result.searchedText ??= parts.join(" ").toLowerCase());
}

function passesFilters(state) {
  // Quotes count as spaces, as a name that is copied from a command has them round it.
  const words = state.text
    .toLowerCase()
    .split(/[\s'"]+/)
    .filter(Boolean);
  const fields = ["change", "stage", "target", "device"].filter((field) => state[field]);
  return (result) =>
    // A case that only the baseline has is no part of this run, so it shows only when asked for.
    (result.status !== "gone" || state.change) &&
    (state.status === ANY_RED ? isRed(result) : !state.status || result.status === state.status) &&
    fields.every((field) => result[field] === state[field]) &&
    (!state.dtype || result.dtypes.includes(state.dtype)) &&
    words.every((word) => searchedText(result).includes(word));
}

function showFilters(state) {
  for (const name of FILTERS) {
    const control = byId(name);
    // A link from another report may ask for a value that this one lacks. It must still show.
    if (control.options && ![...control.options].some(({ value }) => value === state[name])) {
      control.append(new Option(state[name], state[name]));
      control.parentElement.hidden = false;
    }
    control.value = state[name];
  }
}

function startFilters() {
  const present = (field) =>
    distinct(overview.columns[field].values.flat()).sort(
      new Intl.Collator("en", { numeric: true }).compare,
    );
  const statuses = present("status");
  const choices = {
    status: [
      ANY_RED,
      ...STATUSES.filter((status) => status !== "gone" && statuses.includes(status)),
    ],
    change: overview.changes.map(({ heading }) => heading),
    stage: present("stage"),
    target: present("target"),
    device: present("device"),
    dtype: present("dtypes"),
  };
  for (const [name, values] of Object.entries(choices)) {
    byId(name).append(new Option("any", ""), ...values.map((value) => new Option(value, value)));
    byId(name).onchange = ({ target }) => go({ ...NOTHING_OPEN, [name]: target.value });
  }
  const devicesByTarget = [...byTarget(results).values()].map(devicesOf);
  byId("device").parentElement.hidden = devicesByTarget.every((devices) => devices.length < 2);
  byId("change").parentElement.hidden = !choices.change.length;

  // Back undoes a whole search, not one letter of it: only its first letter adds to the history.
  let isTyping = false;
  byId("text").oninput = ({ target }) => {
    go({ ...NOTHING_OPEN, text: target.value }, { replace: isTyping });
    isTyping = true;
  };
  byId("text").onblur = () => (isTyping = false);
  addEventListener("popstate", () => (isTyping = false));
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => go({ ...NOTHING_OPEN, ...blank(FILTERS) });
}
