// What changed between two traces: the answer, and both flame graphs on one scale.
/** @import {Box, Lane, Scene} from "./boxes.js" */
/** @import {Cause, Diff, Frame, Side} from "./data.js" */
import { addLane } from "./boxes.js";
import { changeText, changesByName } from "./changes.js";
import { causeKey, data } from "./data.js";
import { el, shortList, titled } from "./dom.js";
import { flameBehaviour, layOutFlame } from "./flame.js";
import { marked } from "./highlight.js";
import { noteAlert } from "./links.js";
import { legendEntry, swatch } from "./colours.js";
import { pickLink } from "./picks.js";
import { countText, dotted, shareText, signedTimeText, timeText } from "./words.js";

/** The part of the axis between the two graphs. */
const SIDE_GAP = 0.02;

/** @type {Record<string, string>} */
const VERDICT_LABELS = {
  unknown: "too few runs to tell a change from noise",
  noise: "within the noise",
  slower: "slower, beyond the noise",
  faster: "faster, beyond the noise",
};

/**
 * @param {string} title
 * @param {Side} side
 * @param {number} longest
 */
function sideRow(title, side, longest) {
  const bar = swatch(title === "Before" ? "plain" : "match", "i");
  bar.style.width = `${(100 * side.time) / (longest || 1)}%`;
  const range = `median of ${side.runs} runs, ${timeText(side.least)} to ${timeText(side.most)}`;
  return [
    el("span.faint", title),
    el("span.bar", bar),
    el("b.number", timeText(side.time)),
    el(
      "span.faint.clip.source",
      titled(el("code", side.path), side.path),
      " · ",
      dotted(countText(side.modules, "module"), side.runs > 1 && range),
    ),
  ];
}

/** @param {Diff} diff */
function verdictCard({ before, after, change, verdict, comparable }) {
  const longest = Math.max(before.time, after.time);
  const tone = verdict === "noise" || !change ? "" : change > 0 ? ".grew" : ".shrank";
  const share = before.time ? shareText(Math.abs(change), before.time) : "";
  return el(
    "div.card",
    el("h2", "Import time", comparable && el("span.faint.clip", VERDICT_LABELS[verdict])),
    el(
      "h1",
      comparable ? el(`b${tone}`, signedTimeText(change)) : "Not compared",
      comparable && change && share && ` ${share} ${change > 0 ? "more" : "less"}`,
    ),
    el("div.sides", sideRow("Before", before, longest), sideRow("After", after, longest)),
  );
}

/** @param {Cause} cause */
function causeRow(cause) {
  const [place, source] = cause.chain.at(-1) ?? ["", cause.modules[0]];
  const isAdded = cause.trend === "added";
  return pickLink("a.cause", causeKey(cause), [
    el(
      isAdded ? "b.grew.number" : "b.shrank.number",
      signedTimeText(isAdded ? cause.time : -cause.time),
    ),
    el("code.clip", marked(source)),
    titled(el("span.faint.clip", marked(place)), place),
    el("span.faint.number", countText(cause.modules.length, "module")),
  ]);
}

/** @param {Diff} diff */
function causesCard({ causes, added, removed }) {
  const costliest = causes.toSorted((a, b) => b.time - a.time);
  const counts = `${countText(added, "module")} added, ${countText(removed)} removed`;
  return el(
    "div.card",
    el("h2", "Imports that came and went", causes.length && el("span.faint", counts)),
    causes.length
      ? el("div.causes", shortList("div", costliest, 4, causeRow))
      : el("p.empty", "Both load the same modules."),
  );
}

/** @param {Diff} diff */
export function diffPanel(diff) {
  const cards = [verdictCard(diff), diff.comparable && causesCard(diff)];
  return [el("div.answer", cards), diff.notes.map(noteAlert)];
}

/**
 * @param {Frame[]} frames
 * @param {string} title of the root
 * @returns {Frame[]}
 */
function colouredByTrend(frames, title) {
  return frames.map(([name, depth, time, self, memory, , moduleState]) => {
    const trend = (moduleState && changesByName().get(name)?.trend) || "same";
    const colour = depth ? `trend-${trend}` : "plain";
    return [depth ? name : title, depth, time, self, memory, colour, moduleState];
  });
}

/** @param {Box} box */
function describeChange(box) {
  const change = box.module && changesByName().get(box.module);
  return [
    el("b", box.label),
    el("p", `${timeText(box.end - box.start)} in total`),
    change && el("p.faint", changeText(change)),
  ];
}

/**
 * @param {Diff} diff
 * @returns {Scene}
 */
export function diffScene(diff) {
  /** @type {Lane[]} */
  const lanes = [];
  const lane = addLane(lanes, "", "");
  const before = colouredByTrend(diff.flameBefore, "Before");
  const after = colouredByTrend(data.flames.first, "After");
  const gap = SIDE_GAP * (before[0][2] + after[0][2]);
  const middle = layOutFlame(lane, before, "time", 0) + gap;
  const extent = layOutFlame(lane, after, "time", middle);
  return { ...flameBehaviour("time"), lanes, extent, describe: describeChange, unruled: true };
}

export function diffLegend() {
  return [
    legendEntry(["trend-added"], "added"),
    legendEntry(["trend-slower"], "slower"),
    legendEntry(["trend-same"], "no notable change"),
    legendEntry(["trend-faster"], "faster"),
    legendEntry(["trend-removed"], "removed"),
  ];
}
