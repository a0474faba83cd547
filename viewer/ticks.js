// Which statements of the plan are ticked, and what they save together. This is the one figure that
// the page works out, from the graph that the analysis cut down for it.
/** @import {Step} from "./data.js" */
import { drawing, plan } from "./data.js";
import { state } from "./state.js";

const statementsBySpan = new Map(plan.spans.map((span, index) => [span, index]));

/**
 * As indexes in the plan's statements.
 * @param {Step} step
 */
export function statementsOfStep(step) {
  return step.spans.flatMap((span) => statementsBySpan.get(span) ?? []);
}

/** @param {boolean} onlyOwn */
export function statementsOfPlan(onlyOwn) {
  const all = plan.steps.flatMap(statementsOfStep);
  return all.filter((index) => !onlyOwn || plan.statements[index].keep.length);
}

/** The address holds a digit for each four statements, in the order of the plan. */
export function tickedStatements() {
  const own = statementsOfPlan(true);
  if (!state.ticks) return new Set(own.length ? own : statementsOfPlan(false));
  const isSet = (/** @type {number} */ i) => (parseInt(state.ticks[i >> 2], 16) >> (i & 3)) & 1;
  return new Set(statementsOfPlan(false).filter((_, index) => isSet(index)));
}

/** @param {Set<number>} ticked */
export function ticksText(ticked) {
  const all = statementsOfPlan(false);
  const digits = new Array(Math.ceil(all.length / 4)).fill(0);
  all.forEach((statement, i) => (digits[i >> 2] |= Number(ticked.has(statement)) << (i & 3)));
  const text = digits.map((digit) => digit.toString(16)).join("");
  return text.replace(/0+$/, "") || "0";
}

/** @param {Set<number>} ticked */
export function jointSaving(ticked) {
  const { nodes, arcs } = drawing.planGraph;
  const waiting = nodes.map(() => /** @type {number[][]} */ ([]));
  for (const arc of arcs)
    if (!arc.slice(3).some((statement) => ticked.has(statement)))
      for (const node of [arc[0], arc[1]]) waiting[node].push(arc);
  const loaded = new Set([0]);
  for (const node of loaded)
    for (const [from, also, to] of waiting[node])
      if (loaded.has(from) && loaded.has(also)) loaded.add(to);

  const saving = { time: 0, memory: 0, modules: /** @type {Set<string>} */ (new Set()) };
  nodes.forEach(([module, time, memory], index) => {
    if (loaded.has(index)) return;
    saving.time += time;
    saving.memory += memory;
    if (module !== null) saving.modules.add(module);
  });
  return saving;
}
