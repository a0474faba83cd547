// Builds elements. Every string becomes a text node, so nothing in a trace can become markup.
/** @import {Choices} from "./state.js" */
import { addressWith, go, isChosen, state } from "./state.js";
import { visible } from "./words.js";

/** @typedef {Node | string | false | 0 | null | undefined} Part */
/** @typedef {Part | Part[]} Content What is not truthy is left out. */

/** @param {string} id one in page.html */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {HTMLElement} element
 * @param {Content[]} contents
 */
export function fill(element, ...contents) {
  element.replaceChildren();
  for (const item of contents.flat())
    if (item) element.append(typeof item === "string" ? visible(item) : item);
  return element;
}

/**
 * @param {string} selector a tag and its classes, such as "td.number"
 * @param {Content[]} contents
 */
export function el(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, ...contents);
}

/**
 * @param {HTMLElement} element
 * @param {string} text
 */
export function titled(element, text) {
  element.title = visible(text);
  return element;
}

/**
 * @param {string} selector
 * @param {Choices | (() => Choices)} choices
 * @param {Content[]} contents
 */
export function link(selector, choices, ...contents) {
  const element = el(selector, ...contents);
  const current = () => (typeof choices === "function" ? choices() : choices);
  const refresh = () => element.setAttribute("href", addressWith(current()));
  refresh();
  element.addEventListener("pointerenter", refresh);
  element.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(current());
  });
  return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function button(text, action) {
  const element = el("button", text);
  element.addEventListener("click", action);
  return element;
}

/**
 * Buttons of which one is down.
 * @param {keyof Choices} key
 * @param {[value: string, text: string, explanation: string][]} options
 * @param {Choices} reset what means nothing after the switch
 */
export function switcher(key, options, reset = {}) {
  const chosen = options.some(([value]) => value === state[key]) ? state[key] : "";
  const buttons = options.map(([value, text, explanation]) => {
    const element = titled(
      button(text, () => go({ [key]: value, ...reset })),
      explanation,
    );
    element.id = `${key}-${value}`;
    element.ariaPressed = String(chosen === value);
    return element;
  });
  return el("span.switcher", buttons);
}

/**
 * Shows the first of many items, and more at each press of a button.
 * @template Item
 * @param {string} selector
 * @param {Item[]} items
 * @param {number} first
 * @param {(item: Item) => HTMLElement} render
 */
export function shortList(selector, items, first, render) {
  const list = el(selector, items.slice(0, first).map(render));
  const more = button(`and ${items.length - first} more`, () => {
    const count = list.childElementCount;
    list.append(...items.slice(count, count + 500).map(render));
    more.textContent = `and ${items.length - list.childElementCount} more`;
    if (list.childElementCount < items.length) return;
    const next = /** @type {HTMLElement} */ (list.children[count]);
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus();
    more.hidden = true;
  });
  more.className = "more";
  return items.length > first ? [list, more] : [list];
}

/** @type {WeakMap<Element, Choices>} */
const choicesOfRow = new WeakMap();

/**
 * Marks a row as the current one whenever its choices are the selection.
 * @param {HTMLElement} row
 * @param {Choices} choices
 */
export function selecting(row, choices) {
  choicesOfRow.set(row, choices);
  row.ariaCurrent = String(isChosen(choices));
  return row;
}

/** @param {HTMLElement} element */
export function markCurrentRows(element) {
  for (const row of element.querySelectorAll("[aria-current]"))
    row.ariaCurrent = String(isChosen(choicesOfRow.get(row) ?? {}));
}

/**
 * Where the browser gives no clipboard, the button leaves the command selected.
 * @param {string} command
 * @param {Content} shown the command, with any marks
 */
export function copyable(command, shown = command) {
  const code = el("code", shown);
  const copy = button("Copy", () => {
    getSelection()?.selectAllChildren(code);
    copy.textContent = "Selected";
    navigator.clipboard?.writeText(command).then(
      () => (copy.textContent = "Copied"),
      () => {},
    );
  });
  return el("div.command", code, copy);
}
