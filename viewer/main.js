// Starts the page, and handles the keys.
import { pressInChart } from "./chart_input.js";
import { data, report } from "./data.js";
import { diffHeadline } from "./diff.js";
import { Display } from "./display.js";
import { part } from "./dom.js";
import { watchTheme } from "./colours.js";
import { pressInRows } from "./rows.js";
import { followSearch, listenToSearch, pressInSearch, searchBox } from "./search.js";
import { go, hasSelection, watchState } from "./state.js";
import { timeText, visible } from "./words.js";

const display = new Display();
const helpDialog = /** @type {HTMLDialogElement} */ (part("help"));

/** @param {boolean} restored */
function render(restored) {
  followSearch();
  display.update(restored);
}

function clearSomething() {
  if (display.chart) display.chart.current = undefined;
  go(hasSelection() ? { module: "" } : { pick: "", search: "" });
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was used
 */
function press(event) {
  const { key, target } = event;
  const view = /^[1-9]$/.test(key) && display.views[Number(key) - 1];
  if (target === searchBox) return pressInSearch(event);
  if (key === "/") searchBox.select();
  else if (key === "?") helpDialog.showModal();
  else if (key === "Escape") clearSomething();
  else if (view) go({ view: view.name });
  else if (!display.view().graph) return pressInRows(event);
  else return !!display.chart && pressInChart(display.chart, event);
  return true;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || helpDialog.open) return;
  if (press(event)) event.preventDefault();
});
addEventListener("pointerover", ({ target }) => {
  const clipped = target instanceof Element && target.closest(".clip");
  if (clipped instanceof HTMLElement && clipped.scrollWidth > clipped.clientWidth)
    clipped.title ||= clipped.textContent;
});
listenToSearch(() => render(false));
part("show-help").addEventListener("click", () => helpDialog.showModal());
watchTheme(() => {
  display.built.clear();
  render(true);
});
const total = report.evidence.complete ? timeText(report.total_us) : "Incomplete";
const headline = data.diff ? diffHeadline(data.diff) : total;
document.title = visible(`${headline} · ${report.processes[0].command} · importtrace`);
watchState(render);
