// The run's results, unpacked from the JSON that page_data.py writes, and how their statuses show.
// A result is what happened to one test case on one target, which is a backend with its settings.
// A red status fails the run. An `xfail` is a known failure: the target's lists expect it.

const overview = JSON.parse(byId("overview-data").textContent);
const STATUSES = overview.statuses; // the worst first
const MARKS = { pass: "✓", tolerated: "≈", xfail: "○", excluded: "–", "left out": "–", gone: "–" };

const results = Array.from({ length: overview.count }, (_, index) => ({ index }));
for (const [name, { values, picks }] of Object.entries(overview.columns)) {
  // An address cannot hold a lone surrogate, which a file name that is not UTF-8 leaves in a name.
  const cells = values.map((value) => value?.toWellFormed?.() ?? value);
  for (const result of results) result[name] = cells[picks.length ? picks[result.index] : 0];
}

const isRed = (result) => overview.red.includes(result.status);
const isKnownFailure = (result) => result.status === "xfail";
const hasRun = (result) => !["excluded", "left out", "gone"].includes(result.status);
const countOf = (some, test) => some.reduce((count, result) => count + test(result), 0);

// The case's name as the command line takes it.
const nameOf = (result) =>
  result.test === result.case ? result.case : `${result.test}::${result.case}`;

// A sort order for groups of results: the most red results first, and then the most known failures.
function worstFirst(groups) {
  const entries = [...groups].map(([key, members]) => ({
    key,
    members,
    red: countOf(members, isRed),
    known: countOf(members, isKnownFailure),
  }));
  return entries.sort((a, b) => b.red - a.red || b.known - a.known || (a.key < b.key ? -1 : 1));
}

// A status always shows as a mark and a word, so that colour is never needed.
function badge(status, count) {
  const className = overview.red.includes(status) ? "red" : status === "pass" ? "green" : "amber";
  const words = [MARKS[status] ?? "✗", count && number(count), status];
  return element("span", { className: `badge ${className}` }, words.filter(Boolean).join(" "));
}

// One badge for each status among some results, with its count.
function badges(some) {
  const byStatus = grouped(some, (result) => [result.status]);
  return STATUSES.filter((status) => byStatus.has(status)).map((status) =>
    badge(status, byStatus.get(status).length),
  );
}

// The values and code that a failure has beyond its message. They are stored one result to a line,
// so that opening a result parses only its own.
let detailLines;
const detailLine = (line) =>
  JSON.parse((detailLines ??= byId("details-data").textContent.split("\n"))[line]);
