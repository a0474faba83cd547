// What the search and the picked saving bring forward, in every view.
import { causeByKey, data, savingByKey } from "./data.js";
import { el } from "./dom.js";
import { state } from "./state.js";

/** @param {string} text */
export function matchesSearch(text) {
  return text.toLowerCase().includes(state.search.trim().toLowerCase());
}

export function isSearching() {
  return state.search.trim() !== "";
}

/** The names of the modules of the picked saving or cause, if there is one. */
export function pickedModules() {
  const names =
    savingByKey(state.pick)?.modules.map((index) => data.modules[index].name) ??
    causeByKey(state.pick)?.modules;
  return names && new Set(names);
}

/**
 * The text, with its first match marked.
 * @param {string} text
 */
export function marked(text) {
  const wanted = state.search.trim().toLowerCase();
  const start = wanted ? text.toLowerCase().indexOf(wanted) : -1;
  if (start < 0) return [text];
  const end = start + wanted.length;
  return [text.slice(0, start), el("mark", text.slice(start, end)), text.slice(end)];
}
