// Inside modules' bodies: the slow lines, and what they called.
/** @import {Callee, Line} from "./data.js" */
import { drawing, modulesByName, report } from "./data.js";
import { el, link, selecting, shortList, titled } from "./dom.js";
import { marked, prose } from "./highlight.js";
import { moduleLink } from "./links.js";
import { RowTable } from "./rows.js";
import { state } from "./state.js";
import { countText, millisecondsText, timeText } from "./words.js";

const NOT_RECORDED = "Lines and callees were not recorded. `importtrace run --lines` records them.";

/** @param {Line} line */
export function placeOf({ module, line, last_line: last }) {
  return `${module}:${line}${last > line ? `–${last}` : ""}`;
}

/** @param {Line} line */
function sourceOf({ source }) {
  return source ? el("code", marked(source)) : el("span.faint", "The source cannot be read.");
}

/** @param {Line} line */
export function lineChoices(line) {
  return { module: line.module, line: placeOf(line) };
}

/**
 * @param {number} count
 * @param {string} noun
 */
function leftOutNote(count, noun) {
  const text = `The page leaves out ${countText(count, `quicker ${noun}`)}, which \`report --json\` has.`;
  return count && el("span.faint", prose(text));
}

/** @param {string} help */
function timeColumn(help) {
  const value = (/** @type {{self_us: number}} */ row) => row.self_us;
  return { key: "self", title: "Self", help, value, write: millisecondsText };
}

export function lineTable() {
  return new RowTable({
    items: report.lines,
    titles: ["Line", "Where"],
    columns: [timeColumn("With the functions that it called, without the modules it imported")],
    whenEmpty: report.lines_recorded ? "No line was slow enough to be recorded." : NOT_RECORDED,
    name: (/** @type {Line} */ line) => `${placeOf(line)} ${line.source ?? ""}`,
    isPicked: (line, modules) => modules.has(line.module),
    leftOut: leftOutNote(drawing.linesLeftOut, "line"),
    choose: lineChoices,
    describe: (line) => ({
      label: sourceOf(line),
      remark: titled(el("span", marked(placeOf(line))), line.file),
    }),
  });
}

/** @param {Callee} callee */
function linesCalling({ name }) {
  return report.lines.filter(({ calls }) => calls.includes(name));
}

export function calleeTable() {
  /** @type {["count" | "modules", string, string][]} */
  const counts = [
    ["count", "Calls", "From modules' bodies"],
    ["modules", "Modules", "That called it"],
  ];
  return new RowTable({
    items: report.callees,
    columns: [
      timeColumn("In all its calls, without the modules it imported"),
      ...counts.map(([key, title, help]) => {
        return { key, title, help, value: (/** @type {Callee} */ c) => c[key], write: countText };
      }),
    ],
    whenEmpty: report.lines_recorded
      ? "The trace has no call that took long enough to list."
      : NOT_RECORDED,
    name: (callee) => callee.name,
    isPicked: (callee, modules) => linesCalling(callee).some(({ module }) => modules.has(module)),
    leftOut: leftOutNote(drawing.calleesLeftOut, "callee"),
    choose: ({ name }) => ({ callee: name }),
    describe: ({ name }) => ({ label: marked(name), remark: "" }),
  });
}

/**
 * @param {Line[]} lines
 * @param {boolean} ofOneModule
 */
function lineList(lines, ofOneModule) {
  const render = (/** @type {Line} */ line) => {
    const { module, callee } = line;
    const item = el(
      "li",
      el(
        "span.faint",
        !ofOneModule && [moduleLink(module), ", "],
        titled(el("span", `line ${line.line}`), line.file),
        ofOneModule && callee && [", calls ", link("a", { callee }, callee)],
      ),
      el("b.number", timeText(line.self_us)),
      sourceOf(line),
    );
    item.style.setProperty("--share", String(line.self_us / (lines[0].self_us || 1)));
    return selecting(item, lineChoices(line));
  };
  return lines.length ? shortList("ul.lines", lines, 5, render) : [];
}

/** @param {string} name of a module */
export function slowLinesOf(name) {
  const lines = report.lines.filter(({ module }) => module === name);
  const body = modulesByName.get(name)?.phases_us.body ?? 0;
  const rest = lines.reduce((left, line) => left - line.self_us, body);
  const others = lines.length && el("p.faint", `${timeText(Math.max(rest, 0))} in other lines`);
  return [...lineList(lines, true), ...(others ? [others] : [])];
}

/** @param {Callee} callee */
export function callersOf(callee) {
  const lines = linesCalling(callee);
  const unlisted = callee.modules - new Set(lines.map(({ module }) => module)).size;
  const rest = `Its calls from ${countText(unlisted, "other module")} were on lines too quick to list.`;
  return [...lineList(lines, false), ...(unlisted > 0 ? [el("p.faint", rest)] : [])];
}

/** The selected line, which may be far down the list of its module. */
export function selectedLine() {
  const line = report.lines.find((each) => placeOf(each) === state.line);
  return line ? lineList([line], true) : [];
}

/** The slowest line, or else how to find it where one body takes much of the time. */
export function bodiesAlert() {
  const { lines_hint: hint, lines } = report;
  if (!lines.length) return hint && el("p.alert.info", el("b", "Lines"), el("span", prose(hint)));
  return el(
    "p.alert.info",
    el(
      "b",
      link(
        "a",
        { view: "table", rows: "lines", sort: "", ...lineChoices(lines[0]) },
        "Slowest line",
      ),
    ),
    el("span", `${timeText(lines[0].self_us)} at ${placeOf(lines[0])}: `, sourceOf(lines[0])),
  );
}
