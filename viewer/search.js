// The search box, and the list of its matches.
/** @import {Match} from "./matches.js" */
import { el, fill, part } from "./dom.js";
import { isSearching } from "./highlight.js";
import { matchesByKind } from "./matches.js";
import { gesture, go, state } from "./state.js";
import { countText } from "./words.js";

/** Of each kind. Enter steps through them all. */
const MOST_LISTED = 30;

export const searchBox = /** @type {HTMLInputElement} */ (part("search"));
const list = part("results");
/** @type {(Match & {listed: boolean})[]} */
let matches = [];
let searched = "";
let tally = "";
let cursor = 0;
let cursorWasTaken = false;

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
    el("li.faint.tally", tally || "No module, callee, slow line or finding matches."),
    options,
    more > 0 && el("li.faint", `and ${countText(more)} more, which the arrow keys reach`),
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
  const kinds = (isSearching() ? matchesByKind() : []).filter(([, found]) => found.length);
  matches = kinds.flatMap(([, found]) =>
    found.map((match, index) => ({ ...match, listed: index < MOST_LISTED })),
  );
  cursor = 0;
  cursorWasTaken = false;
  tally = kinds.map(([noun, found]) => countText(found.length, noun)).join(", ");
  const brief = kinds.length > 1 ? countText(matches.length, "match") : tally;
  fill(part("matches"), isSearching() && (brief || "no match"));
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
