// Picking a saving, or a cause in a diff, highlights its modules.
/** @import {Content} from "./dom.js" */
import { causeByKey, savingByKey } from "./data.js";
import { el, link, selecting, titled } from "./dom.js";
import { spanById } from "./spans.js";
import { state } from "./state.js";
import { countText } from "./words.js";

/**
 * @param {string} selector
 * @param {string} key
 * @param {Content[]} cells
 */
export function pickLink(selector, key, cells) {
  const zoom = causeByKey(key) ? "diff-zoom" : "zoom";
  const toggle = () => ({ pick: state.pick === key ? "" : key, [zoom]: "" });
  return selecting(link(selector, toggle, ...cells), { pick: key });
}

function pickedWords() {
  const saving = savingByKey(state.pick);
  const cause = causeByKey(state.pick);
  if (cause)
    return [
      `${countText(cause.modules.length, "module")} ${cause.trend} with `,
      cause.chain.at(-1)?.source ?? cause.modules[0],
    ];
  return (
    saving && [
      `${countText(saving.modules.length, "module")} would go without `,
      saving.spans.map((id) => spanById(id).text("@label")).join("; "),
    ]
  );
}

/** Says what is highlighted, and clears it. */
export function pickChip() {
  const words = pickedWords();
  if (!words || state.view === "plan") return undefined;
  const chip = link("a.chip", { pick: "" }, el("span.clip", words[0], el("code", words[1])), "×");
  return titled(chip, "Clear the highlight");
}

/**
 * How many of the modules each package has, by its name.
 * @param {Set<string> | undefined} modules
 */
export function pickedPackages(modules) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [name] of [...(modules ?? [])].map((module) => module.split(".")))
    counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
