// The search box, and the list of its matches: modules, then findings.
/** @import {Content} from "./dom.js" */
/** @import {Choices} from "./state.js" */
import { swatch } from "./colours.js";
import { allModules, data } from "./data.js";
import { el, fill, part } from "./dom.js";
import { findingChoices, matchingFindings } from "./findings.js";
import { isSearching, marked, matchRank, matchesSearch } from "./highlight.js";
import { gesture, go, state } from "./state.js";
import { countText, timeText } from "./words.js";

/** Of each kind. Enter steps through them all. */
const MOST_LISTED = 30;

/** @typedef {{choices: () => Choices, cells: () => Content[], listed: boolean}} Match */

export const searchBox = /** @type {HTMLInputElement} */ (part("search"));
const list = part("results");
/** @type {Match[]} */
let matches = [];
let searched = "";
let tally = "";
let cursor = 0;
let cursorWasTaken = false;

/** @returns {Match[]} the exact name first, then the nearest ones, each kind by its total */
function moduleMatches() {
  const gone = data.diff?.removed ?? [];
  const all = new Map([
    ...allModules.map(({ name, total_us: total, paint }) => entry(name, total, paint)),
    ...gone.map(({ name }) => entry(name, 0, "trend-removed")),
  ]);
  return [...all.values()]
    .filter(({ name }) => matchesSearch(name))
    .map((module) => ({ ...module, rank: matchRank(module.name) }))
    .sort((a, b) => a.rank - b.rank || b.total - a.total)
    .map(({ name, total, paint }, index) => ({
      choices: () => ({ module: name }),
      cells: () => [
        el("span", swatch(paint), el("span.name", marked(name))),
        el("span.faint.number", total ? timeText(total) : paint === "trend-removed" && "removed"),
      ],
      listed: index < MOST_LISTED,
    }));
}

/**
 * @param {string} name
 * @param {number} total
 * @param {string} paint
 */
function entry(name, total, paint) {
  return /** @type {const} */ ([name, { name, total, paint }]);
}

/** @returns {Match[]} */
function findingMatches() {
  return matchingFindings().map((finding, index) => ({
    choices: () => findingChoices(finding),
    cells: () => [
      el("span.name", marked(`${finding.kind} ${finding.module}`)),
      el("span.faint", `${finding.severity} finding`),
    ],
    listed: index < MOST_LISTED,
  }));
}

/** @param {boolean} open */
function showList(open) {
  list.hidden = !open || !isSearching();
  searchBox.ariaExpanded = String(!list.hidden);
  searchBox.removeAttribute("aria-activedescendant");
  if (list.hidden) return;
  const options = matches.flatMap(({ cells, listed }, index) => {
    if (!listed && index !== cursor) return [];
    const option = Object.assign(el("li", ...cells()), { id: `match-${index}`, role: "option" });
    option.ariaSelected = String(index === cursor);
    option.addEventListener("click", () => take(index));
    return option;
  });
  const more = matches.length - options.length;
  fill(
    list,
    el("li.faint.tally", tally || "No module or finding matches."),
    options,
    more > 0 && el("li.faint", `and ${countText(more)} more`),
  );
  if (matches.length) searchBox.setAttribute("aria-activedescendant", `match-${cursor}`);
  list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
}

/** @param {number} index */
function take(index) {
  cursor = index;
  cursorWasTaken = true;
  showList(false);
  go(matches[index].choices());
}

export function followSearch() {
  if (searchBox.value !== state.search) searchBox.value = state.search;
  if (searched === state.search) return;
  searched = state.search;
  const [modules, findings] = isSearching() ? [moduleMatches(), findingMatches()] : [[], []];
  matches = [...modules, ...findings];
  cursor = 0;
  cursorWasTaken = false;
  const counts = [
    modules.length && countText(modules.length, "module"),
    findings.length && countText(findings.length, "finding"),
  ];
  tally = counts.filter(Boolean).join(", ");
  fill(part("matches"), isSearching() && (tally || "no match"));
  showList(document.activeElement === searchBox);
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was used
 */
export function pressInSearch({ key, shiftKey }) {
  const beside = (/** @type {number} */ step) => (cursor + step + matches.length) % matches.length;
  if (key === "Escape") searchBox.blur();
  else if (!matches.length) return false;
  else if (key === "Enter") take(shiftKey ? beside(-1) : beside(Number(cursorWasTaken)));
  else if (key === "ArrowDown" || key === "ArrowUp") {
    if (!list.hidden) cursor = beside(key === "ArrowDown" ? 1 : -1);
    cursorWasTaken = false;
    showList(true);
  } else return false;
  return true;
}

/** @param {() => void} onInput */
export function listenToSearch(onInput) {
  searchBox.addEventListener("input", () => {
    gesture("search", { search: searchBox.value });
    onInput();
  });
  searchBox.addEventListener("focus", () => showList(true));
  searchBox.addEventListener("blur", () => showList(false));
  list.addEventListener("mousedown", (event) => event.preventDefault());
}
