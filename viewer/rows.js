// A sortable table with a row for each module or package.
/** @import {Content} from "./dom.js" */
import { button, el, link, switcher, titled } from "./dom.js";
import { marked, matchesSearch, pickedModules } from "./highlight.js";
import { swatch } from "./colours.js";
import { pickChip } from "./picks.js";
import { go, state } from "./state.js";
import { countText } from "./words.js";

const ROWS_AT_ONCE = 120;

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} key in the address
 * @property {string} title
 * @property {string} help
 * @property {(item: Item) => number} value
 * @property {(value: number) => string} write
 */

/**
 * @template Item
 * @typedef {object} Listing
 * @property {Item[]} items
 * @property {Column<Item>[]} columns the first is the usual order
 * @property {(item: Item) => {colour: string, badge: Content, remark: string}} describe
 */

export function listsPackages() {
  return state.rows === "packages";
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

/** @template {{name: string}} Item */
export class RowTable {
  /** @param {Listing<Item>} listing */
  constructor(listing) {
    const { items, columns } = listing;
    this.listing = listing;
    // A leading "-" in the address reverses the usual order.
    this.reversed = state.sort.startsWith("-");
    const key = state.sort.replace("-", "");
    const sorted =
      key === "name" ? undefined : (columns.find((column) => column.key === key) ?? columns[0]);
    this.sorted = sorted;
    const value = sorted?.value ?? (() => 0);
    this.largest = items.reduce((most, item) => Math.max(most, Math.abs(value(item))), 1);
    const picked = listsPackages() ? undefined : pickedModules();
    this.items = items.filter(({ name }) => matchesSearch(name) && (!picked || picked.has(name)));
    this.items.sort((a, b) => value(b) - value(a) || (a.name < b.name ? -1 : 1));
    if (this.reversed) this.items.reverse();
  }

  /** @param {Column<Item>} [column] none is the name */
  heading(column) {
    const key = column?.key ?? "name";
    const isChosen = column === this.sorted;
    const control = button(column?.title ?? "Name", () =>
      go({ sort: isChosen && !this.reversed ? `-${key}` : key }),
    );
    control.id = `sort-${key}`;
    const heading = column ? titled(el("th.number", control), column.help) : el("th", control);
    if (isChosen) heading.ariaSort = this.reversed === !column ? "descending" : "ascending";
    return heading;
  }

  /** @param {Item} item */
  row(item) {
    const { colour, badge, remark } = this.listing.describe(item);
    const choices = { module: item.name, span: "" };
    const cells = this.listing.columns.map((column) => {
      const value = column.value(item);
      const cell = value ? el("td.number", column.write(value)) : el("td.number.faint", "–");
      if (column === this.sorted) {
        cell.classList.add("sorted");
        cell.style.setProperty("--share", String(Math.abs(value) / this.largest));
      }
      return cell;
    });
    const element = el(
      "tr",
      el("td.clip", swatch(colour), link("a.name", choices, marked(item.name)), badge),
      el("td.faint.remark", remark),
      cells,
    );
    element.dataset.module = item.name;
    element.addEventListener("click", (event) => {
      if (!(event.target instanceof Element && event.target.closest("a"))) go(choices);
    });
    return element;
  }

  /** Rows are added as the last comes near, so ten thousand sort as fast as a hundred. */
  body() {
    const body = el("tbody");
    body.addEventListener("keydown", (event) => stepThroughRows(body, event));
    const nearEnd = new IntersectionObserver((entries) => {
      if (entries.some((entry) => entry.isIntersecting)) addRows();
    });
    const addRows = () => {
      const count = body.childElementCount;
      nearEnd.disconnect();
      body.append(...this.items.slice(count, count + ROWS_AT_ONCE).map((item) => this.row(item)));
      if (body.childElementCount < this.items.length)
        for (const row of [...body.children].slice(-ROWS_AT_ONCE / 2)) nearEnd.observe(row);
    };
    addRows();
    return body;
  }

  panel() {
    const { items, columns } = this.listing;
    const headings = columns.map((column) => this.heading(column));
    return [
      el(
        "div.controls",
        switcher("rows", [
          ["", "Modules", "A row for each module"],
          ["packages", "Packages", "A row for each top-level name"],
        ]),
        el(
          "span.faint",
          this.items.length < items.length && `${countText(this.items.length)} of `,
          countText(items.length, "row"),
        ),
        !listsPackages() && pickChip(),
      ),
      el(
        "table.rows",
        el("thead", el("tr", this.heading(), el("th.remark"), headings)),
        this.body(),
      ),
    ];
  }
}
