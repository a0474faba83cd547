// Spans that are too thin to find by eye. The timeline pins one kind above each track, and two
// buttons step through them.
/** @import {Lane} from "./boxes.js" */
/** @import {Span} from "./spans.js" */
import { report } from "./data.js";
import { button, el, titled } from "./dom.js";
import { spanById } from "./spans.js";
import { go, state } from "./state.js";
import { countText } from "./words.js";

/** @type {Record<string, string>} In order of preference. */
export const LANDMARK_NOUNS = {
  resolve: "level resolution",
  late: "late load",
  failed: "failed import",
  effect: "side effect",
  mark: "mark",
};

/** @param {Span} span one that did not fail */
export function landmarkKind(span) {
  if (span.category in LANDMARK_NOUNS) return span.category;
  return report.late.length && span.text("@late");
}

/** @param {Lane[]} lanes */
function kindsIn(lanes) {
  return Object.keys(LANDMARK_NOUNS).filter((kind) =>
    lanes.some(({ landmarks }) => landmarks.has(kind)),
  );
}

/** @param {Lane[]} lanes */
export function pinnedKind(lanes) {
  const kinds = kindsIn(lanes);
  return kinds.includes(state.pins) ? state.pins : kinds[0];
}

/** @param {Lane[]} lanes */
export function landmarkControls(lanes) {
  const boxesOf = (/** @type {string} */ kind) =>
    lanes.flatMap(({ landmarks }) => landmarks.get(kind) ?? []);
  const kinds = kindsIn(lanes);
  if (!kinds.length) return undefined;
  const pinned = pinnedKind(lanes);
  const options = kinds.map((kind) =>
    el("option", countText(boxesOf(kind).length, LANDMARK_NOUNS[kind])),
  );
  const menu = /** @type {HTMLSelectElement} */ (el("select", options));
  Object.assign(menu, { id: "pins", ariaLabel: "Step through" });
  menu.selectedIndex = kinds.indexOf(pinned);
  menu.addEventListener("change", () => go({ pins: kinds[menu.selectedIndex] }));

  const stepper = (/** @type {string} */ text, /** @type {number} */ step) =>
    titled(
      button(text, () => {
        const boxes = boxesOf(pinned);
        const now = boxes.findIndex(({ source }) => String(source) === state.span);
        const { source } =
          boxes.at((Math.max(now, Math.min(-step, 0)) + step) % boxes.length) ?? {};
        if (source !== undefined)
          go({ span: String(source), module: spanById(source).moduleName() });
      }),
      `${text} ${LANDMARK_NOUNS[pinned]}`,
    );
  return el("span.stepper", menu, el("span.switcher", stepper("Previous", -1), stepper("Next", 1)));
}
