// A sortable table of any length, with a row for each module, package, line or the like.
/** @import {Content} from "./dom.js" */
/** @import {Choices} from "./state.js" */
import { button, el, link, part, selecting, titled } from "./dom.js";
import { isFound, matchRank, pickedModules } from "./highlight.js";
import { emptyNote } from "./links.js";
import { pickChip } from "./picks.js";
import { go, isChosen, state } from "./state.js";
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
 * @property {Column<Item>[]} columns the first is the usual order, unless `ranked`
 * @property {boolean} [ranked] the items are in the usual order already
 * @property {[name: string, remark: string]} [titles] for a table whose remarks are long
 * @property {"sort" | "changes-sort"} [sortKey] in the address
 * @property {(item: Item, modules: Set<string>) => boolean} [isPicked] whether the item has to do
 *   with those modules
 * @property {Content} [leftOut] says what the page has no rows for
 * @property {string} whenEmpty
 * @property {(item: Item) => string} name for the search and for sorting
 * @property {(item: Item) => Choices} choose
 * @property {(item: Item) => {label: Content, badge?: Content, remark: Content}} describe
 */

/** @type {((height: number) => void) | undefined} Of the table that was built last. */
let growTable;

/**
 * Until the selected one is there, and the table is this high.
 * @param {number} height
 */
export function addRowsAsNeeded(height) {
  growTable?.(height);
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was the table's
 */
export function pressInRows({ key, target }) {
  const body = part("panel").querySelector("tbody");
  const isInDetails = target instanceof Node && part("details").contains(target);
  if (!body || isInDetails || (key !== "ArrowDown" && key !== "ArrowUp")) return false;
  const row = body.querySelector("tr:focus-within") ?? body.querySelector("[aria-current=true]");
  const beside = key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
  const next = (row ? beside : body)?.querySelector("a");
  next?.focus();
  next?.click();
  return true;
}

/** @template Item */
export class RowTable {
  /** @param {Listing<Item>} listing */
  constructor(listing) {
    const { items, columns, name, isPicked, ranked, sortKey = "sort" } = listing;
    this.listing = listing;
    this.sortKey = sortKey;
    const picked = pickedModules();
    // A leading "-" in the address reverses the usual order.
    this.reversed = state[sortKey].startsWith("-");
    const key = state[sortKey].replace("-", "");
    this.byName = key === "name";
    const usual = this.byName || ranked ? undefined : columns[0];
    this.sorted = columns.find((column) => column.key === key) ?? usual;
    const value = this.sorted?.value ?? (() => 0);
    this.largest = items.reduce((most, item) => Math.max(most, Math.abs(value(item))), 1);
    this.items = items.filter(
      (item) => isFound(name(item)) && (!picked || !isPicked || isPicked(item, picked)),
    );
    if (this.sorted || this.byName)
      this.items.sort((a, b) => value(b) - value(a) || (name(a) < name(b) ? -1 : 1));
    if (this.reversed) this.items.reverse();
    const exact = key ? -1 : this.items.findIndex((item) => matchRank(name(item)) < 1);
    if (exact > 0) this.items.unshift(...this.items.splice(exact, 1));
  }

  /** @param {Column<Item>} [column] none is the name */
  heading(column) {
    const key = column?.key ?? "name";
    const sorts = column ? column === this.sorted : this.byName;
    const control = button(column?.title ?? this.listing.titles?.[0] ?? "Name", () =>
      go({ [this.sortKey]: sorts && !this.reversed ? `-${key}` : key }),
    );
    control.id = `sort-${key}`;
    const heading = column ? titled(el("th.number", control), column.help) : el("th", control);
    if (sorts) heading.ariaSort = this.reversed === !column ? "descending" : "ascending";
    return heading;
  }

  /** @param {Item} item */
  row(item) {
    const choices = this.listing.choose(item);
    const { label, badge, remark } = this.listing.describe(item);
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
      el("td.clip", link("a.name", choices, label), badge),
      el("td.faint.remark", remark),
      cells,
    );
    element.addEventListener("click", (event) => {
      if (!(event.target instanceof Element && event.target.closest("a"))) go(choices);
    });
    return selecting(element, choices);
  }

  /** Rows are added as the last comes near, so ten thousand sort as fast as a hundred. */
  body() {
    const body = el("tbody");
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
    growTable = (height) => {
      if (!body.isConnected) return;
      const selected = this.items.findIndex((item) => isChosen(this.listing.choose(item)));
      const isShort = () => body.childElementCount <= selected || body.offsetHeight < height;
      while (body.childElementCount < this.items.length && isShort()) addRows();
    };
    return body;
  }

  whyEmpty() {
    const { items, name, whenEmpty } = this.listing;
    if (!items.length) return whenEmpty;
    return items.some((item) => isFound(name(item)))
      ? "The highlight leaves no row. Clear it to see the others."
      : `No row matches the search for “${state.search.trim()}”.`;
  }

  /** @param {Content[]} controls */
  panel(...controls) {
    const { items, columns, titles, isPicked, leftOut } = this.listing;
    const headings = columns.map((column) => this.heading(column));
    return [
      el(
        "div.controls",
        ...controls,
        el(
          "span.faint",
          this.items.length < items.length && `${countText(this.items.length)} of `,
          countText(items.length, "row"),
        ),
        leftOut,
        isPicked && pickChip(),
      ),
      this.items.length
        ? el(
            titles ? "table.rows.wordy" : "table.rows",
            el("thead", el("tr", this.heading(), el("th.remark", titles?.[1]), headings)),
            this.body(),
          )
        : emptyNote(this.whyEmpty()),
    ];
  }
}
