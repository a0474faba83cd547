// The answer: how long, in which phases, what to change, and what went wrong.
import { bodiesAlert } from "./bodies.js";
import { data } from "./data.js";
import { el, link, titled } from "./dom.js";
import { findingAlerts } from "./findings.js";
import { fleetAlerts } from "./fleet.js";
import { emptyNote, spanLink } from "./links.js";
import { phaseSplit } from "./phases.js";
import { noSavingsText, suggestionCard } from "./savings.js";
import { spanById } from "./spans.js";
import { countText, dotted, memoryText, shareText, timeText } from "./words.js";

const MOST_ALERTS = 3;

function totalCard() {
  const { total, processes } = data;
  const [{ command, python, recorder }] = processes;
  const setting = dotted(python && `Python ${python}`, recorder === "ebpf" && "eBPF");
  const extras = dotted(
    total.cpu && `${timeText(total.cpu * 1000)} CPU`,
    total.memory && memoryText(total.memory),
  );
  const scope = [
    processes.length > 1
      ? `summed over ${processes.length} processes`
      : total.threads > 1 && `summed over ${total.threads} threads`,
    data.fleet.runs.length && `in the median of ${data.fleet.runs.length} runs`,
    data.diff && data.diff.after.runs > 1 && `in the median of ${data.diff.after.runs} runs`,
  ].filter(Boolean);
  return el(
    "div.card",
    el("h2", titled(el("code.clip", command), command), el("span.faint", setting)),
    el(
      "h1",
      el(
        "span",
        el("b", timeText(total.time)),
        [` importing ${countText(total.modules, "module")}`, ...scope].join(", "),
      ),
      el("span.faint", extras),
    ),
    phaseSplit(total.phases),
  );
}

function suggestionsCard() {
  return el(
    "div.card",
    el(
      "h2",
      "Best imports to defer",
      el(
        "span.places",
        data.plan.steps.length && link("a", { view: "plan" }, "The plan"),
        data.savings.length && link("a", { view: "savings" }, "All savings"),
      ),
    ),
    data.suggestions.length ? data.suggestions.map(suggestionCard) : emptyNote(noSavingsText()),
  );
}

function unfinishedAlerts() {
  const more = data.inProgress.length - MOST_ALERTS;
  return data.inProgress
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
  const { neverUsed, total } = data;
  if (!neverUsed?.modules) return undefined;
  const { time, modules } = neverUsed;
  return el(
    "p.alert.info",
    el("b", link("a", { colour: "use" }, "Never used")),
    `${timeText(time)} in ${countText(modules, "module")}, ${shareText(time, total.time)} of the total`,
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
