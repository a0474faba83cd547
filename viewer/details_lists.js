// The lists in the side panel. Each is no elements at all if it has no items.
/** @import {Importer, Module} from "./data.js" */
/** @import {Content} from "./dom.js" */
/** @import {Span} from "./spans.js" */
import { data } from "./data.js";
import { el, shortList, titled } from "./dom.js";
import { moduleLink, spanLink, statementOf } from "./links.js";
import { spanById } from "./spans.js";
import { timeText } from "./words.js";

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 */
function detailList(items, render, selector = "ul", first = 8) {
  return items.length ? shortList(selector, items, first, render) : [];
}

/**
 * @param {Span} span
 * @param {Content[]} contents
 */
function siteItem(span, ...contents) {
  const place = titled(spanLink(span, span.place()), span.text("file") || span.place());
  return el("li", el("div", place), ...contents);
}

/** @param {Span} target */
export function chainTo(target) {
  /** @type {[Span, Span | undefined][]} */
  const links = [];
  for (let /** @type {Span | undefined} */ span = target; span; span = span.parent) {
    const module = span.category === "module" ? span : undefined;
    if (module && span.parent?.category === "import") span = span.parent;
    if (module || span.category === "import") links.push([span, module]);
  }
  const render = (/** @type {[Span, Span | undefined]} */ [span, module]) =>
    siteItem(
      span,
      span !== module && statementOf(span),
      module && el("span.faint.result", " → ", moduleLink(module.name)),
    );
  return detailList(links.reverse(), render, "ol.chain", 40);
}

/** @param {Module} module */
export function importersOf(module) {
  const order = ["own", "", "inside"];
  const importers = module.importers.toSorted((a, b) => order.indexOf(a[2]) - order.indexOf(b[2]));
  return detailList(importers, (/** @type {Importer} */ [id, kind, place]) => {
    const span = spanById(id);
    if (kind === "reference") return el("li", moduleLink(span.name), " holds it, as an extension");
    if (kind === "direct")
      return siteItem(span, data.isLog ? "imports it" : "runs it without an import");
    const badge = place && el("span.badge", place === "own" ? "your code" : "its own submodule");
    return siteItem(span, statementOf(span), badge);
  });
}

/** @param {Span} finder */
function finderOutcome(finder) {
  if (finder.text("error")) return el("span.bad", finder.text("error"));
  if (finder.text("portion")) return el("span.good", "portion");
  if (!finder.text("found")) return el("span.faint", "no");
  return el("span.good", finder.text("role") === "hook" ? "accepts" : "found");
}

/** @param {Span} module */
export function searchOf(module) {
  const finders = module.own("finder").filter((finder) => {
    let outer = finder.parent;
    while (outer?.category === "finder") outer = outer.parent;
    return outer === module;
  });
  const render = (/** @type {Span} */ finder) => {
    const entry =
      finder.text("entry") || (finder.text("role") === "meta" ? "" : "the working directory");
    return el(
      finder.parent === module ? "li" : "li.inner",
      el("div", spanLink(finder, finder.name), entry && el("div", el("code", entry))),
      finderOutcome(finder),
      el("span.number.faint", timeText(finder.duration)),
    );
  };
  return detailList(finders, render, "ul.search", 20);
}

/**
 * The one that led to the module, and those that its code made.
 * @param {Span} module
 */
export function resolutionsOf(module) {
  const leading = module.parent?.children.filter(({ category }) => category === "resolve") ?? [];
  const render = (/** @type {Span} */ span) => {
    const reason = span.text("reason");
    const origin = span.text("package") && ` from ${span.text("package")} (${span.text("source")})`;
    return siteItem(
      span.parent ?? span,
      el("code", span.name),
      " → ",
      reason ? el("span.bad", reason) : moduleLink(span.text("result")),
      el("div.faint", `level ${span.text("level")}`, origin),
    );
  };
  return detailList([...leading, ...module.own("resolve")], render, "ul", 4);
}

/** @param {Span} module */
export function effectsOf(module) {
  return detailList(module.own("effect"), (span) =>
    siteItem(span, titled(el("code", span.text("@label")), span.name)),
  );
}

/**
 * Declarations of the module, and in it.
 * @param {Module} module
 */
export function lazyHistoryOf(module) {
  const history = data.lazy.filter(({ declaration }) => {
    const span = spanById(declaration);
    return span.name === module.name || span.text("importer") === module.name;
  });
  return detailList(history, ({ declaration, reification }) => {
    const use = reification !== null && spanById(reification);
    return siteItem(
      spanById(declaration),
      statementOf(spanById(declaration)),
      use
        ? el(
            "div.faint",
            "first used at ",
            spanLink(use, use.place()),
            `, which took ${timeText(use.duration)}`,
          )
        : el("div.good", "never used"),
    );
  });
}
