// Starts the page, and handles the search box and the keys.
import { showBanner } from "./banner.js";
import { pressInChart } from "./chart_input.js";
import { data } from "./data.js";
import { Display } from "./display.js";
import { part } from "./dom.js";
import { isSearching, matchesSearch } from "./highlight.js";
import { watchTheme } from "./colours.js";
import { go, remember, state, watchState } from "./state.js";
import { countText, signedTimeText, timeText, visible } from "./words.js";

const display = new Display();
const searchBox = /** @type {HTMLInputElement} */ (part("search"));
const helpDialog = /** @type {HTMLDialogElement} */ (part("help"));

function matchingModules() {
  const gone = data.diff?.modules.filter(({ trend }) => trend === "removed") ?? [];
  const all = [...data.modules.toSorted((a, b) => b.total - a.total), ...gone];
  return [...new Set(all.map(({ name }) => name))].filter(matchesSearch);
}

/** @param {boolean} restored */
function render(restored) {
  if (searchBox.value !== state.search) searchBox.value = state.search;
  part("matches").textContent = isSearching() ? countText(matchingModules().length, "module") : "";
  display.update(restored);
}

/** @param {number} step */
function selectMatch(step) {
  const names = matchingModules();
  const next = names.at(
    (Math.max(names.indexOf(state.module), Math.min(-step, 0)) + step) % names.length,
  );
  if (isSearching() && next !== undefined) go({ module: next, span: "" });
}

function clearSomething() {
  if (display.chart) display.chart.current = undefined;
  go(state.module || state.span ? { module: "", span: "" } : { pick: "", search: "" });
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was used
 */
function press(event) {
  const { key } = event;
  const view = /^[1-9]$/.test(key) && display.views[Number(key) - 1];
  if (event.target === searchBox) {
    if (key === "Enter") selectMatch(event.shiftKey ? -1 : 1);
    else if (key === "Escape") searchBox.blur();
    else return false;
  } else if (key === "/") searchBox.select();
  else if (key === "?") helpDialog.showModal();
  else if (key === "Escape") clearSomething();
  else if (view) go(display.choicesFor(view));
  else return !!display.chart && !!display.view().graph && pressInChart(display.chart, event);
  return true;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || helpDialog.open) return;
  if (press(event)) event.preventDefault();
});
searchBox.addEventListener("input", () => {
  remember({ search: searchBox.value });
  render(false);
});
part("show-help").addEventListener("click", () => helpDialog.showModal());
watchTheme(() => {
  display.built.clear();
  render(true);
});
const figure = data.diff ? signedTimeText(data.diff.change) : timeText(data.total.time);
const headline = (data.diff?.comparable ?? data.evidence.complete) ? figure : "Incomplete";
showBanner();
document.title = visible(`${headline} · ${data.processes[0].command} · importtrace`);
watchState(render);
