// Says which run and which processes the figures are of, where there are several.
import { data, report } from "./data.js";
import { el, link } from "./dom.js";
import { countText } from "./words.js";

/**
 * One process stands for each group of like ones; or all are shown; or both sides of a diff are.
 * @typedef {"medians" | "all" | "sides"} Scope
 */

const runCount = data.diff?.new.runs ?? report.runs.length;

function runText() {
  const name = report.runs.find(({ median }) => median)?.name;
  const median = runCount > 1 && `the median of ${runCount} runs`;
  if (data.diff)
    return [`the new trace (${data.diff.new.path})`, median].filter(Boolean).join(", ");
  return median && `${name}, ${median}`;
}

/** @param {Scope} scope */
export function whoseText(scope = "medians") {
  const count = report.processes.length;
  if (scope === "sides")
    return data.diff?.many_processes ? "the median process of each kind, on each side" : "";
  const processes =
    scope === "all" && count > 1 ? `each of ${countText(count, "process")}` : report.whose;
  return [processes, runText()].filter(Boolean).join(", in ");
}

/**
 * Whether a note of the commands says no more than `whoseText` does.
 * @param {string} note
 */
export function onlySaysWhose(note) {
  return [report.basis, `the median of ${runCount} runs`].some(
    (text) => text && note.includes(text),
  );
}

/** @param {Scope} [scope] */
export function whoseFigures(scope) {
  const text = whoseText(scope);
  const hasMore = !scope && (report.runs.length || report.processes.length > 1);
  return [
    text && el("span", el("b", "Figures of "), `${text}. `),
    text && hasMore && link("a", { view: "processes" }, "See each"),
  ];
}
