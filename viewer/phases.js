// The split of some time by phase, as a bar with a key.
/** @import {Phases} from "./data.js" */
import { drawing } from "./data.js";
import { el, titled } from "./dom.js";
import { swatch } from "./colours.js";
import { shareText, timeText } from "./words.js";

/** @param {Phases} byName */
export function phaseSplit(byName) {
  const times = drawing.phaseNames.map((name) => byName[name] ?? 0);
  const whole = times.reduce((sum, time) => sum + time, 0);
  const phases = [...times.keys()].filter((phase) => times[phase] > 0);
  phases.sort((a, b) => times[b] - times[a]);
  const slices = phases.map((phase) => {
    const slice = swatch(`phase-${drawing.phaseNames[phase]}`, "i");
    slice.style.flexGrow = String((1000 * times[phase]) / whole);
    return titled(slice, `${drawing.phaseLabels[phase]}: ${shareText(times[phase], whole)}`);
  });
  const entries = phases.map((phase) =>
    el(
      "li",
      swatch(`phase-${drawing.phaseNames[phase]}`),
      el("span.clip", drawing.phaseLabels[phase]),
      el("span.number", timeText(times[phase])),
    ),
  );
  return whole ? [el("div.split", slices), el("ul.phases", entries)] : [];
}
