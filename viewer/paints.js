// Reads palette.css, for the canvas and for swatches.
import { data } from "./data.js";
import { el } from "./dom.js";

/** @type {Map<string, {fill: string, ink: string}>} */
const knownPaints = new Map();

/** @param {string} name */
export function paint(name) {
  let known = knownPaints.get(name);
  if (!known) {
    const probe = document.body.appendChild(el(`i.${name}`));
    const { fill: colour, color: ink } = getComputedStyle(probe);
    knownPaints.set(name, (known = { fill: colour, ink }));
    probe.remove();
  }
  return known;
}

/** @param {() => void} listener */
export function watchTheme(listener) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    knownPaints.clear();
    listener();
  });
}

/**
 * @param {string} name
 * @param {string} selector
 */
export function swatch(name, selector = "i.swatch") {
  const element = el(selector);
  element.style.backgroundColor = paint(name).fill;
  return element;
}

/**
 * @param {string[]} names
 * @param {string} text
 */
export function legendEntry(names, text) {
  const swatches = names.map((name) => swatch(name));
  return el("span.entry", swatches, text);
}

export function unfinishedEntry() {
  return data.inProgress.length > 0 && el("span.entry", el("i.swatch.striped"), "unfinished");
}
