// The timeline's spans. Their facts stay packed until one is asked for.
/** @import {Member, Process, Track, Value} from "./data.js" */
import { data } from "./data.js";

const FIRST_FACT = 6;

export class Span {
  /**
   * @param {number[]} row as write_span in tracer/render/page/timeline.c made it
   * @param {Span | undefined} parent
   * @param {Thread} thread
   */
  constructor(row, parent, thread) {
    this.row = row;
    this.id = row[0];
    this.category = data.categories[row[2]];
    this.phase = row[3];
    /** @type {number} */
    this.start = (parent?.start ?? 0) + row[4];
    this.duration = row[5];
    this.name = String(data.facts[row[FIRST_FACT]][1]);
    this.parent = parent;
    /** @type {Span | undefined} The nearest module around it. */
    this.during = parent?.category === "module" ? parent : parent?.during;
    this.thread = thread;
    /** @type {Span | undefined} Of a relative import. */
    this.resolution = undefined;
    if (parent && this.category === "resolve") parent.resolution = this;
  }

  /** @returns {[string, Value][]} Keys that start with @ are not in the trace. */
  facts() {
    return this.row.slice(FIRST_FACT).map((index) => data.facts[index]);
  }

  /** @param {string} key */
  text(key) {
    for (let i = FIRST_FACT; i < this.row.length; i++) {
      const fact = data.facts[this.row[i]];
      if (fact[0] === key) return fact[1] === false ? "" : String(fact[1]);
    }
    return "";
  }

  /** Where its code is, or else what was running. */
  place() {
    return this.text("@site") || this.text("@place");
  }

  /** The name of the module that it is, or is part of. */
  moduleName() {
    return this.category === "module" || this.category === "import"
      ? this.name
      : (this.during?.name ?? "");
  }
}

/** @typedef {{process: Process, member: Member, track: Track, spans: Span[]}} Thread Parents come first. */

/** @type {{threads: Thread[], byId: Span[]} | undefined} */
let unpacked;

function unpackSpans() {
  /** @type {Span[]} */
  const byId = [];
  const threads = data.processes.flatMap((process, index) =>
    process.tracks.map((track) => {
      /** @type {Thread} */
      const thread = { process, member: data.fleet.members[index], track, spans: [] };
      for (const row of track.spans) {
        const span = new Span(row, row[1] ? byId[row[0] - row[1]] : undefined, thread);
        thread.spans.push((byId[span.id] = span));
      }
      return thread;
    }),
  );
  return { threads, byId };
}

export function allThreads() {
  return (unpacked ??= unpackSpans()).threads;
}

/** @param {number} id one that the data refers to */
export function spanById(id) {
  return (unpacked ??= unpackSpans()).byId[id];
}

/**
 * What one run of a module did.
 * @param {Span} module
 */
export function loadOf(module) {
  const [, search, resolutions, effects, cost] = data.loads.find(([id]) => id === module.id) ?? [];
  const spans = (/** @type {number[]} */ ids = []) => ids.map(spanById);
  return { search: spans(search), resolutions: spans(resolutions), effects: spans(effects), cost };
}

/** @param {string} name of a module */
export function loadsOf(name) {
  return data.loads.map(([id]) => spanById(id)).filter((span) => span.name === name);
}

/**
 * @param {string} id from the address
 * @returns {Span | undefined}
 */
export function spanInAddress(id) {
  return id ? spanById(Number(id)) : undefined;
}
