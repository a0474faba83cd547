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
 */

/**
 * @typedef {[span: number, kind: string, place: "own" | "inside" | ""]} Importer
 * @typedef {Row & {retainedMemory: number, retainer: string | null, state: string, runs: number,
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
 */

/**
 * @typedef {[place: string, text: string]} Remark
 * @typedef {{kind: string, severity: "error" | "warning" | "note" | "benign", module: string,
 *   message: string, fatal: boolean, span: number, evidence: Remark[], fix: string | null,
 *   edits: Remark[], command: string | null}} Finding
 */

/**
 * @typedef {{path: string, runs: number, time: number, least: number, most: number,
 *   modules: number}} Side
 * @typedef {{trend: "added" | "removed", time: number, chain: Remark[], modules: string[]}} Cause
 * @typedef {{name: string, before: number, after: number, change: number, verdict: string,
 *   trend: "added" | "removed" | "slower" | "faster" | "same"}} Change
 * @typedef {{before: Side, after: Side, change: number, verdict: string, added: number,
 *   removed: number, notes: string[], causes: Cause[], modules: Change[], packages: Change[],
 *   flameBefore: Frame[], comparable: boolean, alerts: Alert[]}} Diff
 */

/**
 * @typedef {{name: string, spans: number[][]}} Track
 * @typedef {{pid: number, command: string, python: string | null, recorder: string | null,
 *   forked: boolean, tracks: Track[]}} Process
 * @typedef {string | number | boolean | string[]} Value
 */

/**
 * @typedef {{incomplete: boolean, headline: string, detail: string | null}} Alert
 * @typedef {{complete: boolean, troubled: boolean, alerts: Alert[]}} Evidence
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
 * @property {Row[]} packages
 * @property {Module[]} modules
 * @property {Record<string, Frame[]>} flames each depth first
 * @property {{declaration: number, reification: number | null}[]} lazy
 * @property {number[]} inProgress
 * @property {Saving[]} suggestions
 * @property {Saving[]} savings
 * @property {number} savingCount of which `savings` are the best
 * @property {Finding[]} findings the most serious first
 * @property {string[]} findingNotes
 * @property {Diff} [diff] all else is of its second side
 * @property {string[]} categories
 * @property {Process[]} processes
 * @property {[module: number, search: number[], resolutions: number[], effects: number[]][]} loads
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
