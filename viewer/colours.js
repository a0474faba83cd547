// Reads palette.css, for the canvas and for swatches.
import { drawing } from "./data.js";
import { el } from "./dom.js";

/** @type {Map<string, {fill: string, ink: string}>} */
const knownColours = new Map();

/** @param {string} name */
export function colourOf(name) {
  let known = knownColours.get(name);
  if (!known) {
    const element = document.body.appendChild(el(`i.${name}`));
    const { fill: colour, color: ink } = getComputedStyle(element);
    knownColours.set(name, (known = { fill: colour, ink }));
    element.remove();
  }
  return known;
}

/** @param {() => void} listener */
export function watchTheme(listener) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    knownColours.clear();
    listener();
  });
}

/**
 * @param {string} name
 * @param {string} selector
 */
export function swatch(name, selector = "i.swatch") {
  const element = el(selector);
  element.style.backgroundColor = colourOf(name).fill;
  return element;
}

/**
 * @param {string[]} names
 * @param {string} text
 * @param {string} [selector] of a swatch that has the look of something other than a box
 */
export function legendEntry(names, text, selector) {
  const swatches = names.map((name) => swatch(name, selector));
  return el("span.entry", swatches, text);
}

export function unfinishedEntry() {
  return (
    drawing.links.in_progress.length > 0 && el("span.entry", el("i.swatch.striped"), "unfinished")
  );
}
