// The flame graph: one of the analysis's trees, by time or by memory.
/** @import {Box, Lane, Scene} from "./boxes.js" */
/** @import {Frame} from "./data.js" */
import { ROW_HEIGHT, addBox, addLane } from "./boxes.js";
import { drawing, modulesByName, neverUsedNames, report } from "./data.js";
import { el, switcher } from "./dom.js";
import { isFound, prose } from "./highlight.js";
import { legendEntry, unfinishedEntry } from "./colours.js";
import { state } from "./state.js";
import {
  OWNER_LABELS,
  STATE_LABELS,
  countText,
  dotted,
  memoryText,
  shareText,
  timeText,
} from "./words.js";

/**
 * Lays a tree out with its widest children first.
 * @param {Lane} lane
 * @param {Frame[]} frames
 * @param {"time" | "memory"} unit
 * @param {number} origin where the root starts
 * @returns {number} where it ends
 */
export function layOutFlame(lane, frames, unit, origin) {
  const sizes = frames.map(([, , time, , memory]) => (unit === "time" ? time : memory));
  const children = frames.map(() => /** @type {number[]} */ ([]));
  const path = [0];
  frames.forEach(([, depth], index) => {
    path[depth] = index;
    if (depth && sizes[index]) children[path[depth - 1]].push(index);
  });
  /** @type {[number, Box | undefined][]} */
  const waiting = [[0, undefined]];
  for (let next; (next = waiting.pop());) {
    const [source, parent] = next;
    const [label, , , , , colour, moduleState] = frames[source];
    const start = parent?.children.at(-1)?.end ?? parent?.start ?? origin;
    const box = addBox(lane, parent, {
      start,
      end: start + sizes[source],
      height: ROW_HEIGHT,
      label,
      module: moduleState ? label : "",
      colour,
      striped: moduleState === "unfinished",
      pale: false,
      source,
    });
    for (const child of children[source].sort((a, b) => sizes[a] - sizes[b] || b - a))
      waiting.push([child, box]);
  }
  return origin + sizes[0];
}

/**
 * What all scenes of flames have in common.
 * @param {"time" | "memory"} unit
 * @returns {Omit<Scene, "name" | "lanes" | "extent" | "describe">}
 */
export function flameBehaviour(unit) {
  return {
    unit,
    whenEmpty:
      unit === "time" ? "Nothing was imported while tracing." : "No memory growth was recorded.",
    choose: (box) => ({ module: box.module }),
    isSelected: (box) => box.module !== "" && box.module === state.module,
    isFound: (box) => isFound(box.label),
    valueOf: (box) => (unit === "time" ? timeText : memoryText)(box.end - box.start),
  };
}

/**
 * What the widths show comes first.
 * @param {Frame[]} frames
 */
function frameDescriber(frames) {
  return (/** @type {Box} */ box) => {
    const [name, , time, self, memory, , moduleState] = frames[box.source];
    const module = moduleState ? modulesByName.get(name) : undefined;
    const isRetained = chosenTree() === "retained";
    const verb = isRetained && module ? "retained" : "in total";
    const status = STATE_LABELS[moduleState ?? ""] ?? (neverUsedNames.has(name) && "never used");
    const [whole, own, retained, other] =
      chosenUnit() === "memory"
        ? [
            `${memoryText(memory)} ${verb} · ${shareText(memory, frames[0][4])}`,
            module && memoryText(module.memory_kb),
            module && memoryText(module.retained_memory_kb),
            timeText(time),
          ]
        : [
            `${timeText(time)} ${verb} · ${shareText(time, frames[0][2])}`,
            timeText(self),
            module && timeText(module.retained_us),
            memory && memoryText(memory),
          ];
    return [
      el("b", name),
      module && el("p.faint", dotted(OWNER_LABELS[module.owner], status)),
      el("p", whole),
      el(
        "p.faint",
        dotted(module && `${own} self`, module && !isRetained && `${retained} retained`),
      ),
      other && el("p.faint", `${other} ${verb}`),
    ];
  };
}

/** @returns {"time" | "memory"} */
function chosenUnit() {
  return state.measure === "memory" ? "memory" : "time";
}

function chosenTree() {
  return state.tree === "retained" ? "retained" : "first";
}

function showsUse() {
  return state.colour === "use" && report.never_used;
}

export function flameKey() {
  return `flame ${chosenTree()} ${chosenUnit()} ${state.colour}`;
}

/** @returns {Frame[]} */
function chosenFrames() {
  const frames = drawing.flames[chosenTree()];
  if (!showsUse()) return frames;
  return frames.map(([name, depth, time, self, memory, paint, moduleState]) => {
    const use = neverUsedNames.has(name) ? "use-never" : "use-used";
    const colour = moduleState === "loaded" ? use : paint;
    return [name, depth, time, self, memory, colour, moduleState];
  });
}

/** @returns {Scene} */
export function flameScene() {
  const frames = chosenFrames();
  /** @type {Lane[]} */
  const lanes = [];
  const extent = layOutFlame(addLane(lanes, "", ""), frames, chosenUnit(), 0);
  return {
    ...flameBehaviour(chosenUnit()),
    name: "flame",
    lanes,
    extent,
    describe: frameDescriber(frames),
  };
}

export function flameControls() {
  return [
    switcher(
      "tree",
      [
        ["", "Imported first", "Each module under the one that happened to import it first"],
        ["retained", "Retained", "Each module under the one that it would go with"],
      ],
      { zoom: "" },
    ),
    switcher(
      "measure",
      [
        ["", "Time", "Widths are time"],
        ["memory", "Memory", "Widths are growth of the resident set"],
      ],
      { zoom: "" },
    ),
    switcher("colour", [
      ["", "By package", "Colours show whose code it is"],
      ["use", "By use", "Colours show what was loaded but never used"],
    ]),
    state.colour === "use" &&
      !report.never_used &&
      el(
        "span.warn",
        prose("Uses in libraries were not recorded. `importtrace run --uses` records them."),
      ),
  ];
}

/** @param {Scene} scene */
export function flameLegend(scene) {
  const unused = showsUse();
  const size =
    unused && (scene.unit === "time" ? timeText(unused.total_us) : memoryText(unused.memory_kb));
  return [
    unused &&
      legendEntry(
        ["use-never"],
        `never used: ${size} in ${countText(unused.module_count, "module")}`,
      ),
    ...ownerLegend(scene),
  ];
}

/**
 * For the colours that the scene has.
 * @param {Scene} scene
 */
export function ownerLegend({ lanes }) {
  const named = report.packages.filter((row) => row.paint.startsWith("installed"));
  const colours = new Set(lanes.flatMap(({ boxes }) => boxes.map(({ colour }) => colour)));
  /**
   * @param {string[]} names
   * @param {string} text
   */
  const ifUsed = (names, text) =>
    names.some((name) => colours.has(name)) && legendEntry(names, text);
  return [
    ifUsed(["user-0", "user-1"], OWNER_LABELS.user),
    ...named.map((row) => ifUsed([row.paint], row.name)),
    ifUsed(["use-used"], "used"),
    ifUsed(["other-0", "other-1"], "other packages"),
    ifUsed(["stdlib-0", "stdlib-1"], OWNER_LABELS.stdlib),
    ifUsed(["pause"], "not a module"),
    ifUsed(["failed"], "failed"),
    unfinishedEntry(),
  ];
}
