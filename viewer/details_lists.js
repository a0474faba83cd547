// The lists in the side panel. Each is no elements at all if it has no items.
/** @import {Module} from "./data.js" */
/** @import {Content} from "./dom.js" */
/** @import {Span} from "./spans.js" */
import { drawing, report } from "./data.js";
import { el, shortList, titled } from "./dom.js";
import { moduleLink, spanLink, statementOf } from "./links.js";
import { loadOf, loadsOf, spanById } from "./spans.js";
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
    const link = span.text("@link");
    const module = link === "import" ? undefined : span;
    if (link === "both" && span.parent) span = span.parent;
    if (link) links.push([span, module]);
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
  const { importers } = module;
  const starts = [...importers.keys()].filter((index) => index % 3 === 0);
  return detailList(starts, (start) => {
    const span = spanById(importers[start]);
    const kind = drawing.edgeKinds[importers[start + 1]];
    const place = drawing.edgePlaces[importers[start + 2]];
    if (kind === "reference") return el("li", moduleLink(span.name), " holds it, as an extension");
    if (kind === "direct")
      return siteItem(span, report.from_log ? "imports it" : "runs it without an import");
    const badge = place && el("span.badge", place === "own" ? "your code" : "its own submodule");
    return siteItem(span, statementOf(span), badge);
  });
}

/** @param {Span} finder */
function finderOutcome(finder) {
  const found = finder.text("found") || finder.text("portion");
  const selector = finder.text("error") ? "span.bad" : found ? "span.good" : "span.faint";
  return el(selector, finder.text("@answer"));
}

/** @param {Span} module */
export function searchOf(module) {
  const render = (/** @type {Span} */ finder) => {
    const entry = finder.text("@entry");
    return el(
      finder.parent === module ? "li" : "li.inner",
      el("div", spanLink(finder, finder.name), entry && el("div", el("code", entry))),
      finderOutcome(finder),
      el("span.number.faint", timeText(finder.duration)),
    );
  };
  return detailList(loadOf(module).search, render, "ul.search", 20);
}

/** @param {Span} span a level resolution */
export function resolutionItem(span) {
  const reason = span.text("reason");
  const origin = span.text("package") && ` from ${span.text("package")} (${span.text("source")})`;
  return siteItem(
    span.parent ?? span,
    el("code", spanLink(span, span.name)),
    " → ",
    reason ? el("span.bad", reason) : moduleLink(span.text("result")),
    el("div.faint", `level ${span.text("level")}`, origin),
    span.text("@attempts") && el("div.faint", span.text("@attempts")),
  );
}

/**
 * The one that led to the module, and those that its code made.
 * @param {Span} module
 */
export function resolutionsOf(module) {
  return detailList(loadOf(module).resolutions, resolutionItem, "ul", 4);
}

/**
 * @param {Module} module
 * @param {(span: Span) => string} describe
 */
export function loadList(module, describe) {
  const render = (/** @type {Span} */ span) =>
    el(
      "li",
      spanLink(span, describe(span)),
      el("span.number", timeText((loadOf(span).cost ?? module).total_us), " total"),
    );
  return detailList(loadsOf(module.name), render, "ul.pairs");
}

/** @param {Module[]} modules */
export function moduleList(modules) {
  const render = (/** @type {Module} */ { name, self_us: self }) =>
    el("li", moduleLink(name), el("span.number", timeText(self)));
  return detailList(
    modules.toSorted((a, b) => b.self_us - a.self_us),
    render,
    "ul.pairs",
    12,
  );
}

/** @param {Span} module */
export function effectsOf(module) {
  return detailList(loadOf(module).effects, (span) =>
    siteItem(span, titled(el("code", span.text("@label")), span.name)),
  );
}

/**
 * Declarations of the module, and in it.
 * @param {Module} module
 */
export function lazyHistoryOf(module) {
  const history = drawing.links.lazy.filter(([declaration]) => {
    const span = spanById(declaration);
    return span.name === module.name || span.text("importer") === module.name;
  });
  return detailList(history, ([declaration, reification]) => {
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
