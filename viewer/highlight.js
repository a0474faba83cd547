// What the search and the picked saving bring forward, in every view.
import { causeByKey, modulesByName, plan, savingByKey } from "./data.js";
import { el } from "./dom.js";
import { spanById } from "./spans.js";
import { state } from "./state.js";
import { jointSaving, tickedStatements } from "./ticks.js";

const QUOTED = /`([^`]+)`/;
const EXCERPT_SIDE = 40;

/** @param {string} text */
export function matchesSearch(text) {
  return text.toLowerCase().includes(state.search.trim().toLowerCase());
}

/**
 * A module's file, if the search looks like a path and matches it. A bare word would match the
 * folders that every module is in.
 * @param {string} name
 */
export function matchingFile(name) {
  const span = /\/|\.(pyc?|so)$/i.test(state.search.trim()) && modulesByName.get(name)?.span;
  const file = typeof span === "number" ? spanById(span).text("origin") : "";
  return matchesSearch(file) ? file : "";
}

/** @param {string} name of a module, or of any other box */
export function isFound(name) {
  return matchesSearch(name) || !!matchingFile(name);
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
 * The pieces of one text, with its first match marked, even where that runs from one into the next.
 * @param {string[]} pieces
 */
export function markedPieces(pieces) {
  const wanted = state.search.trim().toLowerCase();
  let start = wanted ? pieces.join("").toLowerCase().indexOf(wanted) : -1;
  if (start < 0) return pieces.map((piece) => [piece]);
  return pieces.map((piece) => {
    const [from, to] = [start, start + wanted.length].map((index) => Math.max(index, 0));
    start -= piece.length;
    const match = piece.slice(from, to);
    return match ? [piece.slice(0, from), el("mark", match), piece.slice(to)] : [piece];
  });
}

/**
 * The text, with its first match marked.
 * @param {string} text
 */
export function marked(text) {
  return markedPieces([text])[0];
}

/**
 * The marked match in a long text, with a few words on each side.
 * @param {string} text
 */
export function excerpt(text) {
  const wanted = state.search.trim().toLowerCase();
  const match = text.toLowerCase().indexOf(wanted);
  const [start, end] = [Math.max(0, match - EXCERPT_SIDE), match + wanted.length + EXCERPT_SIDE];
  return marked((start ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : ""));
}

/** @param {string} text */
export function withoutBackticks(text) {
  return text.split(QUOTED).join("");
}

/**
 * A message, with what it has between backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return markedPieces(text.split(QUOTED)).flatMap((piece, index) =>
    index % 2 ? el("code.quoted", piece) : piece,
  );
}
