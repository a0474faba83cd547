// How each module, package, line and callee of a diff changed: the table, and the side panel's part.
/** @import {Change, Diff} from "./data.js" */
/** @import {Column} from "./rows.js" */
import { swatch } from "./colours.js";
import { causes, data, moduleChanges } from "./data.js";
import { el, switcher } from "./dom.js";
import { marked, pickedModules } from "./highlight.js";
import { pickedPackages } from "./picks.js";
import { RowTable } from "./rows.js";
import { state } from "./state.js";
import { millisecondsText, signedTimeText, timeText } from "./words.js";

const TRENDS_BY_WEIGHT = [["added", "removed"], ["slower", "faster"], ["same"]];

export const changesByName = new Map(moduleChanges.map((change) => [change.name, change]));

/**
 * What an incomplete run lacks, it may only not have reached.
 * @param {Change["trend"]} trend
 */
export function trendText(trend) {
  return trend === "added" && !data.diff?.comparable ? "seen only after" : trend;
}

/** @param {Change} change */
function doubtText({ trend, verdict }) {
  if (trend !== "same") return "";
  if (!data.diff?.comparable || !data.diff.alike) return "not compared";
  return { noise: "within the noise", unknown: "may be noise" }[verdict] ?? "too small to matter";
}

/** @param {Change} change */
export function changeText(change) {
  const { trend, old_us: before, new_us: after } = change;
  const word = trendText(trend).replace(/./, (first) => first.toUpperCase());
  if (trend === "added" || trend === "removed")
    return `${word}, with ${timeText(before + after)} of its own`;
  const times = `Its own time went from ${timeText(before)} to ${timeText(after)}`;
  return `${times}: ${doubtText(change) || trend}`;
}

/** @param {string} name of a module */
function causeOf(name) {
  return causes.find(({ modules }) => modules.includes(name));
}

/** @param {string} name of a module */
export function changeOf(name) {
  const change = changesByName.get(name);
  if (!change) return [];
  // A module that is gone has no other details to say how it came.
  const cause = change.trend === "removed" && causeOf(name);
  const steps = (cause ? cause.chain : []).map(({ place, source }) =>
    el("li", el("div.faint", place), el("code", source)),
  );
  return [el("p", changeText(change)), ...(cause ? [el("ol.chain", steps)] : [])];
}

/** @param {Diff} diff */
function changeColumns({ comparable }) {
  /** @type {Column<Change>[]} */
  const columns = [
    { key: "before", title: "Before", value: (/** @type {Change} */ row) => row.old_us },
    { key: "after", title: "After", value: (/** @type {Change} */ row) => row.new_us },
  ].map((column) => ({ ...column, help: "Self time", write: millisecondsText }));
  if (comparable)
    columns.push({
      key: "change",
      title: "Difference",
      help: "Of self time",
      value: (row) => row.change_us,
      write: (time) => signedTimeText(time, millisecondsText),
    });
  return columns;
}

/**
 * @param {Change} change
 * @param {boolean} ofModule
 */
function remarkOn(change, ofModule) {
  const link = ofModule && change.trend !== "same" && causeOf(change.name)?.chain.at(-1);
  if (link) return [el("code", link.source), ` at ${link.place}`];
  return [change.source && el("code", `${change.source} `), doubtText(change)];
}

/** @param {Diff} diff */
export function changesTable(diff) {
  const { packages } = diff;
  const [lines, callees] = [diff.lines, diff.callees].map((all) => all.filter((c) => c.notable));
  const others = new Map(Object.entries({ packages, lines, callees }).filter(([, l]) => l.length));
  const kind = others.has(state.changes) ? state.changes : "";
  const picked = pickedPackages(pickedModules());
  const weight = (/** @type {Change} */ { trend }) =>
    TRENDS_BY_WEIGHT.findIndex((trends) => trends.includes(trend));
  const items = (others.get(kind) ?? moduleChanges).toSorted(
    (a, b) => weight(a) - weight(b) || Math.abs(b.change_us) - Math.abs(a.change_us),
  );
  const key = { packages: "package", callees: "callee", lines: "line" }[kind] ?? "module";
  /** @type {[string, string, string][]} */
  const kinds = [
    ["", "Modules", "A row for each module"],
    ["packages", "Packages", "A row for each top-level name"],
  ];
  if (lines.length) kinds.push(["lines", "Slow lines", "The lines that changed much"]);
  if (callees.length) kinds.push(["callees", "Callees", "The callees that changed much"]);
  return new RowTable({
    items,
    ranked: true,
    titles: ["Name", ""],
    columns: changeColumns(diff),
    sortKey: "changes-sort",
    isPicked:
      kind === "callees"
        ? undefined
        : ({ module, name }, modules) =>
            (kind === "packages" ? picked : modules).has(module ?? name),
    leftOut:
      (kind === "lines" || kind === "callees") &&
      el("span.faint", "Only large changes are listed."),
    whenEmpty: "Neither trace has any.",
    name: (change) => change.name,
    choose: (change) => ({ module: change.module ?? "", [key]: change.name }),
    describe: (change) => ({
      label: [swatch(`trend-${change.trend}`), ...marked(change.name)],
      badge:
        change.trend !== "same" &&
        el(change.change_us > 0 ? "span.badge.grew" : "span.badge.shrank", trendText(change.trend)),
      remark: remarkOn(change, !kind),
    }),
  }).panel(switcher("changes", kinds, { "changes-sort": "" }));
}
