// What deferring an import would save. Picking one highlights the modules that would go.
/** @import {Saving} from "./data.js" */
import { data, plan, ranking, report, savingKey } from "./data.js";
import { el, link, titled } from "./dom.js";
import { marked, prose } from "./highlight.js";
import { emptyNote, statementOf, verdictBadge } from "./links.js";
import { pickLink } from "./picks.js";
import { spanById } from "./spans.js";
import { countText, dotted, memoryText, timeText } from "./words.js";

/** @param {Saving[]} savings */
export function overheadNote(savings) {
  return (
    savings.some((saving) => saving.saved_us > saving.self_us * 1.05) &&
    "A saving includes the garbage collection and the clean-up at exit that its modules cause. "
  );
}

/** @param {Saving} saving */
export function effectsBadge({ effects }) {
  const badge = el("span.badge.warn", countText(effects.length, "side effect"));
  const first = effects.slice(0, 8).map(({ text }) => text);
  const rest = effects.length > first.length ? `, and ${effects.length - first.length} more` : "";
  return effects.length > 0 && titled(badge, `These would move too: ${first.join(", ")}${rest}`);
}

/** @param {Saving} saving */
export function suggestionCard(saving) {
  const [first, ...others] = saving.spans.map(spanById);
  const places = [first, ...others.slice(0, 1)].map((span) => span.place());
  const extent = dotted(
    countText(saving.saved_modules, "module"),
    saving.saved_memory_kb && memoryText(saving.saved_memory_kb),
  );
  return pickLink("a.suggestion", savingKey(saving), [
    el("b.good.number", `−${timeText(saving.saved_us)}`),
    el(
      "span.together",
      el("span.clip", statementOf(first)),
      others.length && el("span.badge", `with ${others.length} more`),
    ),
    el("span.faint.number.extent", extent),
    el(
      "span.together",
      el("span.faint.where", marked(places.join(", ") + (others.length > 1 ? ", …" : ""))),
      !saving.own && el("span.badge", "in a library"),
    ),
    el(
      "span.number.verdicts",
      effectsBadge(saving),
      titled(verdictBadge(saving.verdict), saving.reason),
    ),
  ]);
}

/** @param {Saving} saving */
function savingRow(saving) {
  const spans = saving.spans.map(spanById);
  const pays = saving.saved_us && saving.verdict !== "needed";
  return pickLink("a.saving", savingKey(saving), [
    el(pays ? "b.good.number" : "span.faint.number", timeText(saving.saved_us)),
    el("span.number", countText(saving.saved_modules)),
    el("span.number", saving.saved_memory_kb && memoryText(saving.saved_memory_kb)),
    el("span.number.faint", timeText(saving.cumulative_us)),
    el(
      "span.statements",
      spans.map((span, index) =>
        el(
          "div",
          index && el("span.faint", "with "),
          statementOf(span),
          " ",
          titled(el("span.faint.place", marked(span.place())), span.text("file")),
        ),
      ),
    ),
    el(
      "span.faint.reason",
      verdictBadge(saving.verdict),
      prose(saving.reason),
      effectsBadge(saving),
    ),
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
    el("b.statements", title),
    el("span.reason", "Verdict"),
  ];
  return (
    savings.length > 0 && el("div", el("div.saving.heading", headings), savings.map(savingRow))
  );
}

export function noSavingsText() {
  return report.from_log
    ? "An `-X importtime` log has no statements to rank. `importtrace run --uses` records them."
    : "No import would save much if it were deferred.";
}

export function savingsPanel() {
  if (!ranking.length) return [emptyNote(noSavingsText())];
  const unlisted = data.savings.saving_count - ranking.length;
  return [
    el(
      "p.preface",
      "Pick one to see which modules would go. A deferred import is still paid at its first use. ",
      overheadNote(ranking),
      plan.steps.length
        ? [
            "Savings do not add up: ",
            link("a", { view: "plan" }, "the plan"),
            " gives their joint figure.",
          ]
        : "Savings do not add up.",
    ),
    savingGroup(
      "In your code",
      ranking.filter(({ own }) => own),
    ),
    savingGroup(
      "In libraries",
      ranking.filter(({ own }) => !own),
    ),
    unlisted > 0 &&
      el("p.preface", el("code", "importtrace savings"), ` has ${countText(unlisted)} more.`),
  ];
}
