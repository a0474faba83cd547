// The side panel: all that is known about the selected module or span.
/** @import {Module} from "./data.js" */
/** @import {Content} from "./dom.js" */
/** @import {Span} from "./spans.js" */
import { changeOf, changesByName } from "./changes.js";
import { modulesByName } from "./data.js";
import {
  chainTo,
  effectsOf,
  importersOf,
  lazyHistoryOf,
  resolutionsOf,
  searchOf,
} from "./details_lists.js";
import { el, link, titled } from "./dom.js";
import { findingsAbout } from "./findings.js";
import { moduleLink, spanLink } from "./links.js";
import { swatch } from "./colours.js";
import { phaseSplit } from "./phases.js";
import { spanById, spanInAddress } from "./spans.js";
import { state } from "./state.js";
import { spanKind, spanTitle } from "./timeline.js";
import { OWNER_LABELS, STATE_LABELS, countText, dotted, memoryText, timeText } from "./words.js";

/**
 * Nothing, if there are no contents.
 * @param {string} title
 * @param {HTMLElement[]} contents
 */
function detailSection(title, contents) {
  return contents.length > 0 && el("section", el("h3", title), contents);
}

/** @param {[label: string, value: string][]} figures */
function figureRow(figures) {
  return el(
    "div.figures",
    figures.map(([label, value]) => el("div", el("b", value), label)),
  );
}

/** @param {Module} module */
function moduleCosts(module) {
  const retained = dotted(
    countText(module.modules, "module"),
    module.retainedMemory && memoryText(module.retainedMemory),
  );
  return [
    figureRow([
      ["self", timeText(module.self)],
      ["total", timeText(module.total)],
      ["retained", timeText(module.retained)],
    ]),
    el(
      "dl",
      module.ran && [el("dt", "Retains"), el("dd", retained)],
      module.retainer && [el("dt", "Goes with"), el("dd", moduleLink(module.retainer))],
      module.memory > 0 && [el("dt", "Own memory"), el("dd", memoryText(module.memory))],
      module.runs > 1 && [el("dt", "Runs"), el("dd", countText(module.runs))],
      [el("dt", "Hits"), el("dd", countText(module.hits))],
    ),
  ];
}

/**
 * @param {Module} module
 * @param {Span | undefined} span the run of it to show
 * @returns {Content[]}
 */
function moduleDetails(module, span) {
  const outcome = span?.text("@problem");
  const bytecode = span?.text("bytecode");
  const toFlame = { view: "flame", span: "", zoom: "" };
  return [
    el("h2", swatch(module.paint), module.name),
    el(
      "p.faint",
      dotted(
        OWNER_LABELS[module.owner],
        span?.text("kind"),
        bytecode && `bytecode ${bytecode}`,
        span?.text("loader"),
        !span && STATE_LABELS[module.state],
      ),
    ),
    span?.text("origin") && el("p", el("code", span.text("origin"))),
    outcome && el("p.bad", outcome),
    span && el("p.places", link("a", toFlame, "Flame graph"), spanLink(span, "Timeline")),
    span ? moduleCosts(module) : el("p", countText(module.hits, "hit"), " in sys.modules"),
    detailSection("Change", changeOf(module.name)),
    detailSection("Findings", findingsAbout(module.name).slice(0, 5)),
    detailSection("Phases", phaseSplit(module.phases)),
    span && detailSection("Chain from the entry point", chainTo(span)),
    detailSection("Importers", importersOf(module)),
    span && detailSection("Search", searchOf(span)),
    span && detailSection("Level resolutions", resolutionsOf(span)),
    span && detailSection("Side effects", effectsOf(span)),
    detailSection("Lazy imports", lazyHistoryOf(module)),
  ];
}

/**
 * @param {Span} span
 * @returns {Content[]}
 */
function spanDetails(span) {
  const { process, track } = span.thread;
  const outcome = span.text("@problem");
  const module = modulesByName.get(span.moduleName());
  const facts = span
    .facts()
    .filter(([key]) => !key.startsWith("@"))
    .flatMap(([key, value]) => [
      el("dt", key),
      el("dd", el("code", [value].flat().join(", ") || '""')),
    ]);
  return [
    el("h2", spanTitle(span)),
    el("p.faint", dotted(spanKind(span), `process ${process.pid}`, track.name)),
    outcome && el("p.bad", outcome),
    module && el("p", "Module ", moduleLink(module.name)),
    figureRow([
      ["took", timeText(span.duration)],
      ["began at", timeText(span.start)],
    ]),
    detailSection("As recorded", facts.length ? [el("dl", facts)] : []),
    detailSection("Chain from the entry point", chainTo(span)),
  ];
}

/** @returns {Content[]} nothing, if nothing is selected */
export function selectionDetails() {
  const span = spanInAddress(state.span);
  const module = modulesByName.get(span?.moduleName() ?? state.module);
  const firstRun = module && module.span !== null ? spanById(module.span) : undefined;
  const contents =
    span && span.category !== "module"
      ? spanDetails(span)
      : module
        ? moduleDetails(module, span ?? firstRun)
        : changesByName().has(state.module) && [
            el("h2", swatch("trend-removed"), state.module),
            detailSection("Change", changeOf(state.module)),
          ];
  if (!contents) return [];
  const close = titled(link("a.close", { module: "", span: "" }, "×"), "Close");
  close.ariaLabel = "Close";
  return [close, ...contents];
}
