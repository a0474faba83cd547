// Small pieces that several views share, most of them links to modules and spans.
/** @import {Span} from "./spans.js" */
import { el, link, titled } from "./dom.js";
import { marked, prose } from "./highlight.js";

/** @param {string} name */
export function moduleLink(name) {
  return link("a.name", { module: name }, marked(name));
}

/** @param {Span} span */
export function spanChoices(span) {
  return { view: "timeline", span: String(span.id), module: span.moduleName() };
}

/**
 * @param {Span} span
 * @param {string} text
 */
export function spanLink(span, text) {
  return titled(
    link("a", () => spanChoices(span), marked(text)),
    "Show in the timeline",
  );
}

/**
 * The source of an import, and the function that holds it.
 * @param {Span} span
 */
export function statementOf(span) {
  const holder = span.text("function");
  return el("code", marked(span.text("@label")), holder && el("span.faint", `  in ${holder}`));
}

/** @param {string} note on what was dropped, estimated or not seen */
export function noteAlert(note) {
  return el("p.alert.note", el("b", "Note"), el("span", prose(note)));
}

/** @param {string} why there is nothing to list */
export function emptyNote(why) {
  return el("p.empty", prose(why));
}

/** @param {string} verdict on deferring a statement */
export function verdictBadge(verdict) {
  const tone = { deferrable: ".good", needed: ".bad" }[verdict] ?? "";
  return el(`span.badge.verdict${tone}`, verdict);
}
