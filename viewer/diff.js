// What changed between two traces: the answer, and both flame graphs on one scale.
/** @import {Box, Lane, Scene} from "./boxes.js" */
/** @import {Cause, Diff, Frame, RoleChange, Side} from "./data.js" */
import { addLane } from "./boxes.js";
import { changeText, changesByName, changesTable, trendText } from "./changes.js";
import { causeKey, causes, data, drawing } from "./data.js";
import { el, shortList, titled } from "./dom.js";
import { flameBehaviour, layOutFlame } from "./flame.js";
import { marked, prose } from "./highlight.js";
import { legendEntry, swatch } from "./colours.js";
import { pickLink } from "./picks.js";
import { countText, dotted, shareText, signedTimeText, timeText } from "./words.js";

/** The part of the axis between the two graphs. */
const SIDE_GAP = 0.02;

/** @type {Record<string, string>} */
const VERDICT_LABELS = { unknown: "may be noise", noise: "within the noise" };

/**
 * @param {string} title
 * @param {Side} side
 * @param {number} longest or 0, where lengths would mislead
 */
function sideRow(title, side, longest) {
  const bar = swatch(title === "Before" ? "plain" : "match", "i");
  bar.style.width = `${(100 * side.total_us) / (longest || Infinity)}%`;
  const each = side.times_us.map((time) => timeText(time)).join(", ");
  const isCut = side.alerts.some(({ incomplete }) => incomplete);
  return [
    el("span.faint", title),
    isCut ? el("span.bad", "incomplete") : el("span.bar", bar),
    el(isCut ? "span.faint.number" : "b.number", timeText(side.total_us)),
    el(
      "span.faint.clip.source",
      dotted(
        countText(side.modules, "module"),
        side.runs > 1 && `median of ${side.runs} runs: ${each}`,
      ),
      " · ",
      el("code", side.path),
    ),
  ];
}

/** @param {Diff} diff */
function turnoverText(diff) {
  const [added, removed] = [diff.added.length, diff.removed.length];
  if (added && removed) return `${countText(added, "module")} added, ${countText(removed)} removed`;
  return `${countText(added + removed, "module")} ${added ? "added" : "removed"}`;
}

/**
 * Only what the runs can show: a time where it is beyond the noise, and else the modules.
 * @param {Diff} diff
 */
export function diffHeadline(diff) {
  const { comparable, alike } = diff;
  const { verdict, change_us: change } = diff.total;
  if (!comparable) return "Not compared";
  if (verdict === "slower" || verdict === "faster") return signedTimeText(change);
  if (diff.added.length || diff.removed.length) return turnoverText(diff);
  return alike ? "No change shown" : "Sums not compared";
}

/** @param {Diff} diff */
function verdictText(diff) {
  const { comparable, alike } = diff;
  const { verdict, change_us: change } = diff.total;
  if (!comparable) return "The runs did not end alike, or one is incomplete. Mend that first.";
  if (!alike) return "The number of processes differs, so only their roles are compared.";
  const differ = `The totals differ by ${timeText(Math.abs(change))}`;
  if (verdict === "noise") return `${differ}, which is within the noise.`;
  if (verdict !== "unknown") return `It is ${verdict}, beyond the noise.`;
  const fewest = Math.min(diff.old.runs, diff.new.runs);
  return (
    `${differ}, but ${fewest > 1 ? `${fewest} runs` : "one run"} cannot tell a change in time ` +
    `from noise. Record both with \`importtrace run --repeat ${diff.least_runs}\` or more.`
  );
}

/** @param {Diff} diff */
function verdictCard(diff) {
  const { old: before, new: after, comparable, alike } = diff;
  const { verdict, change_us: change } = diff.total;
  const longest = comparable && alike ? Math.max(before.total_us, after.total_us) : 0;
  const tone = { slower: ".grew", faster: ".shrank" }[verdict];
  const share = tone && before.total_us && shareText(Math.abs(change), before.total_us);
  return el(
    "div.card",
    el(
      "h1",
      el(`b${tone ?? ".words"}`, diffHeadline(diff)),
      share && ` ${share} ${change > 0 ? "more" : "less"}`,
    ),
    el("p.verdict-text", prose(verdictText(diff))),
    el("div.sides", sideRow("Before", before, longest), sideRow("After", after, longest)),
  );
}

/** @param {RoleChange} role */
function roleAlert(role) {
  const { change_us: change, verdict } = role;
  const side = (/** @type {number} */ count, /** @type {number} */ time) =>
    count
      ? `${count > 1 ? "median " : ""}${timeText(time)} in ${countText(count, "process")}`
      : "none";
  const isCompared = data.diff?.comparable && role.old.count && role.new.count;
  return el(
    "p.alert.info",
    el("b", role.role),
    el("span", `${side(role.old.count, role.old_us)} → ${side(role.new.count, role.new_us)}`),
    isCompared &&
      el("span.faint", VERDICT_LABELS[verdict] ?? `${signedTimeText(change)}, ${verdict}`),
  );
}

/** @param {Cause} cause */
function causeRow(cause) {
  const { place, source } = cause.chain.at(-1) ?? { place: "", source: cause.modules[0] };
  const isAdded = cause.trend === "added";
  return pickLink("a.cause", causeKey(cause), [
    el(
      isAdded ? "b.grew.number" : "b.shrank.number",
      signedTimeText(isAdded ? cause.self_us : -cause.self_us),
    ),
    el("code.clip", marked(source)),
    titled(el("span.faint.where", marked(place)), place),
    el("span.faint.number", countText(cause.modules.length, "module")),
  ]);
}

/** @param {Diff} diff */
function causesCard(diff) {
  const costliest = causes.toSorted((a, b) => b.self_us - a.self_us);
  return el(
    "div.card",
    el("h2", "Imports that came and went", causes.length && el("span.faint", turnoverText(diff))),
    causes.length
      ? el("div.causes", shortList("div", costliest, 4, causeRow))
      : el("p.empty", "Both load the same modules."),
  );
}

/** @param {Diff} diff */
function answerCards(diff) {
  return el("div.answer", verdictCard(diff), diff.comparable && causesCard(diff));
}

/** @param {Diff} diff */
export function diffPanel(diff) {
  return [answerCards(diff), diff.many_processes && diff.per_process.map(roleAlert)];
}

/** @param {Diff} diff */
export function changesPanel(diff) {
  return [answerCards(diff), el("div.sheet", changesTable(diff))];
}

/**
 * @param {Frame[]} frames
 * @param {string} title of the root
 * @returns {Frame[]}
 */
function colouredByTrend(frames, title) {
  return frames.map(([name, depth, time, self, memory, , moduleState]) => {
    const trend = (moduleState && changesByName.get(name)?.trend) || "same";
    const colour = depth ? `trend-${trend}` : "plain";
    return [depth ? name : title, depth, time, self, memory, colour, moduleState];
  });
}

/** @param {Box} box */
function describeChange(box) {
  const change = box.module && changesByName.get(box.module);
  return [
    el("b", box.label),
    el("p", `${timeText(box.end - box.start)} in total`),
    change && el("p.faint", changeText(change)),
  ];
}

/** @returns {Scene} */
export function diffScene() {
  /** @type {Lane[]} */
  const lanes = [];
  const lane = addLane(lanes, "", "");
  const before = colouredByTrend(drawing.flames.before, "Before");
  const after = colouredByTrend(drawing.flames.first, "After");
  const gap = SIDE_GAP * (before[0][2] + after[0][2]);
  const middle = layOutFlame(lane, before, "time", 0) + gap;
  const extent = layOutFlame(lane, after, "time", middle);
  return {
    ...flameBehaviour("time"),
    name: "diff",
    lanes,
    extent,
    describe: describeChange,
    unruled: true,
  };
}

export function diffLegend() {
  const timed = data.diff && ["slower", "faster", "noise"].includes(data.diff.total.verdict);
  return [
    legendEntry(["trend-added"], trendText("added")),
    timed && legendEntry(["trend-slower"], "slower"),
    legendEntry(["trend-same"], timed ? "no notable change" : "times not compared"),
    timed && legendEntry(["trend-faster"], "faster"),
    data.diff?.comparable && legendEntry(["trend-removed"], "removed"),
  ];
}
