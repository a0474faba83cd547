// What deferring an import would save. Picking one highlights the modules that would go.
/** @import {Saving} from "./data.js" */
import { data, savingKey } from "./data.js";
import { el, titled } from "./dom.js";
import { marked } from "./highlight.js";
import { statementOf } from "./links.js";
import { pickLink } from "./picks.js";
import { spanById } from "./spans.js";
import { countText, dotted, memoryText, shareText, timeText } from "./words.js";

/** @param {Saving} saving */
function effectsBadge(saving) {
  const { effects } = saving;
  const badge = el("span.badge.warn", countText(effects.length, "side effect"));
  return (
    effects.length > 0 && titled(badge, `These would move too: ${effects.slice(0, 8).join(", ")}`)
  );
}

/** @param {Saving} saving */
export function suggestionCard(saving) {
  const [first, ...others] = saving.statements.map(spanById);
  const extent = dotted(
    countText(saving.modules.length, "module"),
    saving.memory && memoryText(saving.memory),
  );
  return pickLink("a.suggestion", savingKey(saving), [
    el("b.good.number", `−${timeText(saving.time)}`),
    el(
      "span.together",
      el("span.clip", statementOf(first)),
      others.length && el("span.badge", `with ${others.length} more`),
    ),
    el("span.faint.number", extent),
    el("span.faint.number", shareText(saving.time, data.total.time)),
    el(
      "span.together",
      el("span.faint.clip", marked([first, ...others].map((span) => span.place()).join(", "))),
      !saving.own && el("span.badge", "in a library"),
    ),
    el("span.number", effectsBadge(saving)),
  ]);
}

/** @param {Saving} saving */
function savingRow(saving) {
  const spans = saving.statements.map(spanById);
  return pickLink("a.saving", savingKey(saving), [
    el(saving.time ? "b.good.number" : "span.faint.number", timeText(saving.time)),
    el("span.number", countText(saving.modules.length)),
    el("span.number", saving.memory && memoryText(saving.memory)),
    el("span.number.faint", timeText(saving.cumulative)),
    el(
      "span",
      spans.map((span, index) =>
        el("div.clip", index && el("span.faint", "with "), statementOf(span)),
      ),
    ),
    el(
      "span",
      spans.map((span) => titled(el("div.clip", marked(span.place())), span.text("file"))),
    ),
    el("span.number", effectsBadge(saving)),
  ]);
}

/**
 * @param {string} title
 * @param {Saving[]} savings
 */
function savingGroup(title, savings) {
  const headings = [
    el("span.number", "Saves"),
    el("span.number", "Modules"),
    el("span.number", "Memory"),
    titled(el("span.number", "Cumulative"), "What -X importtime would charge to the statement"),
    el("b", title),
    el("span", "Where"),
  ];
  return (
    savings.length > 0 && el("div", el("div.saving.heading", headings), savings.map(savingRow))
  );
}

export function noSavingsText() {
  return data.isLog
    ? "An -X importtime log has no statements to rank."
    : "No import would save much if it were deferred.";
}

export function savingsPanel() {
  if (!data.savings.length) return [el("p.empty", noSavingsText())];
  const unlisted = data.savingCount - data.savings.length;
  return [
    el(
      "p.preface",
      "Pick one to see which modules would go. Savings do not add up, and a deferred import is still paid at its first use.",
    ),
    savingGroup(
      "In your code",
      data.savings.filter(({ own }) => own),
    ),
    savingGroup(
      "In libraries",
      data.savings.filter(({ own }) => !own),
    ),
    unlisted > 0 &&
      el("p.preface", el("code", "importtrace savings"), ` has ${countText(unlisted)} more.`),
  ];
}
