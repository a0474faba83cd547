// Figures for each run and each process, and the imports that came after start-up.
/** @import {Late, Process, Role, Run, Spread} from "./data.js" */
/** @import {Content} from "./dom.js" */
import { drawing, report } from "./data.js";
import { el, link, shortList, titled } from "./dom.js";
import { marked, prose } from "./highlight.js";
import { spanLink, statementOf } from "./links.js";
import { spanById } from "./spans.js";
import { countText, dotted, memoryText, timeText } from "./words.js";

const MOST_IN_OVERVIEW = 6;
const LATE_IN_OVERVIEW = 2;
const FIRST_ROWS = 20;

/** @type {Record<string, string>} */
const ENDING_LABELS = {
  exception: "died of an exception",
  signal: "died of a signal",
  unknown: "ending not seen",
  "exec-untraced": "exec, not traced",
  "exec-other": "exec of another program",
  stopped: "recording stopped",
  "cut-short": "recording cut short",
};

/** The indexes of the processes, role by role. */
export function processesByRole() {
  const { roles, processes } = report;
  return roles.map((role) => ({
    role,
    indexes: [...processes.keys()].filter((index) => processes[index].role === role.role),
  }));
}

/** @param {Spread} spread */
export function spreadText({ count, p50_us: p50, p95_us: p95 }) {
  return count > 1 ? `median ${timeText(p50)}, p95 ${timeText(p95)}` : timeText(p50);
}

/**
 * A time, with a bar for its share of the longest.
 * @param {number} time
 * @param {number} longest
 */
function timeCell(time, longest) {
  const cell = el("b.number.sorted", timeText(time));
  cell.style.setProperty("--share", String(time / (longest || 1)));
  return cell;
}

/**
 * @template Item
 * @param {string[]} headings of a name, three figures and a remark
 * @param {Item[]} items
 * @param {(item: Item) => Content[]} cells
 */
function figureList(headings, items, cells) {
  const row = (/** @type {string} */ selector, /** @type {Content[]} */ contents) =>
    el(
      selector,
      contents.map((content) => (content instanceof Element ? content : el("span", content))),
    );
  return [
    row("div.record.heading", headings),
    ...shortList("div", items, FIRST_ROWS, (item) => row("div.record", cells(item))),
  ];
}

/** @param {number[]} times */
function longestOf(times) {
  return times.reduce((most, time) => Math.max(most, time), 0);
}

/** @param {Run[]} runs */
function runsSection(runs) {
  const longest = longestOf(runs.map((run) => run.total_us));
  return el(
    "section.runs",
    el("h2", countText(runs.length, "run")),
    figureList(["Run", "Importing", "Modules", "Processes", ""], runs, (run) => [
      run.name,
      timeCell(run.total_us, longest),
      countText(run.module_count),
      countText(run.processes),
      [
        run.median && el("span", "The median, which the other views show. "),
        run.gap && el("span.bad", `Incomplete: ${run.gap}.`),
      ],
    ]),
  );
}

/** @param {number} index */
function processLink(index) {
  const { pid } = report.processes[index];
  const first = drawing.timelines[index].tracks[0]?.spans[0];
  return first ? spanLink(spanById(first[0]), `Process ${pid}`) : `Process ${pid}`;
}

/** @param {{role: Role, indexes: number[]}} group */
function roleSection({ role, indexes }) {
  const longest = longestOf(report.processes.map((process) => process.total_us));
  const late = role.late.p95_us && `late: ${spreadText(role.late)}`;
  return el(
    "section.role",
    el(
      "h2",
      countText(indexes.length, `${role.role} process`),
      el("span.faint", dotted(spreadText(role.per_process), late)),
    ),
    figureList(["Process", "Importing", "Modules", "Memory", "Command"], indexes, (index) => {
      const process = report.processes[index];
      const { ending } = report.evidence.processes[index];
      const tone = ending === "exception" || ending === "signal" ? ".bad" : "";
      return [
        el("span", processLink(index)),
        timeCell(process.total_us, longest),
        countText(process.module_count),
        process.memory_kb ? memoryText(process.memory_kb) : "–",
        [
          el("code", process.command),
          process.queued_us > process.total_us / 10 &&
            el("span.badge", `also waited ${timeText(process.queued_us)} for a core`),
          ending !== "finished" && el(`span.badge${tone}`, ENDING_LABELS[ending] ?? ending),
        ],
      ];
    }),
  );
}

/** @param {Late[]} late */
function lateSection(late) {
  const longest = longestOf(late.map((each) => each.per_process.p50_us));
  const headings = ["Where", "Median", "Modules", late[0].paid_by ? "Paid by" : "", "Statement"];
  return el(
    "section.late",
    el(
      "h2",
      countText(late.length, "late import"),
      el(
        "span.faint",
        prose("After start-up. `importtrace preload TRACE` loads them ahead of time."),
      ),
    ),
    figureList(headings, late, (each) => {
      const { module_count: modules, per_process: spread } = each;
      const span = spanById(each.span);
      return [
        spanLink(span, span.place()),
        titled(timeCell(spread.p50_us, longest), spreadText(spread)),
        countText(modules),
        el("span.payers", each.paid_by),
        span.category === "import" ? statementOf(span) : marked(`runs ${span.name}`),
      ];
    }),
  );
}

export function fleetTitle() {
  const { runs, late } = report;
  if (report.processes.length > 1) return "Processes";
  return runs.length ? "Runs" : late.length ? "Late imports" : undefined;
}

export function fleetPanel() {
  const { runs, late } = report;
  return [
    runs.length && runsSection(runs),
    late.length && lateSection(late),
    processesByRole().map(roleSection),
  ];
}

/**
 * @param {string} title
 * @param {[label: string, figure: string][]} figures
 */
function figuresAlert(title, figures, most = MOST_IN_OVERVIEW) {
  const more = figures.length - most;
  return el(
    "p.alert.info",
    el("b", link("a", { view: "processes" }, title)),
    el(
      "span.each",
      figures
        .slice(0, most)
        .map(([label, figure]) => el("span", el("span.faint", `${label} `), figure)),
      more > 0 && link("a", { view: "processes" }, `and ${countText(more)} more`),
    ),
  );
}

/** For the overview. Where the processes are many, their roles stand for them. */
export function fleetAlerts() {
  const { runs, processes, roles, late } = report;
  const ofProcess = (/** @type {Process} */ { role, pid, total_us: time }) =>
    /** @type {[string, string]} */ ([`${role} ${pid}`, timeText(time)]);
  return [
    runs.length &&
      figuresAlert(
        countText(runs.length, "run"),
        runs.map(({ name, total_us: time, median, gap }) => [
          name,
          timeText(time) + (gap ? " (incomplete)" : median ? " (shown)" : ""),
        ]),
      ),
    processes.length > 1 &&
      figuresAlert(
        countText(processes.length, "process"),
        processes.length <= MOST_IN_OVERVIEW
          ? processes.map(ofProcess)
          : roles.map(({ role, per_process: each }) => [
              `${each.count} × ${role}`,
              spreadText(each),
            ]),
      ),
    late.length &&
      figuresAlert(
        countText(late.length, "late import"),
        late.map((each) => [
          each.module,
          timeText(each.per_process.p50_us) + (each.paid_by ? ` in ${each.paid_by}` : ""),
        ]),
        LATE_IN_OVERVIEW,
      ),
  ];
}
