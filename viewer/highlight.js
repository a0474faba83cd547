// What the search and the picked saving bring forward, in every view.
import { causeByKey, plan, savingByKey } from "./data.js";
import { el } from "./dom.js";
import { state } from "./state.js";
import { jointSaving, tickedStatements } from "./ticks.js";

/** @param {string} text */
export function matchesSearch(text) {
  return text.toLowerCase().includes(state.search.trim().toLowerCase());
}

/**
 * 0 for the exact name, then a name's last part, then its start, then any other match.
 * @param {string} name
 */
export function matchRank(name) {
  const [lower, wanted] = [name, state.search.trim()].map((text) => text.toLowerCase());
  if (name === state.search.trim()) return 0;
  if (lower === wanted) return 0.5;
  return lower.endsWith(`.${wanted}`) ? 1 : lower.startsWith(wanted) ? 2 : 3;
}

export function isSearching() {
  return state.search.trim() !== "";
}

/** The names of the modules of the ticked statements, or the picked saving or cause. */
export function pickedModules() {
  if (state.view === "plan" && plan.steps.length) return jointSaving(tickedStatements()).modules;
  const names = savingByKey(state.pick)?.modules ?? causeByKey(state.pick)?.modules;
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

/**
 * A message, with what it has between backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return text
    .split(/`([^`]+)`/)
    .flatMap((piece, index) => (index % 2 ? el("code.quoted", marked(piece)) : marked(piece)));
}
