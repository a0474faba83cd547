// The tabs. Each has a panel, a graph, or a panel above a graph.
/** @import {Scene} from "./boxes.js" */
/** @import {Content} from "./dom.js" */
import { chosenTree, chosenUnit, flameControls, flameLegend, flameScene } from "./flame.js";
import { overviewPanel } from "./overview.js";
import { savingsPanel } from "./savings.js";
import { state } from "./state.js";
import { tablePanel } from "./table.js";
import { timelineControls, timelineLegend, timelineScene } from "./timeline.js";

/**
 * @typedef {object} Graph
 * @property {() => string} key equal for equal scenes
 * @property {() => Scene} scene
 * @property {() => Content[]} controls
 * @property {() => Content[]} legend
 */

/**
 * @typedef {object} View
 * @property {string} name in the address; "" for the one that the page opens on
 * @property {string} title
 * @property {number} [count]
 * @property {() => Content[]} [panel]
 * @property {() => string[]} [choices] that the panel is built anew for, beside the search
 * @property {Graph} [graph]
 */

/** @returns {View[]} */
export function allViews() {
  const flame = {
    key: () => `flame ${chosenTree()} ${chosenUnit()}`,
    scene: flameScene,
    controls: flameControls,
    legend: flameLegend,
  };
  const timeline = {
    key: () => "timeline",
    scene: timelineScene,
    controls: timelineControls,
    legend: timelineLegend,
  };
  return [
    { name: "overview", title: "Overview", panel: overviewPanel, graph: flame },
    { name: "flame", title: "Flame graph", graph: flame },
    { name: "timeline", title: "Timeline", graph: timeline },
    {
      name: "table",
      title: "Table",
      panel: tablePanel,
      choices: () => [state.rows, state.sort, state.saving],
    },
    { name: "savings", title: "Savings", panel: savingsPanel, graph: flame },
  ];
}
