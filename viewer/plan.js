// The plan: statements to tick, their joint saving, and the command that makes the edits.
/** @import {Step} from "./data.js" */
import { plan, report } from "./data.js";
import { button, copyable, el, fill, part, shortList, titled } from "./dom.js";
import { marked, prose } from "./highlight.js";
import { emptyNote, statementOf, verdictBadge } from "./links.js";
import { effectsBadge, noSavingsText, overheadNote } from "./savings.js";
import { spanById } from "./spans.js";
import { go } from "./state.js";
import {
  jointSaving,
  statementsOfPlan,
  statementsOfStep,
  tickedStatements,
  ticksText,
} from "./ticks.js";
import { countText, dotted, memoryText, timeText } from "./words.js";

/** @type {WeakMap<Element, number[]>} */
const statementsOfBox = new WeakMap();
/** @type {Set<number>} */
let ticked;

/** @param {HTMLInputElement} box */
function showTick(box) {
  const statements = statementsOfBox.get(box) ?? [];
  box.checked = statements.every((statement) => ticked.has(statement));
  box.indeterminate = !box.checked && statements.some((statement) => ticked.has(statement));
}

/** @param {number[]} statements */
function tickBox(statements) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox" });
  statementsOfBox.set(box, statements);
  showTick(box);
  box.addEventListener("change", () => {
    for (const statement of statements) ticked[box.checked ? "add" : "delete"](statement);
    go({ ticks: ticksText(ticked) });
  });
  return box;
}

/** @param {number} index */
function statementRow(index) {
  const { verdict, reason, with: more } = plan.statements[index];
  const span = spanById(plan.spans[index]);
  return el(
    "label.statement",
    tickBox([index]),
    el(
      "span",
      statementOf(span),
      " ",
      titled(el("span.faint.place", marked(span.place())), span.text("file")),
      more && el("div.faint", prose(`with ${more}`)),
    ),
    el("span.faint.reason", verdictBadge(verdict), prose(reason)),
  );
}

/**
 * @param {Step} step
 * @param {number} index
 */
function stepBlock(step, index) {
  const statements = statementsOfStep(step);
  return el(
    "div.step",
    el(
      "label",
      tickBox(statements),
      el("b", `Step ${index + 1}`),
      el("b.good", `−${timeText(step.saved_us)}`),
      el(
        "span.faint",
        dotted(
          countText(step.saved_modules, "module"),
          statements.length > 1 && `${statements.length} statements, which pay together`,
          `${timeText(step.total_saved_us)} so far`,
        ),
      ),
      !step.own && el("span.badge", "edits a library"),
      effectsBadge(step),
    ),
    shortList("div", statements, 8, statementRow),
  );
}

/** @param {Set<string>} dropped modules */
function fixAdvice(dropped) {
  const { statements, fix_command: command, fix_notes: notes, folder } = plan;
  const own = statementsOfPlan(true);
  if (!own.some((index) => ticked.has(index)))
    return [el("p.faint", prose("`importtrace fix` edits only your code, and none is ticked."))];
  if (!command) return [];
  // A module that goes anyway, with the one that imports it, must not be held at start-up.
  const kept = own
    .flatMap((index) => (ticked.has(index) ? [] : statements[index].keep))
    .filter((name) => !dropped.has(name));
  const options = [...new Set(kept)].map((name) => ` --keep ${name}`).join("");
  return [
    copyable(command.replace(/^importtrace fix/, (start) => start + options)),
    ...notes.map((note) => el("p.warn", prose(note))),
    el(
      "p.faint",
      folder && ["Run it in ", el("code", folder), ". "],
      "It runs the command many times, and writes a patch of those edits to your code that it " +
        "can verify, so its saving may differ.",
    ),
  ];
}

function summary() {
  const { statements } = plan;
  const isBound = [...ticked].some((index) => statements[index].verdict !== "deferrable");
  const { time, memory, modules } = jointSaving(ticked);
  return [
    el("h2", `Deferring ${ticked.size} of ${countText(statements.length, "statement")} saves`),
    el(
      "h1",
      el("span", isBound && time > 0 && "up to ", el("b.good", timeText(time))),
      el("span.faint", dotted(countText(modules.size, "module"), memory && memoryText(memory))),
    ),
    isBound &&
      el(
        "p.warn",
        report.never_used
          ? "The trace does not settle every verdict."
          : prose("Start-up may use some of these names. `importtrace fix` finds out."),
      ),
    el("p.faint", overheadNote([plan])),
    fixAdvice(modules),
  ];
}

/** Follows the ticks in place, so that the list keeps its scroll and its focus. */
export function refreshPlan() {
  const joint = document.getElementById("joint");
  if (!joint) return;
  ticked = tickedStatements();
  part("panel").querySelectorAll("input").forEach(showTick);
  fill(joint, ...summary());
}

export function planPanel() {
  const { steps } = plan;
  if (!steps.length) return [emptyNote(noSavingsText())];
  ticked = tickedStatements();
  const joint = Object.assign(el("div"), { id: "joint", ariaLive: "polite" });
  const preset = (/** @type {string} */ text, /** @type {number[]} */ statements) =>
    button(text, () => go({ ticks: ticksText(new Set(statements)) }));
  const own = statementsOfPlan(true);
  const presets = el(
    "span.switcher",
    own.length && preset("Tick yours", own),
    preset("Tick all", statementsOfPlan(false)),
    preset("Tick none", []),
  );
  const list = shortList("div", [...steps.keys()], 30, (index) => stepBlock(steps[index], index));
  return [
    el("div.plan", el("div.joint", joint), el("div.steps", el("div.controls", presets), list)),
  ];
}
