// How each module and package of a diff changed: the table, and the part of the side panel.
/** @import {Change, Diff} from "./data.js" */
/** @import {Column} from "./rows.js" */
import { data } from "./data.js";
import { el } from "./dom.js";
import { RowTable, listsPackages } from "./rows.js";
import { millisecondsText, signedTimeText, timeText } from "./words.js";

/** @type {Map<string, Change> | undefined} */
let moduleChanges;

export function changesByName() {
  return (moduleChanges ??= new Map(data.diff?.modules.map((change) => [change.name, change])));
}

/** @param {Change} change */
export function changeText({ trend, before, after, verdict }) {
  if (trend === "added") return `Added, with ${timeText(after)} of its own`;
  if (trend === "removed") return `Removed, with ${timeText(before)} of its own`;
  const times = `Its own time went from ${timeText(before)} to ${timeText(after)}`;
  return verdict === "noise" ? `${times}, within the noise` : times;
}

/** @param {string} name of a module */
export function changeOf(name) {
  const change = changesByName().get(name);
  if (!change) return [];
  // A module that is gone has no other details to say how it came.
  const cause =
    change.trend === "removed" && data.diff?.causes.find(({ modules }) => modules.includes(name));
  const steps = (cause ? cause.chain : []).map(([place, source]) =>
    el("li", el("div.faint", place), el("code", source)),
  );
  return [el("p", changeText(change)), ...(cause ? [el("ol.chain", steps)] : [])];
}

/** @param {Diff} diff */
export function changesPanel(diff) {
  /** @type {Column<Change>[]} */
  const columns = [
    {
      key: "change",
      title: "Change",
      help: "Of self time",
      value: (row) => row.change,
      write: (time) => signedTimeText(time, millisecondsText),
    },
    .../** @type {const} */ (["before", "after"]).map((key) => ({
      key,
      title: key === "before" ? "Before" : "After",
      help: "Self time",
      value: (/** @type {Change} */ row) => row[key],
      write: millisecondsText,
    })),
  ];
  const describe = (/** @type {Change} */ { trend, change, verdict }) => ({
    colour: `trend-${trend}`,
    badge: trend !== "same" && el(change > 0 ? "span.badge.grew" : "span.badge.shrank", trend),
    remark: verdict === "noise" ? "within the noise" : "",
  });
  const items = listsPackages() ? diff.packages : diff.modules;
  return new RowTable({ items, columns, describe }).panel();
}
