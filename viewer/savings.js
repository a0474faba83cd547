// What deferring an import would save. Picking one highlights the modules that would go.
/** @import {Saving} from "./data.js" */
import { data, savingByKey, savingKey } from "./data.js";
import { el, link, titled } from "./dom.js";
import { marked } from "./highlight.js";
import { statementOf } from "./links.js";
import { spanById } from "./spans.js";
import { state } from "./state.js";
import { countText, dotted, memoryText, shareText, timeText } from "./words.js";

/**
 * @param {string} selector
 * @param {Saving} saving
 * @param {HTMLElement[]} cells
 */
function savingLink(selector, saving, cells) {
  const key = savingKey(saving);
  const toggle = () => ({ saving: state.saving === key ? "" : key, zoom: "" });
  const element = link(selector, toggle, cells);
  element.dataset.saving = key;
  return element;
}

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
  return savingLink("a.suggestion", saving, [
    el("b.good.number", `−${timeText(saving.time)}`),
    el(
      "span.clip",
      statementOf(first),
      others.length && el("span.faint", ` with ${others.length} more`),
    ),
    el("span.faint.number", extent),
    el("span.faint.number", shareText(saving.time, data.total.time)),
    el("span.faint.clip", marked([first, ...others].map((span) => span.place()).join(", "))),
    el("span.number", effectsBadge(saving)),
  ]);
}

/** @param {Saving} saving */
function savingRow(saving) {
  const spans = saving.statements.map(spanById);
  return savingLink("a.saving", saving, [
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

/** Says which saving is highlighted, and clears it. */
export function savingChip() {
  const saving = savingByKey(state.saving);
  if (!saving) return undefined;
  const text = `${countText(saving.modules.length, "module")} would go without `;
  const source = saving.statements.map((id) => spanById(id).text("@label")).join("; ");
  const chip = link("a.chip", { saving: "" }, el("span.clip", text, el("code", source)), "×");
  return titled(chip, "Clear the highlight");
}
