// The answer: how long, in which phases, what to change, and what went wrong.
import { data } from "./data.js";
import { el, link, titled } from "./dom.js";
import { findingAlerts } from "./findings.js";
import { noteAlert, spanLink } from "./links.js";
import { phaseSplit } from "./phases.js";
import { noSavingsText, suggestionCard } from "./savings.js";
import { spanById } from "./spans.js";
import { countText, dotted, memoryText, timeText } from "./words.js";

const MOST_ALERTS = 3;

function totalCard() {
  const { total, processes } = data;
  const [{ command, python, recorder }] = processes;
  const setting = dotted(python && `Python ${python}`, recorder === "ebpf" && "eBPF");
  const extras = dotted(
    total.cpu && `${timeText(total.cpu * 1000)} CPU`,
    total.memory && memoryText(total.memory),
    processes.length > 1
      ? `summed over ${processes.length} processes`
      : total.threads > 1 && `summed over ${total.threads} threads`,
  );
  return el(
    "div.card",
    el("h2", titled(el("code.clip", command), command), el("span.faint", setting)),
    el(
      "h1",
      el(
        "span",
        el("b", timeText(total.time)),
        ` importing ${countText(total.modules, "module")} `,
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
      data.savings.length && link("a", { view: "savings" }, "All savings"),
    ),
    data.suggestions.length ? data.suggestions.map(suggestionCard) : el("p.empty", noSavingsText()),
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

export function overviewPanel() {
  return [
    el("div.answer", totalCard(), suggestionsCard()),
    findingAlerts(),
    unfinishedAlerts(),
    data.notes.map(noteAlert),
  ];
}
