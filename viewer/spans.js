// The timeline's spans. Their facts stay packed until one is asked for.
/** @import {Process, Timeline, Track, Value} from "./data.js" */
import { drawing, report } from "./data.js";

const FIRST_FACT = 7;

/** A row has whole nanoseconds, which take fewer digits. */
const PER_MICROSECOND = 1000;

export class Span {
  /**
   * @param {number[]} row as write_span in tracer/render/page/timeline.c made it
   * @param {Span | undefined} parent
   * @param {Thread} thread
   */
  constructor(row, parent, thread) {
    this.row = row;
    this.id = row[0];
    this.category = drawing.categories[row[2]];
    this.phase = row[3];
    /** @type {number} */
    this.start = (parent?.start ?? 0) + row[4] / PER_MICROSECOND;
    this.end = this.start + row[5] / PER_MICROSECOND;
    /** Without waits for a core, like every other figure. */
    this.duration = (row[5] - row[6]) / PER_MICROSECOND;
    this.name = String(drawing.facts[row[FIRST_FACT]][1]);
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
    return this.row.slice(FIRST_FACT).map((index) => drawing.facts[index]);
  }

  /** @param {string} key */
  text(key) {
    for (let i = FIRST_FACT; i < this.row.length; i++) {
      const fact = drawing.facts[this.row[i]];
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

/** @typedef {{process: Process, timeline: Timeline, track: Track, spans: Span[]}} Thread Parents come first. */

/** @type {{threads: Thread[], byId: Span[]} | undefined} */
let unpacked;

function unpackSpans() {
  /** @type {Span[]} */
  const byId = [];
  const threads = drawing.timelines.flatMap((timeline, index) =>
    timeline.tracks.map((track) => {
      /** @type {Thread} */
      const thread = { process: report.processes[index], timeline, track, spans: [] };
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
  const [, search, resolutions, effects, cost] =
    drawing.loads.find(([id]) => id === module.id) ?? [];
  const spans = (/** @type {number[]} */ ids = []) => ids.map(spanById);
  return { search: spans(search), resolutions: spans(resolutions), effects: spans(effects), cost };
}

/** @param {string} name of a module */
export function loadsOf(name) {
  return drawing.loads.map(([id]) => spanById(id)).filter((span) => span.name === name);
}

/**
 * @param {string} id from the address
 * @returns {Span | undefined}
 */
export function spanInAddress(id) {
  return id ? spanById(Number(id)) : undefined;
}
