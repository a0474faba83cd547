// What the search finds. Each match shows the text that matched.
/** @import {Content} from "./dom.js" */
/** @import {Choices} from "./state.js" */
import { lineChoices, placeOf } from "./bodies.js";
import { swatch } from "./colours.js";
import { allModules, data, report } from "./data.js";
import { el } from "./dom.js";
import { findingChoices, matchIn, matchingFindings } from "./findings.js";
import {
  excerpt,
  isFound,
  marked,
  matchRank,
  matchesSearch,
  matchingFile,
  pickedModules,
} from "./highlight.js";
import { state } from "./state.js";
import { timeText } from "./words.js";

/** @type {Record<string, string>} By paint. What an incomplete run lacks, it may not have reached. */
const GONE_LABELS = { "trend-removed": "removed", "trend-same": "seen only before" };

/** @typedef {{choices: () => Choices, cells: () => Content[]}} Match */

/**
 * @param {Content} name
 * @param {Content} figure
 * @param {Content} [context] for a line of its own
 */
function cells(name, figure, context) {
  return [el("span", name, context && el("div.faint", context)), el("span.faint.number", figure)];
}

/**
 * Leaves a table that has no row for the module, and a highlight that would hide it.
 * @param {string} name
 * @returns {Choices}
 */
function moduleChoices(name) {
  return {
    module: name,
    ...(state.view === "table" && state.rows && { rows: "", sort: "" }),
    ...(state.view === "changes" && state.changes && { changes: "" }),
    ...(!pickedModules()?.has(name) && { pick: "" }),
  };
}

/** @returns {Match[]} the exact name first, then the nearest ones, each kind by its total */
function moduleMatches() {
  const gone = (data.diff?.removed ?? []).map(({ name, trend }) => {
    return { name, total_us: 0, paint: `trend-${trend}` };
  });
  const byName = new Map([...allModules, ...gone].map((module) => [module.name, module]));
  return [...byName.values()]
    .filter(({ name }) => isFound(name))
    .map((module) => ({ module, rank: matchRank(module.name) }))
    .sort((a, b) => a.rank - b.rank || b.module.total_us - a.module.total_us)
    .map(({ module: { name, total_us: total, paint } }) => ({
      choices: () => moduleChoices(name),
      cells: () =>
        cells(
          [swatch(paint), el("span.name", marked(name))],
          total ? timeText(total) : GONE_LABELS[paint],
          matchingFile(name) && excerpt(matchingFile(name)),
        ),
    }));
}

/** @returns {Match[]} */
function calleeMatches() {
  return report.callees
    .filter(({ name }) => matchesSearch(name))
    .sort((a, b) => matchRank(a.name) - matchRank(b.name))
    .map(({ name, self_us: time }) => ({
      choices: () => ({ view: "table", rows: "callees", pick: "", callee: name }),
      cells: () => cells(el("span.name", marked(name)), `callee, ${timeText(time)}`),
    }));
}

/** @returns {Match[]} By their places too, if the search has a colon: a module has its own match. */
function lineMatches() {
  const byPlace = state.search.includes(":");
  return report.lines
    .filter((line) => matchesSearch(line.source ?? "") || (byPlace && matchesSearch(placeOf(line))))
    .map((line) => ({
      choices: () => ({ view: "table", rows: "lines", pick: "", ...lineChoices(line) }),
      cells: () =>
        cells(
          el("code.name", excerpt(line.source ?? "")),
          `line, ${timeText(line.self_us)}`,
          marked(placeOf(line)),
        ),
    }));
}

/** @returns {Match[]} */
function findingMatches() {
  return matchingFindings().map((finding) => ({
    choices: () => findingChoices(finding),
    cells() {
      const match = matchIn(finding);
      return cells(
        el("span.name", marked(`${finding.kind} ${finding.module}`)),
        `${finding.severity} finding`,
        match && match.part !== "title" && [`${match.part}: `, ...excerpt(match.text)],
      );
    },
  }));
}

/** @returns {[noun: string, matches: Match[]][]} */
export function matchesByKind() {
  return [
    ["module", moduleMatches()],
    ["callee", calleeMatches()],
    ["slow line", lineMatches()],
    ["finding", findingMatches()],
  ];
}
