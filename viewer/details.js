// The side panel: all that is known about the selected module or span.
/** @import {LoadCost, Module, Row} from "./data.js" */
/** @import {Content} from "./dom.js" */
/** @import {Span} from "./spans.js" */
import { callersOf, selectedLine, slowLinesOf } from "./bodies.js";
import { changeOf, changeText, changesByName } from "./changes.js";
import { data, modulesByName, neverUsedNames, report } from "./data.js";
import {
  chainTo,
  effectsOf,
  importersOf,
  lazyHistoryOf,
  loadList,
  moduleList,
  resolutionItem,
  resolutionsOf,
  searchOf,
} from "./details_lists.js";
import { el, link, shortList, titled } from "./dom.js";
import { findingsAbout } from "./findings.js";
import { spreadText } from "./fleet.js";
import { marked, prose } from "./highlight.js";
import { moduleLink, spanLink } from "./links.js";
import { swatch } from "./colours.js";
import { phaseSplit } from "./phases.js";
import { loadOf, loadsOf, spanById, spanInAddress } from "./spans.js";
import { state } from "./state.js";
import { spanKind, spanTitle } from "./timeline.js";
import { whoseText } from "./whose.js";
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

/**
 * Of those that have a value.
 * @param {[label: string, value: Content][]} facts
 */
function factList(facts) {
  return el(
    "dl",
    facts.flatMap(([label, value]) => (value ? [el("dt", label), el("dd", value)] : [])),
  );
}

/**
 * Of the profile, rather than of one span.
 * @param {[label: string, value: string][]} figures
 */
function profileFigures(figures) {
  return el("div", figureRow(figures), whoseText() && el("p.whose", `Figures of ${whoseText()}.`));
}

/** @param {Row} row */
function costFigures(row) {
  return profileFigures([
    ["self", timeText(row.self_us)],
    ["total", timeText(row.total_us)],
    ["retained", timeText(row.retained_us)],
  ]);
}

/**
 * @param {number} modules
 * @param {number} memory
 */
function extentText(modules, memory) {
  return dotted(countText(modules, "module"), memory && memoryText(memory));
}

/** @param {Module} module */
function moduleCosts(module) {
  const spread = module.per_process;
  const ran = report.modules.includes(module);
  const hasUse = report.never_used && ran && module.state === "loaded";
  return [
    costFigures(module),
    factList([
      ["Summed over", module.runs > 1 && countText(module.runs, "load")],
      [
        "Self in each",
        spread.count > 1 && `${spreadText(spread)}, of ${countText(spread.count, "process")}`,
      ],
      ["Retains", ran && extentText(module.retained_modules, module.retained_memory_kb)],
      ["Goes with", module.retained_by && moduleLink(module.retained_by)],
      ["Own memory", module.memory_kb > 0 && memoryText(module.memory_kb)],
      ["Hits", countText(module.hits)],
      ["Used", hasUse && (neverUsedNames.has(module.name) ? "never" : "yes")],
    ]),
  ];
}

/**
 * One of a module's several loads.
 * @param {Span} span
 * @param {LoadCost} cost
 */
function loadCosts(span, cost) {
  return [
    figureRow([
      ["self", timeText(cost.self_us)],
      ["total", timeText(cost.total_us)],
      ["began at", timeText(span.start)],
    ]),
    factList([
      ["This load", threadText(span)],
      ["Own memory", cost.memory_kb > 0 && memoryText(cost.memory_kb)],
      ["All loads", moduleLink(span.name)],
    ]),
  ];
}

/** @param {Span} span */
function threadText({ thread: { process, track } }) {
  const role = report.processes.length > 1 ? process.role : "process";
  return `${role} ${process.pid}, ${track.name}`;
}

/**
 * @param {Module} module
 * @param {Span | undefined} chosen one load of it; otherwise the figures are of all
 * @returns {Content[]}
 */
function moduleDetails(module, chosen) {
  const span = chosen ?? (module.span === null ? undefined : spanById(module.span));
  const several = loadsOf(module.name).length > 1;
  const cost = chosen && (loadOf(chosen).cost ?? (several ? module : undefined));
  const costs = chosen && cost ? loadCosts(chosen, cost) : moduleCosts(module);
  const outcome = span?.text("@problem");
  const bytecode = span?.text("bytecode");
  const toFlame = { view: "flame", module: module.name };
  const findings = findingsAbout(module.name);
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
    span?.text("origin") && el("p", el("code", marked(span.text("origin")))),
    outcome && el("p.bad", prose(outcome)),
    span && el("p.places", link("a", toFlame, "Flame graph"), spanLink(span, "Timeline")),
    detailSection("Selected line", selectedLine()),
    span ? costs : el("p", countText(module.hits, "hit"), " in sys.modules"),
    detailSection("Change", changeOf(module.name)),
    detailSection("Findings", findings.length ? shortList("div", findings, 5, (p) => p) : []),
    detailSection(cost ? "Slow lines, in all loads" : "Slow lines", slowLinesOf(module.name)),
    detailSection("Phases", phaseSplit((cost ?? module).phases_us)),
    !cost && several && detailSection("Each load", loadList(module, threadText)),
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
  const resolution = span.category === "resolve" ? span : span.resolution;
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
    el("p.faint", dotted(spanKind(span), span.text("@late"), threadText(span))),
    outcome && el("p.bad", prose(outcome)),
    module && el("p", "Module ", moduleLink(module.name)),
    el("p.places", spanLink(span, "Timeline")),
    figureRow([
      resolution === span ? ["level", span.text("level")] : ["took", timeText(span.duration)],
      ["began at", timeText(span.start)],
    ]),
    resolution && detailSection("Level resolution", [el("ul", resolutionItem(resolution))]),
    detailSection("As recorded", facts.length ? [el("dl", facts)] : []),
    detailSection("Chain from the entry point", chainTo(span)),
  ];
}

/** @param {string} name */
function packageDetails(name) {
  const row = report.packages.find((each) => each.name === name);
  const change = data.diff?.packages.find((each) => each.name === name);
  if (!row && !change) return undefined;
  const modules = report.modules.filter((module) => module.name.split(".")[0] === name);
  return [
    el("h2", swatch(row?.paint ?? `trend-${change?.trend}`), name),
    el("p.faint", dotted("package", row && OWNER_LABELS[row.owner])),
    row && costFigures(row),
    row &&
      factList([
        ["Holds", extentText(row.module_count, row.memory_kb)],
        ["Retains", extentText(row.retained_modules, row.retained_memory_kb)],
        ["CPU", row.cpu_us && timeText(row.cpu_us)],
        ["Hits", countText(row.hits)],
      ]),
    change && detailSection("Change", [el("p", changeText(change))]),
    detailSection("Its modules, by self time", moduleList(modules)),
  ];
}

/** @param {string} name */
function calleeDetails(name) {
  const callee = report.callees.find((each) => each.name === name);
  return (
    callee && [
      el("h2", name),
      el("p.faint", "called by modules' bodies"),
      profileFigures([
        ["self", timeText(callee.self_us)],
        ["calls", countText(callee.count)],
        ["modules", countText(callee.modules)],
      ]),
      detailSection("Slow lines that call it", callersOf(callee)),
    ]
  );
}

function selectedDetails() {
  if (state.package) return packageDetails(state.package);
  if (state.callee) return calleeDetails(state.callee);
  const span = spanInAddress(state.span);
  if (span && span.category !== "module") return spanDetails(span);
  const module = modulesByName.get(span?.name ?? state.module);
  if (module) return moduleDetails(module, span);
  return (
    changesByName.has(state.module) && [
      el("h2", swatch(`trend-${changesByName.get(state.module)?.trend}`), state.module),
      detailSection("Change", changeOf(state.module)),
    ]
  );
}

/** @returns {Content[]} nothing, if nothing is selected */
export function selectionDetails() {
  const contents = selectedDetails();
  if (!contents) return [];
  const close = titled(link("a.close", { module: "" }, "×"), "Close");
  close.ariaLabel = "Close";
  return [close, ...contents];
}
