// Modules and packages, by any measure.
/** @import {Module, Row} from "./data.js" */
/** @import {Column} from "./rows.js" */
import { data } from "./data.js";
import { el } from "./dom.js";
import { RowTable, listsPackages } from "./rows.js";
import { OWNER_LABELS, STATE_LABELS, countText, memoryText, millisecondsText } from "./words.js";

/** @returns {Column<Row>[]} */
function costColumns() {
  const counted = listsPackages() ? "Modules in it" : "Modules that it retains";
  /** @type {[Exclude<keyof Row, "name" | "owner" | "paint">, string, typeof memoryText, string][]} */
  const columns = [
    ["self", "Self", millisecondsText, "Without its imports, collections and lock waits"],
    ["total", "Total", millisecondsText, "With all that it happened to import first"],
    ["retained", "Retained", millisecondsText, "What dropping it would save"],
    ["modules", "Modules", countText, counted],
    ["memory", "Memory", memoryText, "Its own growth of the resident set"],
    ["hits", "Hits", countText, "Imports that found it in sys.modules"],
  ];
  return columns.map(([key, title, write, help]) => {
    return { key, title, write, help, value: (row) => row[key] };
  });
}

/** @param {Row | Module} row */
function describeRow(row) {
  const status = "state" in row && STATE_LABELS[row.state];
  const isBad = "state" in row && row.state !== "preloaded" && row.state !== "unseen";
  const badge = status && el(isBad ? "span.badge.bad" : "span.badge", status);
  return { colour: row.paint, badge, remark: OWNER_LABELS[row.owner] };
}

export function tablePanel() {
  const items = listsPackages()
    ? data.packages
    : data.modules.filter((module) => module.span !== null || module.hits);
  return new RowTable({ items, columns: costColumns(), describe: describeRow }).panel();
}
