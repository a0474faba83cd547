// The timeline: every span, on a lane for each thread of each process.
/** @import {Box, Lane, Scene} from "./boxes.js" */
/** @import {Span, Thread} from "./spans.js" */
import { ROW_HEIGHT, addBox, addLane } from "./boxes.js";
import { drawing, modulesByName, report } from "./data.js";
import { el, part, switcher } from "./dom.js";
import { ownerLegend } from "./flame.js";
import { isFound } from "./highlight.js";
import { legendEntry } from "./colours.js";
import { LANDMARK_NOUNS, landmarkControls, landmarkKind, pinnedKind } from "./landmarks.js";
import { allThreads, spanById } from "./spans.js";
import { scrollChoice } from "./scroll.js";
import { go, state } from "./state.js";
import { countText, dotted, timeText } from "./words.js";

/** Each module sits in a statement, a loader call and a body. Thin, they leave room for depth. */
const WRAPPER_HEIGHT = 3;
const EVENTS = ["effect", "lazy", "syscall", "mark"];

/** @param {Span} span */
export function spanTitle(span) {
  const { category, name } = span;
  if (category === "gc") return "garbage collection";
  if (category === "lock") return `wait for ${name || "the import lock"}`;
  if (category === "resolve") return `resolve ${name}`;
  if (category === "finder") return `${name} ${span.text("entry")}`.trim();
  if (category === "syscall") return `${name} ${span.text("path")}`.trim();
  return span.text("@label") || name;
}

/** @param {Span} span */
export function spanKind(span) {
  const isHit = span.category === "import" && span.text("result") === "hit";
  /** @type {Record<string, string>} */
  const kinds = {
    finder: "finder call",
    loader: "loader step",
    resolve: "level resolution",
    effect: "side effect",
    lazy: "lazy declaration",
    startup: ".pth file",
    gc: "pause",
    lock: "lock wait",
  };
  return isHit ? "hit in sys.modules" : (kinds[span.category] ?? span.category);
}

/** Packages and phases take turns, since there are not enough colours to keep both apart. */
function showsPhases() {
  return state["timeline-colour"] === "phase";
}

export function timelineKey() {
  return `timeline ${showsPhases()}`;
}

/**
 * @param {Span} span
 * @param {boolean} wraps
 */
function spanColour(span, wraps) {
  if (span.category === "module")
    return (!showsPhases() && modulesByName.get(span.name)?.paint) || "plain";
  if (wraps) return "wrapper";
  if (span.category === "resolve") return "pin";
  if (EVENTS.includes(span.category)) return "event";
  return showsPhases() ? `phase-${drawing.phaseNames[span.phase]}` : "pause";
}

/**
 * @param {Lane[]} lanes
 * @param {Thread} thread
 */
function addThread(lanes, { process, timeline, track, spans }) {
  const lane = addLane(
    lanes,
    dotted(report.processes.length > 1 && `${process.role} ${process.pid}`, track.name),
    report.processes.length > 1 ? dotted(process.forked && "forked", process.command) : "",
  );
  lane.lateFrom = timeline.start + (timeline.lateAfter ?? Infinity);
  const wrappers = new Set();
  for (const span of spans)
    if (span.category === "module")
      for (let outer = span.parent; outer && outer !== span.during; outer = outer.parent)
        wrappers.add(outer);
  /** @type {Box | undefined} */
  let parent;
  for (const span of spans) {
    while (parent && parent.source !== span.parent?.id) parent = parent.parent;
    const outcome = span.text("@outcome");
    const wraps = wrappers.has(span) && span.category !== "startup";
    parent = addBox(lane, parent, {
      start: span.start,
      end: span.end,
      height: wraps ? WRAPPER_HEIGHT : ROW_HEIGHT,
      label: spanTitle(span),
      module: span.category === "module" ? span.name : "",
      colour: outcome === "failed" ? "failed" : spanColour(span, wraps),
      striped: outcome === "unfinished",
      pale: !wraps && outcome !== "failed" && ["resolve", ...EVENTS].includes(span.category),
      source: span.id,
    });
    const failed = outcome === "failed" && span.category === "import";
    if (failed || (outcome && drawing.links.in_progress.includes(span.id))) lane.flags.push(parent);
    const kind = failed ? "failed" : landmarkKind(span);
    if (kind && !lane.landmarks.has(kind)) lane.landmarks.set(kind, []);
    if (kind) lane.landmarks.get(kind)?.push(parent);
  }
}

/** @param {Box} box */
function describeSpan(box) {
  const span = spanById(box.source);
  const outcome = span.text("@problem");
  const waited = span.end - span.start - span.duration;
  return [
    el("b", box.label),
    el(
      "p.faint",
      dotted(
        spanKind(span),
        span.text("@late"),
        span.text("@site") || (span.during && `in ${span.during.name}`),
      ),
    ),
    el("p", dotted(span.duration && timeText(span.duration), `at ${timeText(span.start)}`)),
    waited > span.duration / 10 + 1 &&
      el("p.faint", `Its box includes ${timeText(waited)} of waiting for a core.`),
    outcome && el("p.bad", outcome),
  ];
}

/** @returns {Scene} */
export function timelineScene() {
  /** @type {Lane[]} */
  const lanes = [];
  for (const { role } of report.roles)
    for (const thread of allThreads()) if (thread.process.role === role) addThread(lanes, thread);
  return {
    name: "timeline",
    lanes,
    extent: lanes.reduce((extent, { roots }) => Math.max(extent, roots.at(-1)?.end ?? 0), 0),
    unit: "time",
    whenEmpty: "Nothing was imported while tracing.",
    pinned: () => pinnedKind(lanes),
    choose: (box) => ({ span: String(box.source), module: spanById(box.source).moduleName() }),
    describe: describeSpan,
    isSelected: (box) =>
      state.span ? box.source === Number(state.span) : !!box.module && box.module === state.module,
    isFound: (box) => isFound(box.label),
    valueOf: (box) => timeText(spanById(box.source).duration),
  };
}

/**
 * One deep lane can push all the others out of sight.
 * @param {Lane[]} lanes
 */
function laneMenu(lanes) {
  const options = lanes.map(({ title, note }) => el("option", dotted(title, note)));
  const menu = /** @type {HTMLSelectElement} */ (
    el("select", el("option", `Go to one of ${lanes.length} tracks`), options)
  );
  Object.assign(menu, { id: "track", ariaLabel: "Track" });
  menu.addEventListener("change", () =>
    go(scrollChoice("timeline", lanes[menu.selectedIndex - 1]?.top ?? 0)),
  );
  return menu;
}

/**
 * The menu names a track that is in view, whose own title may have scrolled away.
 * @param {{lanes: Lane[]}} scene
 */
export function refreshLaneMenu({ lanes }) {
  const chart = part("chart");
  chart.onscroll = () => refreshLaneMenu({ lanes });
  const menu = document.getElementById("track");
  if (!(menu instanceof HTMLSelectElement)) return;
  const { scrollTop: top, clientHeight: height } = chart;
  const chosen = lanes[menu.selectedIndex - 1];
  if (chosen && chosen.bottom > top && chosen.top < top + height) return;
  menu.selectedIndex = top && lanes.findIndex(({ bottom }) => bottom > top + height / 3) + 1;
}

export function leftOutWarning() {
  const leftOut = `${countText(drawing.spansLeftOut, "span")} under ${timeText(drawing.shortestSpan)}`;
  return (
    drawing.spansLeftOut &&
    el("span.warn", `${leftOut} are left out, to keep the page quick. The totals include them.`)
  );
}

/** @param {Scene} scene */
export function timelineControls({ lanes }) {
  const colours = switcher("timeline-colour", [
    ["", "By package", "Colours show whose code each module is"],
    ["phase", "By phase", "Colours show what kind of work each step is"],
  ]);
  return [
    lanes.length > 1 && laneMenu(lanes),
    landmarkControls(lanes),
    !report.from_log && colours,
    leftOutWarning(),
  ];
}

/** @param {Scene} scene */
export function timelineLegend(scene) {
  const { lanes } = scene;
  const steps = drawing.phaseNames.map(
    (name, phase) =>
      report.phases_us[name] && legendEntry([`phase-${name}`], drawing.phaseLabels[phase]),
  );
  const pinned = pinnedKind(lanes);
  return [
    ...(showsPhases() ? [legendEntry(["plain"], "module"), ...steps] : []),
    ...ownerLegend(scene),
    pinned && legendEntry(["pin"], LANDMARK_NOUNS[pinned], "i.swatch.small"),
    lanes.some(({ lateFrom }) => lateFrom < Infinity) &&
      legendEntry(["late"], "after start-up", "i.swatch.shade"),
    report.processes.some(({ queued_us: waited, total_us: total }) => waited > total / 10) &&
      el("span", "Widths include waits for a core."),
  ];
}
