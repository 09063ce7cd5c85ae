// The keyboard: every part of the report can be reached without a mouse.
// docs/reference/report.md lists the keys.

// How far each arrow moves, in rows down and columns to the right.
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const firstStop = () => tabStopOf("cause-list") ?? tabStopOf("grid");

// Move to the next cell that has results. Past the grid's left edge lie the causes.
function stepGrid(button, down, right) {
  const cell = button.closest("td");
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  for (let next; (next = byId("grid").rows[(row += down)]?.cells[(column += right)]);) {
    const found = next.querySelector("button");
    if (found) return found.focus();
  }
  if (right < 0) tabStopOf("cause-list")?.focus();
}

function stepCauses(button, down, right) {
  if (right > 0) return tabStopOf("grid")?.focus();
  const item = button.closest("li");
  if (down) (down > 0 ? item.nextSibling : item.previousSibling)?.firstChild.focus();
}

// The function that a key press calls, or a falsy value if the key is left to the browser.
function actionFor({ key, target }) {
  if (key === "Escape") return closeSelection;
  if (target.matches("input, select"))
    return key === "Enter" && target.id === "text" && closeSelection;
  const arrow = ARROWS[key];
  if (arrow && target.matches("#grid button")) return () => stepGrid(target, ...arrow);
  if (arrow && target.matches("#cause-list button")) return () => stepCauses(target, ...arrow);
  if (arrow?.[0] && target.closest("#list")) return () => stepList(arrow[0]);
  if (arrow && target === document.body && byId("selection").hidden)
    return () => firstStop()?.focus();
  return { "/": () => byId("text").focus(), n: () => stepList(1), p: () => stepList(-1) }[key];
}

function startKeys() {
  addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
