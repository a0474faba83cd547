// The tabs. Each has a panel, a graph, or a panel above a graph.
/** @import {Scope} from "./whose.js" */
/** @import {Scene} from "./boxes.js" */
/** @import {Diff} from "./data.js" */
/** @import {Content} from "./dom.js" */
import { data } from "./data.js";
import { changesPanel, diffLegend, diffPanel, diffScene } from "./diff.js";
import { el } from "./dom.js";
import { findingsOf, findingsPanel } from "./findings.js";
import { flameControls, flameKey, flameLegend, flameScene } from "./flame.js";
import { fleetPanel, fleetTitle } from "./fleet.js";
import { overviewPanel } from "./overview.js";
import { planPanel, refreshPlan } from "./plan.js";
import { savingsPanel } from "./savings.js";
import { state } from "./state.js";
import { tablePanel } from "./table.js";
import {
  refreshLaneMenu,
  timelineControls,
  timelineKey,
  timelineLegend,
  timelineScene,
} from "./timeline.js";

/**
 * @typedef {object} Graph
 * @property {() => string} key equal for equal scenes
 * @property {() => Scene} scene
 * @property {(scene: Scene) => Content[]} controls
 * @property {(scene: Scene) => Content[]} legend
 * @property {(scene: Scene) => void} [refresh] the controls in place, after any change
 */

/**
 * @typedef {object} View
 * @property {string} name in the address
 * @property {string} title
 * @property {string} [lead] words before its tab
 * @property {number} [count]
 * @property {() => Content[]} [panel]
 * @property {() => string[]} [choices] that the panel is built anew for, beside the search
 * @property {() => void} [refresh] the panel in place, after any change
 * @property {Scope} [scope] whose figures it shows; "medians" by default
 * @property {Graph} [graph]
 */

/**
 * @param {Diff} diff
 * @returns {View[]}
 */
function diffViews(diff) {
  const graph = {
    key: () => "diff",
    scene: diffScene,
    controls: () => [el("span.faint.clip", "Both runs, on one scale.")],
    legend: diffLegend,
  };
  return [
    { name: "diff", title: "Diff", panel: () => diffPanel(diff), graph, scope: "sides" },
    {
      name: "changes",
      title: "Changes",
      panel: () => changesPanel(diff),
      choices: () => [state.changes, state["changes-sort"], state.pick],
      scope: "sides",
    },
  ];
}

/** @returns {View[]} The page opens on the first. */
export function allViews() {
  const flame = {
    key: flameKey,
    scene: flameScene,
    controls: flameControls,
    legend: flameLegend,
  };
  const timeline = {
    key: timelineKey,
    scene: timelineScene,
    controls: timelineControls,
    legend: timelineLegend,
    refresh: refreshLaneMenu,
  };
  const lead = data.diff && "After:";
  const fleet = fleetTitle();
  /** @type {View} */
  const processes = { name: "processes", title: fleet ?? "", scope: "all", panel: fleetPanel };
  const count = findingsOf("error", "warning", "note").length;
  return [
    ...(data.diff ? diffViews(data.diff) : []),
    { name: "overview", title: "Overview", lead, panel: overviewPanel, graph: flame },
    { name: "flame", title: "Flame graph", graph: flame },
    { name: "timeline", title: "Timeline", scope: "all", graph: timeline },
    {
      name: "table",
      title: "Table",
      panel: tablePanel,
      choices: () => [state.rows, state.sort, state.pick],
    },
    { name: "savings", title: "Savings", panel: savingsPanel, graph: flame },
    { name: "plan", title: "Plan", panel: planPanel, refresh: refreshPlan, graph: flame },
    {
      name: "findings",
      title: "Findings",
      count,
      scope: "all",
      panel: findingsPanel,
      graph: timeline,
    },
    ...(fleet ? [processes] : []),
  ];
}
