// Brings the page in line with the state, rebuilding only the parts that changed.
/** @import {Scene} from "./boxes.js" */
/** @import {Content} from "./dom.js" */
/** @import {Graph, View} from "./views.js" */
import { bannerContents } from "./banner.js";
import { Chart } from "./chart.js";
import { listenToPointer } from "./chart_input.js";
import { selectionDetails } from "./details.js";
import { button, el, fill, link, part, showIfCurrent, titled } from "./dom.js";
import { pickChip } from "./picks.js";
import { state } from "./state.js";
import { allViews } from "./views.js";

const FOCUSABLE = "a, button, input, select, summary";

/**
 * Notes where the focus is, and gives a function that puts it back once the part is rebuilt: on the
 * same control if there still is one, and else as near as can be.
 * @param {HTMLElement} element
 */
function keepFocus(element) {
  const old = document.activeElement;
  if (!old || !element.contains(old)) return undefined;
  const twins = () =>
    [...element.querySelectorAll(FOCUSABLE)].filter((each) =>
      old.id ? each.id === old.id : each.textContent === old.textContent,
    );
  const index = twins().indexOf(old);
  return () => {
    const home = element.hidden ? part(part("graph").hidden ? "panel" : "chart") : element;
    /** @type {HTMLElement} */ (twins()[index] ?? home).focus({ preventScroll: true });
  };
}

export class Display {
  constructor() {
    this.views = allViews();
    /** @type {Map<string, Scene>} */
    this.scenes = new Map();
    /** @type {Map<string, string>} What each part was last built for. */
    this.built = new Map();
    /** @type {Chart | undefined} */
    this.chart = undefined;
  }

  view() {
    return this.views.find(({ name }) => name === state.view) ?? this.views[0];
  }

  /**
   * A zoom means nothing in another graph.
   * @param {View} view
   */
  choicesFor(view) {
    return { view: view.name, zoom: view.graph === this.view().graph ? state.zoom : "" };
  }

  /**
   * @param {string} id
   * @param {string[]} choices that the part depends on
   * @param {() => Content[]} build
   */
  rebuild(id, choices, build) {
    const key = JSON.stringify(choices);
    if (this.built.get(id) === key) return;
    this.built.set(id, key);
    const element = part(id);
    const restoreFocus = keepFocus(element);
    fill(element, ...build());
    element.hidden = !element.childElementCount;
    element.scrollTop = 0;
    restoreFocus?.();
  }

  /** @param {View} view */
  tab(view) {
    const count = !!view.count && el("span.badge", String(view.count));
    const tab = link("a", () => this.choicesFor(view), view.title, count);
    tab.id = `tab-${view.name}`;
    if (view === this.view()) tab.ariaCurrent = "page";
    return [view.lead && el("span.lead.faint", view.lead), tab];
  }

  zoomButtons() {
    return el(
      "span.switcher",
      titled(
        button("−", () => this.chart?.zoomBy(1 / 2, false)),
        "Zoom out",
      ),
      titled(
        button("+", () => this.chart?.zoomBy(2, false)),
        "Zoom in",
      ),
      titled(
        button("Fit", () => this.chart?.zoomTo(undefined)),
        "Show everything",
      ),
    );
  }

  /**
   * @param {Graph} graph
   * @param {boolean} restored
   */
  showGraph(graph, restored) {
    const key = graph.key();
    const scene = this.scenes.get(key) ?? graph.scene();
    this.scenes.set(key, scene);
    this.rebuild("toolbar", [key, state.view, state.pick, state.pins], () => [
      ...graph.controls(scene),
      pickChip(),
      el("span.hint.faint.clip", "Double-click or Ctrl + wheel to zoom, drag to pan"),
      this.zoomButtons(),
    ]);
    this.rebuild("legend", [key, state.pins], () => graph.legend(scene));
    if (!this.chart) listenToPointer((this.chart = new Chart(scene)));
    this.chart.show(scene, restored);
  }

  /** @param {boolean} restored by Back or a link */
  update(restored) {
    const view = this.view();
    const { search } = state;
    const isNewView = document.body.dataset.view !== view.name;
    document.body.dataset.view = view.name;
    const graphHadFocus = part("graph").contains(document.activeElement);
    part("graph").hidden = !view.graph;
    this.rebuild("tabs", [view.name], () => this.views.map((each) => this.tab(each)));
    this.rebuild("banner", [String(view.compares)], () => bannerContents(!!view.compares));
    this.rebuild(
      "panel",
      [view.name, search, ...(view.choices?.() ?? [])],
      view.panel ?? (() => []),
    );
    view.refresh?.();
    const selection = [state.module, state.span, state.package, state.callee];
    this.rebuild("details", [...selection, search], selectionDetails);
    for (const row of part("panel").querySelectorAll("[data-key]"))
      showIfCurrent(/** @type {HTMLElement} */ (row));
    if (isNewView || document.activeElement === part("search"))
      part("panel").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    part("tooltip").hidden = true;
    if (view.graph) this.showGraph(view.graph, restored);
    else if (graphHadFocus) part("panel").focus();
  }
}
