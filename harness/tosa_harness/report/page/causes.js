// The list of causes, on which the report opens. A cause stands for the failures that one fault in a
// backend explains. Each failure has its cause's name in `cause`, and the sentence that stands
// for the whole cause in `whyOfCause`. A cause is known if all its results are `xfail`.

const MOST_CAUSES = 200; // drawn at once; a button draws the rest
const MOST_NAMES = 6; // of ops, types or targets under a cause

function showCauses(filtered, most = MOST_CAUSES) {
  const causes = worstFirst(grouped(filtered, ({ cause }) => (cause ? [cause] : [])));
  const failing = countOf(causes, ({ red }) => red > 0);
  const known = causes.length - failing;
  const parts = [
    failing && `${counted(failing, "cause")} of failure`,
    known && counted(known, "known cause"),
  ];
  byId("causes-heading").textContent = parts.filter(Boolean).join(", and ") || "No failures";
  byId("cause-list").replaceChildren(...causes.slice(0, most).map(causeView));
  Object.assign(byId("more-causes"), {
    hidden: causes.length <= most,
    textContent: `Show ${number(causes.length - most)} more`,
    onclick: () => {
      showCauses(filtered, 5 * most);
      show();
    },
  });
}

function causeView({ key: cause, members, red }) {
  const names = (valuesOf) => {
    const all = distinct(members.flatMap(valuesOf));
    const more = all.length - MOST_NAMES;
    return all.slice(0, MOST_NAMES).join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
  };
  const facts = [names((r) => r.gridRows), names((r) => r.dtypes), `on ${names((r) => r.target)}`];
  const reasons = distinct(members.map((result) => result.reason));
  const regressions = countOf(members, (result) => result.change === overview.regressions);
  const title = [
    badges(members),
    regressions && regressionsBadge(regressions),
    element("b", {}, cause),
  ];
  const button = groupButton(
    () => select({ cause }),
    element("span", { className: "title" }, title),
    element("span", { className: "why" }, withWholeNumbers(members[0].whyOfCause)),
    element("small", {}, facts.filter(Boolean).join(" · ")),
    !red && reasons.length && element("small", {}, `Listed because: ${reasons.join("; ")}`),
  );
  button.dataset.cause = cause;
  return element("li", { className: red ? "failing" : "" }, button);
}

const regressionsBadge = (count) =>
  element("span", { className: "badge red" }, `▲ ${counted(count, "regression")}`);
