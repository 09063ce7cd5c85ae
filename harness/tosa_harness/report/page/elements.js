// The first of the report's three scripts, which html.py joins into one: helpers for the other two.
// Everything on the page is built from text nodes, so no result is ever parsed as markup.

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

// As `element`, for SVG.
function drawing(tag, attributes, children = []) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// All results but their details, by column, as `_packed` in html.py writes them.
const overview = JSON.parse(byId("overview-data").textContent);
const isRed = (status) => overview.red.includes(status);
const nameOf = (result) =>
  result.test === result.case ? result.case : `${result.test}: ${result.case}`;
const MARKS = { pass: "✓", tolerated: "≈", xfail: "○", excluded: "–", "left out": "–" };

// A status always shows as a mark and a word, so that colour is never needed.
function badge(status, count) {
  const className = isRed(status) ? "red" : status === "pass" ? "green" : "amber";
  const words = [MARKS[status] ?? "✗", count && number(count), status];
  return element("span", { className }, words.filter(Boolean).join(" "));
}
