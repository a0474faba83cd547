// What tracer/render/page wrote: the JSON of the commands, whose keys docs/json.md describes, and
// what only drawing needs. The types list the keys that the page reads. Times are microseconds.

/**
 * @typedef {{incomplete: boolean, headline: string, detail: string | null}} Alert
 * @typedef {{complete: boolean, troubled: boolean, alerts: Alert[],
 *   processes: {ending: string}[]}} Evidence
 * @typedef {{count: number, p50_us: number, p95_us: number}} Spread Over processes.
 * @typedef {Record<string, number>} Phases By name.
 */

/**
 * @typedef {object} Row A module or a package.
 * @property {string} name
 * @property {"user" | "installed" | "stdlib" | "unknown"} owner
 * @property {number} self_us
 * @property {number} total_us
 * @property {number} retained_us
 * @property {number} retained_modules
 * @property {number} retained_memory_kb
 * @property {number} cpu_us
 * @property {number} memory_kb
 * @property {number} hits
 * @property {string} paint from the drawing: a class of palette.css
 */

/**
 * @typedef {Row & {module_count: number}} Package
 * @typedef {Row & {retained_by: string | null, state: string, runs: number, per_process: Spread,
 *   phases_us: Phases, span: number | null, importers: number[]}} Module
 *   The last two are from the drawing.
 */

/**
 * @typedef {{pid: number, role: string, command: string, python: string | null,
 *   recorder: string | null, forked: boolean, total_us: number, queued_us: number,
 *   module_count: number, memory_kb: number}} Process
 * @typedef {{role: string, per_process: Spread, late: Spread}} Role
 * @typedef {{module: string, module_count: number, per_process: Spread, paid_by: string | null,
 *   span: number}} Late
 * @typedef {{name: string, total_us: number, module_count: number, processes: number,
 *   gap: string | null, median: boolean}} Run
 * @typedef {{module: string, file: string, line: number, last_line: number, source: string | null,
 *   self_us: number, callee: string | null, calls: string[]}} Line
 * @typedef {{name: string, self_us: number, count: number, modules: number}} Callee
 * @typedef {{total_us: number, memory_kb: number, module_count: number,
 *   modules: {name: string}[]}} NeverUsed
 */

/**
 * @typedef {object} Report
 * @property {Evidence} evidence
 * @property {boolean} from_log
 * @property {number} total_us
 * @property {number} module_count
 * @property {number} thread_count
 * @property {string | null} basis
 * @property {string | null} whose
 * @property {number} cpu_us
 * @property {number} memory_kb
 * @property {Phases} phases_us
 * @property {Process[]} processes
 * @property {Role[]} roles
 * @property {Run[]} runs
 * @property {Late[]} late
 * @property {Package[]} packages
 * @property {Module[]} modules
 * @property {Module[]} other_modules
 * @property {boolean} lines_recorded
 * @property {Line[]} lines
 * @property {Callee[]} callees
 * @property {string | null} lines_hint
 * @property {Saving[]} suggestions
 * @property {NeverUsed | null} never_used
 * @property {string[]} notes
 */

/**
 * @typedef {object} Saving
 * @property {number} saved_us
 * @property {number} self_us
 * @property {number} saved_modules
 * @property {number} saved_memory_kb
 * @property {number} cumulative_us
 * @property {boolean} own
 * @property {string[]} modules
 * @property {{text: string}[]} effects
 * @property {string} verdict
 * @property {string} reason
 * @property {number[]} spans from the drawing: one for each statement
 */

/**
 * @typedef {Saving & {total_saved_us: number}} Step
 * @typedef {{owner: string, verdict: string, reason: string, with?: string | null,
 *   keep: string[]}} PlanStatement
 * @typedef {Saving & {folder: string | null, fix_command: string | null,
 *   fix_notes: string[], statements: PlanStatement[], steps: Step[]}} Plan
 * @typedef {{savings: Saving[], saving_count: number, plan: Plan}} Savings
 */

/**
 * @typedef {{place: string, text: string}} Remark
 * @typedef {{kind: string, severity: "error" | "warning" | "note" | "benign", module: string,
 *   message: string, fatal: boolean, evidence: Remark[], facts: Remark[], fix: string | null,
 *   edits: Remark[], command: string | null, patch: string | null, prefer_patch: boolean,
 *   span: number}} Finding
 */

/**
 * @typedef {{path: string, runs: number, total_us: number, times_us: number[], modules: number,
 *   alerts: Alert[]}} Side
 * @typedef {{self_us: number, modules: string[], chain: {place: string, source: string}[]}} Import
 * @typedef {Import & {trend: "added" | "removed"}} Cause
 * @typedef {{old_us: number, new_us: number, change_us: number, verdict: string,
 *   trend: "added" | "removed" | "slower" | "faster" | "same"}} Shift
 * @typedef {Shift & {name: string, notable?: boolean, module?: string,
 *   source?: string | null}} Change
 * @typedef {Shift & {role: string, old: Spread, new: Spread}} RoleChange
 * @typedef {{comparable: boolean, alike: boolean, many_processes: boolean, least_runs: number,
 *   alerts: Alert[], old: Side, new: Side, total: Shift, per_process: RoleChange[],
 *   added: Change[], removed: Change[], added_by: Import[], removed_by: Import[],
 *   modules: Change[], packages: Change[], lines: Change[], callees: Change[],
 *   notes: string[]}} Diff
 */

/**
 * @typedef {[name: string, depth: number, time: number, self: number, memory: number,
 *   paint: string, state: string | null]} Frame Only a module has a state.
 * @typedef {{name: string, spans: number[][]}} Track
 * @typedef {{start: number, lateAfter?: number, tracks: Track[]}} Timeline Of one process.
 * @typedef {string | number | boolean | string[]} Value
 * @typedef {{self_us: number, total_us: number, memory_kb: number, phases_us: Phases}} LoadCost
 */

/**
 * @typedef {object} Links Span ids, each list in the order of the JSON's list of that name.
 * @property {(number | null)[]} modules those of `modules`, then of `other_modules`
 * @property {number[][]} importers of the same. Each takes three numbers: its span, and indexes
 *   in `edgeKinds` and `edgePlaces`
 * @property {number[]} late
 * @property {number[]} in_progress
 * @property {[declaration: number, reification: number | null][]} lazy
 * @property {number[][]} suggestions
 * @property {number[][]} savings
 * @property {number[]} plan
 * @property {number[][]} steps
 * @property {number[]} findings
 */

/**
 * @typedef {object} Drawing
 * @property {string[]} phaseNames
 * @property {string[]} phaseLabels
 * @property {string[]} categories
 * @property {string[]} edgeKinds
 * @property {string[]} edgePlaces
 * @property {{packages: string[], modules: string[]}} paints in the order of the report's
 * @property {Links} links
 * @property {Record<string, Frame[]>} flames each depth first
 * @property {{nodes: [module: string | null, time: number, memory: number][],
 *   arcs: number[][]}} planGraph as tracer/render/page/graphs.c describes it
 * @property {Timeline[]} timelines in the order of the report's processes
 * @property {[module: number, search: number[], resolutions: number[], effects: number[],
 *   cost?: LoadCost][]} loads A module's only load has no cost of its own.
 * @property {[key: string, value: Value][]} facts
 * @property {number} linesLeftOut
 * @property {number} calleesLeftOut
 * @property {number} spansLeftOut
 * @property {number} shortestSpan
 */

/**
 * With a `diff`, all else is of its new side.
 * @type {{report: Report, savings: Savings, doctor: {findings: Finding[], notes: string[]},
 *   diff?: Diff, drawing: Drawing}}
 */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const { report, doctor, drawing } = data;
export const { plan, savings: ranking } = data.savings;
export const allModules = [...report.modules, ...report.other_modules];

/**
 * Gives each item its part of the drawing.
 * @template Item
 * @template {keyof Item} Key
 * @param {Item[]} items
 * @param {Key} key
 * @param {Item[Key][]} values
 */
function attach(items, key, values) {
  items.forEach((item, index) => (item[key] = values[index]));
}

const { paints, links } = drawing;
attach(report.packages, "paint", paints.packages);
attach(allModules, "paint", paints.modules);
attach(allModules, "span", links.modules);
attach(allModules, "importers", links.importers);
attach(report.late, "span", links.late);
attach(report.suggestions, "spans", links.suggestions);
attach(ranking, "spans", links.savings);
attach([plan], "spans", [links.plan]);
attach(plan.steps, "spans", links.steps);
attach(doctor.findings, "span", links.findings);

export const modulesByName = new Map(allModules.map((module) => [module.name, module]));
export const neverUsedNames = new Set(report.never_used?.modules.map(({ name }) => name));

/** Of a diff: the modules that came, those that went, and those on both sides. */
export const moduleChanges = data.diff
  ? [...data.diff.added, ...data.diff.removed, ...data.diff.modules]
  : [];

/** @type {Cause[]} */
export const causes = /** @type {const} */ (["added", "removed"]).flatMap(
  (trend) => data.diff?.[`${trend}_by`].map((cause) => ({ ...cause, trend })) ?? [],
);

/** @param {Saving} saving */
export function savingKey(saving) {
  return saving.spans.join("_");
}

/** @param {string} key */
export function savingByKey(key) {
  return [...report.suggestions, ...ranking].find((saving) => savingKey(saving) === key);
}

/** @param {Cause} cause */
export function causeKey(cause) {
  return `${cause.trend}_${cause.modules[0]}`;
}

/** @param {string} key */
export function causeByKey(key) {
  return causes.find((cause) => causeKey(cause) === key);
}
