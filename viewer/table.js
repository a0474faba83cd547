// Modules and packages, sorted by any measure.
/** @import {Module, Row} from "./data.js" */
import { data, moduleRan } from "./data.js";
import { button, el, link, switcher, titled } from "./dom.js";
import { droppedModules, marked, matchesSearch } from "./highlight.js";
import { swatch } from "./paints.js";
import { savingChip } from "./savings.js";
import { go, state } from "./state.js";
import { OWNER_LABELS, STATE_LABELS, countText, memoryText, millisecondsText } from "./words.js";

const ROWS_AT_ONCE = 120;

/** @typedef {"self" | "total" | "retained" | "modules" | "memory" | "hits"} Measure */

/** @returns {[key: Measure, title: string, write: (value: number) => string, help: string][]} */
function tableColumns() {
  const counted = state.rows === "packages" ? "Modules in it" : "Modules that it retains";
  return [
    ["self", "Self", millisecondsText, "Without its imports, collections and lock waits"],
    ["total", "Total", millisecondsText, "With all that it happened to import first"],
    ["retained", "Retained", millisecondsText, "What dropping it would save"],
    ["modules", "Modules", (count) => countText(count), counted],
    ["memory", "Memory", memoryText, "Its own growth of the resident set"],
    ["hits", "Hits", (count) => countText(count), "Imports that found it in sys.modules"],
  ];
}

/** A leading "-" in the address reverses the usual order. */
function tableOrder() {
  const name = state.sort.replace("-", "");
  /** @type {Measure | "name"} */
  const key =
    name === "name" ? name : (tableColumns().find(([each]) => each === name)?.[0] ?? "self");
  return { key, reversed: state.sort.startsWith("-") };
}

function tableRows() {
  const dropped = droppedModules();
  /** @type {(Row | Module)[]} */
  const all =
    state.rows === "packages"
      ? data.packages
      : data.modules.filter((module) => moduleRan(module) || module.span !== null || module.hits);
  const rows = all.filter(
    (row) => matchesSearch(row.name) && (!dropped || !("state" in row) || dropped.has(row.name)),
  );
  const { key, reversed } = tableOrder();
  rows.sort((a, b) => (key === "name" ? 0 : b[key] - a[key]) || (a.name < b.name ? -1 : 1));
  return { rows: reversed ? rows.reverse() : rows, all };
}

/**
 * @param {string} key
 * @param {string} title
 */
function sortingHeading(key, title) {
  const order = tableOrder();
  const isChosen = order.key === key;
  const control = button(title, () => go({ sort: isChosen && !order.reversed ? `-${key}` : key }));
  control.id = `sort-${key}`;
  const heading = el(key === "name" ? "th" : "th.number", control);
  if (isChosen) heading.ariaSort = order.reversed === (key === "name") ? "descending" : "ascending";
  return heading;
}

/**
 * @param {Row | Module} row
 * @param {Map<Measure, number>} largest
 */
function tableRow(row, largest) {
  const status = "state" in row && STATE_LABELS[row.state];
  const isBad = "state" in row && row.state !== "preloaded" && row.state !== "unseen";
  const choices = { module: row.name, span: "" };
  const cells = tableColumns().map(([key, , write]) => {
    const cell = el(row[key] ? "td.number" : "td.number.faint", row[key] ? write(row[key]) : "–");
    cell.style.setProperty("--share", String(row[key] / (largest.get(key) || 1)));
    cell.classList.toggle("sorted", key === tableOrder().key);
    return cell;
  });
  const element = el(
    "tr",
    el(
      "td.clip",
      swatch(row.paint),
      link("a.name", choices, marked(row.name)),
      status && el(isBad ? "span.badge.bad" : "span.badge", status),
    ),
    el("td.faint.owner", OWNER_LABELS[row.owner]),
    cells,
  );
  element.dataset.module = row.name;
  element.addEventListener("click", (event) => {
    if (!(event.target instanceof Element && event.target.closest("a"))) go(choices);
  });
  return element;
}

/**
 * @param {HTMLElement} body
 * @param {KeyboardEvent} event
 */
function stepThroughRows(body, event) {
  const row = body.querySelector("tr:focus-within");
  const steps = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const next = steps[event.key]?.querySelector("a");
  next?.focus();
  next?.click();
}

export function tablePanel() {
  const { rows, all } = tableRows();
  const largest = new Map(
    tableColumns().map(([key]) => [key, all.reduce((most, row) => Math.max(most, row[key]), 0)]),
  );
  const body = el("tbody");
  body.addEventListener("keydown", (event) => stepThroughRows(body, event));
  // Rows are added as the last comes near, so ten thousand modules sort as fast as a hundred.
  const nearEnd = new IntersectionObserver(([entry]) => entry.isIntersecting && addRows());
  const addRows = () => {
    const count = body.childElementCount;
    nearEnd.disconnect();
    body.append(...rows.slice(count, count + ROWS_AT_ONCE).map((row) => tableRow(row, largest)));
    if (body.childElementCount < rows.length)
      nearEnd.observe(body.children[count + ROWS_AT_ONCE / 2]);
  };
  addRows();

  const noun = state.rows === "packages" ? "package" : "module";
  const headings = tableColumns().map(([key, title, , help]) =>
    titled(sortingHeading(key, title), help),
  );
  return [
    el(
      "div.controls",
      switcher("rows", [
        ["", "Modules", "A row for each module"],
        ["packages", "Packages", "A row for each top-level name"],
      ]),
      el(
        "span.faint",
        rows.length < all.length && `${countText(rows.length)} of `,
        countText(all.length, noun),
      ),
      noun === "module" && savingChip(),
    ),
    el(
      "table.rows",
      el("thead", el("tr", sortingHeading("name", "Name"), el("th.owner"), headings)),
      body,
    ),
  ];
}
