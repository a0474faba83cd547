// How far each graph and list is scrolled. The address holds it as `scroll=timeline.480_flame.60`.
import { remember, state } from "./state.js";

function positions() {
  const pairs = state.scroll.split("_").map((pair) => pair.split("."));
  return new Map(pairs.map(([name, top]) => [name, Number(top) || 0]));
}

/** @param {string} name of a graph or a list */
export function scrollOf(name) {
  return positions().get(name) ?? 0;
}

/**
 * @param {string} name
 * @param {number} top
 */
export function scrollChoice(name, top) {
  const moved = [...positions().set(name, Math.round(top))].filter(([, each]) => each > 0);
  return { scroll: moved.map((pair) => pair.join(".")).join("_") };
}

/** Keeps an element and the address in step, while the element shows one thing after another. */
export class KeptScroll {
  /** @param {() => HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.name = "";
    this.top = 0;
    addEventListener("scroll", ({ target }) => target === element() && this.note(), true);
  }

  note() {
    const { clientHeight, scrollTop } = this.element();
    if (!clientHeight) return;
    this.top = Math.round(scrollTop);
    if (this.top !== scrollOf(this.name)) remember(scrollChoice(this.name, this.top));
  }

  /**
   * @param {string} name of what the element now shows
   * @param {boolean} afresh the element may have lost its place
   */
  follow(name, afresh) {
    const top = scrollOf(name);
    if (afresh || name !== this.name || top !== this.top) this.element().scrollTop = top;
    this.name = name;
    this.top = top;
  }
}
