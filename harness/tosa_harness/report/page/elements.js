// Helpers that build the page's elements. html.py joins the scripts of this folder into one, so each
// sees the names of the others; report.js is the place to start reading.
// Everything on the page is built from text nodes, so no result is ever parsed as markup.

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)].filter(Boolean);

// Children may be nested in arrays. Falsy ones are dropped, so `condition && child` can be passed.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

function svgElement(tag, attributes, children = []) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const hint = (...children) => element("p", { className: "hint" }, children);

// A button of a group, such as the grid's cells. `markCurrent` makes one of them the Tab stop.
const groupButton = (onclick, ...children) =>
  element("button", { type: "button", tabIndex: -1, onclick }, children);

// Each group of buttons is one stop for Tab, and the arrow keys move within it. This marks the
// button for which `isCurrent` holds, makes it the stop, and returns it.
function markCurrent(group, isCurrent) {
  const buttons = [...group.querySelectorAll("button")];
  const current = buttons.find(isCurrent);
  for (const button of buttons) {
    button.ariaCurrent = button === current;
    button.tabIndex = button === (current ?? buttons[0]) ? 0 : -1;
  }
  return current;
}

const tabStopOf = (id) => byId(id).querySelector('[tabindex="0"]');

// Browsers break lines after a hyphen, which would split -1.5e-07. This keeps each number whole,
// with its sign, exponent or hexadecimal digits. The lengths are capped, so that a long run of
// digits can still wrap.
const NUMBER = /((?<![\w.])-?(?:\d[\w.]{0,40}(?:[-+]\d{1,4})?|inf\b))/;
const withWholeNumbers = (text) =>
  text
    .split(NUMBER)
    .map((piece, index) => (index % 2 ? element("span", { className: "number" }, piece) : piece));

// Map each key that `keysOf` gives for an item to the items that have it, in their order.
function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}
