// What tracer/render/page wrote. Times are nanoseconds, memory is KB, and CPU is microseconds.

/**
 * @typedef {object} Row A module or a package.
 * @property {string} name
 * @property {"user" | "installed" | "stdlib" | "unknown"} owner
 * @property {string} paint a class of palette.css
 * @property {number} self
 * @property {number} total
 * @property {number} retained
 * @property {number} cpu
 * @property {number} memory
 * @property {number} hits
 * @property {number} modules in a package, or retained by a module
 * @property {number} retainedMemory
 */

/**
 * @typedef {[span: number, kind: string, place: "own" | "inside" | ""]} Importer
 * @typedef {Row & {retainedModules: number}} Package
 * @typedef {Row & {neverUsed: boolean, retainer: string | null, state: string, runs: number,
 *   ran: boolean, span: number | null, phases: number[], importers: Importer[]}} Module
 */

/**
 * @typedef {[name: string, depth: number, time: number, self: number, memory: number,
 *   paint: string, state: string | null]} Frame Only a module has a state.
 */

/**
 * @typedef {object} Saving
 * @property {number} time
 * @property {number} memory
 * @property {number} cumulative
 * @property {boolean} own
 * @property {number[]} statements spans
 * @property {number[]} modules indexes in `modules`
 * @property {string[]} effects
 * @property {string} verdict
 * @property {string} reason
 */

/**
 * @typedef {{time: number, totalTime: number, modules: number, memory: number, own: boolean,
 *   statements: number[], effects: string[]}} Step Its statements are indexes in the plan's.
 * @typedef {object} Plan
 * @property {string} verdict
 * @property {string | null} command that was traced, for a shell
 * @property {string | null} folder
 * @property {{span: number, verdict: string, reason: string, keep: string[]}[]} statements `keep`
 *   has the names that make `fix` leave it, and none in a library
 * @property {Step[]} steps
 * @property {[module: number, time: number, memory: number][]} nodes
 * @property {number[][]} arcs as write_graph in tracer/render/page/plan.c made them
 */

/**
 * @typedef {{count: number, p50: number, p95: number}} Spread Over processes.
 * @typedef {{name: string, time: Spread, late: Spread}} Role
 * @typedef {{role: string, start: number, time: number, modules: number, memory: number,
 *   queued: number, lateAfter?: number}} Member
 * @typedef {{span: number, time: number, modules: number, perProcess: Spread}} Late
 * @typedef {{name: string, time: number, modules: number, processes: number, gap: string | null,
 *   typical: boolean}} Run
 * @typedef {{late: Late[], roles: Role[], members: Member[], runs: Run[], modules: Spread[]}} Fleet
 *   Members are in the order of `processes`, and modules in that of `modules`.
 */

/**
 * @typedef {{module: string, file: string, line: number, lastLine: number, source: string | null,
 *   time: number, callee: string | null}} Line
 * @typedef {{name: string, time: number, count: number, modules: number, lines: number[]}} Callee
 * @typedef {{recorded: boolean, hint: string | null, lines: Line[], callees: Callee[],
 *   rest: {module: string, time: number}[]}} Bodies
 */

/**
 * @typedef {[place: string, text: string]} Remark
 * @typedef {{kind: string, severity: "error" | "warning" | "note" | "benign", module: string,
 *   message: string, fatal: boolean, span: number, evidence: Remark[], fix: string | null,
 *   edits: Remark[], command: string | null, patch: string | null}} Finding
 */

/**
 * @typedef {{path: string, runs: number, time: number, least: number, most: number,
 *   modules: number, times: number[], alerts: Alert[]}} Side
 * @typedef {{trend: "added" | "removed", time: number, chain: Remark[], modules: string[]}} Cause
 * @typedef {{name: string, before: number, after: number, change: number, verdict: string,
 *   trend: "added" | "removed" | "slower" | "faster" | "same", module?: string,
 *   source?: string | null}} Change
 * @typedef {Change & {countBefore: number, countAfter: number}} RoleChange
 * @typedef {{before: Side, after: Side, change: number, verdict: string, added: number,
 *   removed: number, notes: string[], causes: Cause[], modules: Change[], packages: Change[],
 *   flameBefore: Frame[], comparable: boolean, alike: boolean, alerts: Alert[], leastRuns: number,
 *   roles: RoleChange[], lines: Change[], callees: Change[]}} Diff
 */

/**
 * @typedef {{name: string, spans: number[][]}} Track
 * @typedef {{pid: number, command: string, python: string | null, recorder: string | null,
 *   forked: boolean, tracks: Track[]}} Process
 * @typedef {string | number | boolean | string[]} Value
 */

/**
 * @typedef {{incomplete: boolean, headline: string, detail: string | null}} Alert
 * @typedef {{complete: boolean, troubled: boolean, alerts: Alert[],
 *   processes: {ending: string}[]}} Evidence
 * @typedef {{self: number, total: number, memory: number, phases: number[]}} LoadCost
 */

/**
 * @typedef {object} Data
 * @property {string} version
 * @property {Evidence} evidence
 * @property {string[]} notes
 * @property {boolean} isLog
 * @property {string[]} phaseNames
 * @property {string[]} phaseLabels
 * @property {{time: number, modules: number, cpu: number, memory: number, hits: number,
 *   phases: number[], threads: number}} total
 * @property {Package[]} packages
 * @property {Module[]} modules
 * @property {Record<string, Frame[]>} flames each depth first
 * @property {{declaration: number, reification: number | null}[]} lazy
 * @property {number[]} inProgress
 * @property {Saving[]} suggestions
 * @property {Saving[]} savings
 * @property {number} savingCount of which `savings` are the best
 * @property {Plan} plan
 * @property {{time: number, memory: number, modules: number} | null} neverUsed with `--uses`
 * @property {Fleet} fleet
 * @property {Bodies} bodies
 * @property {Finding[]} findings the most serious first
 * @property {string[]} findingNotes
 * @property {Diff} [diff] all else is of its second side
 * @property {string[]} categories
 * @property {Process[]} processes
 * @property {[module: number, search: number[], resolutions: number[], effects: number[],
 *   cost?: LoadCost][]} loads A module's only load has no cost of its own.
 * @property {[key: string, value: Value][]} facts
 * @property {number} spansLeftOut
 * @property {number} shortestSpan
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const modulesByName = new Map(data.modules.map((module) => [module.name, module]));

/** @param {Saving} saving */
export function savingKey(saving) {
  return saving.statements.join("_");
}

/** @param {string} key */
export function savingByKey(key) {
  return [...data.suggestions, ...data.savings].find((saving) => savingKey(saving) === key);
}

/** @param {Cause} cause */
export function causeKey(cause) {
  return `${cause.trend}_${cause.modules[0]}`;
}

/** @param {string} key */
export function causeByKey(key) {
  return data.diff?.causes.find((cause) => causeKey(cause) === key);
}
