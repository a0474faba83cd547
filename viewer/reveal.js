// Brings the selection into the part of the window that the reader can see.
import { part } from "./dom.js";

const MARGIN = 24;

/**
 * In a narrow window the details lie over the foot of the page.
 * @param {{top: number, bottom: number}} edges in the window
 */
export function uncover({ top, bottom }) {
  const sheet = part("details").getBoundingClientRect();
  const covers = sheet.height > 0 && sheet.left < part("view").getBoundingClientRect().right;
  const limit = covers ? sheet.top : innerHeight;
  if (top < 0) scrollBy(0, top - MARGIN);
  else if (bottom > limit) scrollBy(0, Math.min(bottom - limit + MARGIN, top));
}

/**
 * Shows a row, and in it the first match of the search.
 * @param {Element} row
 */
export function revealRow(row) {
  row.closest("details")?.toggleAttribute("open", true);
  for (const element of [row, row.querySelector("mark")]) {
    element?.scrollIntoView({ block: "nearest" });
    if (element) uncover(element.getBoundingClientRect());
  }
}
