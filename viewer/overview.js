// The answer: how long, in which phases, what to change, and what went wrong.
import { bodiesAlert } from "./bodies.js";
import { drawing, plan, ranking, report } from "./data.js";
import { el, link, titled } from "./dom.js";
import { findingAlerts } from "./findings.js";
import { fleetAlerts } from "./fleet.js";
import { emptyNote, spanLink } from "./links.js";
import { phaseSplit } from "./phases.js";
import { noSavingsText, overheadNote, suggestionCard } from "./savings.js";
import { spanById } from "./spans.js";
import { countText, dotted, memoryText, shareText, timeText } from "./words.js";

const MOST_ALERTS = 3;

function totalCard() {
  const { processes } = report;
  const [{ command, python, recorder }] = processes;
  const setting = dotted(python && `Python ${python}`, recorder === "ebpf" && "eBPF");
  const extras = dotted(
    report.cpu_us && `${timeText(report.cpu_us)} CPU`,
    report.memory_kb && memoryText(report.memory_kb),
  );
  const threads = processes.length === 1 && report.thread_count > 1;
  const scope = threads ? [`summed over ${report.thread_count} threads`] : [];
  return el(
    "div.card",
    el("h2", titled(el("code.clip", command), command), el("span.faint", setting)),
    el(
      "h1",
      el(
        "span",
        el("b", timeText(report.total_us)),
        [` importing ${countText(report.module_count, "module")}`, ...scope].join(", "),
      ),
      el("span.faint", extras),
    ),
    phaseSplit(report.phases_us),
  );
}

function suggestionsCard() {
  const overhead = overheadNote(report.suggestions);
  return el(
    "div.card",
    el(
      "h2",
      "Best imports to defer",
      el(
        "span.places",
        plan.steps.length && link("a", { view: "plan" }, "The plan"),
        ranking.length && link("a", { view: "savings" }, "All savings"),
      ),
    ),
    report.suggestions.length ? report.suggestions.map(suggestionCard) : emptyNote(noSavingsText()),
    overhead && el("p.faint.aside", overhead),
  );
}

function unfinishedAlerts() {
  const more = drawing.links.in_progress.length - MOST_ALERTS;
  return drawing.links.in_progress
    .slice(0, MOST_ALERTS)
    .map(spanById)
    .map((span, index) =>
      el(
        "p.alert.error",
        el("b", "Unfinished"),
        el(
          "span",
          spanLink(span, span.name),
          " was still being imported when the trace ended",
          index === MOST_ALERTS - 1 && more > 0 && `, as were ${more} more`,
          ".",
        ),
      ),
    );
}

function neverUsedAlert() {
  if (!report.never_used?.module_count) return undefined;
  const { total_us: time, module_count: modules } = report.never_used;
  return el(
    "p.alert.info",
    el("b", link("a", { colour: "use" }, "Never used")),
    `${timeText(time)} in ${countText(modules, "module")}, ${shareText(time, report.total_us)} of the total`,
  );
}

export function overviewPanel() {
  return [
    el("div.answer", totalCard(), suggestionsCard()),
    findingAlerts(),
    unfinishedAlerts(),
    fleetAlerts(),
    neverUsedAlert(),
    bodiesAlert(),
  ];
}
