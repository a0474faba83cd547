// Brings the page in line with the state, rebuilding only the parts that changed.
/** @import {Scene} from "./boxes.js" */
/** @import {Content} from "./dom.js" */
/** @import {Graph, View} from "./views.js" */
import { bannerContents } from "./banner.js";
import { Chart } from "./chart.js";
import { listenToPointer } from "./chart_input.js";
import { selectionDetails } from "./details.js";
import { button, el, fill, link, markCurrentRows, part, titled } from "./dom.js";
import { pickChip } from "./picks.js";
import { revealRow, uncover } from "./reveal.js";
import { addRowsAsNeeded } from "./rows.js";
import { KeptScroll, scrollChoice, scrollOf } from "./scroll.js";
import { isOwnStep, remember, selection, selectionStamp, state } from "./state.js";
import { allViews } from "./views.js";
import { whoseFigures } from "./whose.js";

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
    this.list = new KeptScroll(() => part("panel").querySelector(".sheet") ?? part("panel"));
    /** @type {Map<string, {rows: string, chosen: string}>} What each view's list last showed. */
    this.lastListed = new Map();
    this.stamp = "";
  }

  view() {
    return this.views.find(({ name }) => name === state.view) ?? this.views[0];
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
    const tab = link("a", { view: view.name }, view.title, count);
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
   * @param {boolean} isNewView
   */
  showGraph(graph, restored, isNewView) {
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
    this.chart.show(scene, restored, isNewView);
    graph.refresh?.(scene);
  }

  /**
   * The list stays where the reader left it, unless it has other rows or a new selection to show.
   * @param {View} view
   * @param {string} rows what they depend on
   * @param {boolean} restored
   * @param {boolean} isNewView
   */
  placeList(view, rows, restored, isNewView) {
    const name = `${view.name}-list`;
    const chosen = state.pick + selectionStamp();
    const last = this.lastListed.get(name);
    this.lastListed.set(name, { rows, chosen });
    const hasOtherRows = !!last && last.rows !== rows;
    if (hasOtherRows && !restored && scrollOf(name)) remember(scrollChoice(name, 0));
    addRowsAsNeeded(scrollOf(name) + innerHeight);
    this.list.follow(name, restored || isNewView);
    markCurrentRows(part("panel"));
    const row = part("panel").querySelector("[aria-current=true]");
    if (restored && (isOwnStep() || scrollOf(name))) return;
    if (row && (hasOtherRows || last?.chosen !== chosen)) revealRow(row);
    this.list.note();
  }

  /** A row that is selected comes before the same thing in the graph, unless it was chosen there. */
  uncoverBox() {
    const hasRow = part("panel").querySelector(":is(tr, article)[aria-current=true]");
    const edges = (!hasRow || this.chart?.isSelecting) && this.chart?.selectedEdges();
    if (edges) uncover(edges);
  }

  /** @param {boolean} restored by Back or a link */
  update(restored) {
    const view = this.view();
    const { search } = state;
    const rows = [view.name, search, ...(view.choices?.() ?? [])];
    const isNewView = document.body.dataset.view !== view.name;
    document.body.dataset.view = view.name;
    const graphHadFocus = part("graph").contains(document.activeElement);
    part("graph").hidden = !view.graph;
    this.rebuild("tabs", [view.name], () => this.views.map((each) => this.tab(each)));
    const compares = view.scope === "sides";
    this.rebuild("banner", [String(compares)], () => bannerContents(compares));
    this.rebuild("whose", [view.name], () => whoseFigures(view.scope));
    this.rebuild("panel", rows, view.panel ?? (() => []));
    view.refresh?.();
    this.rebuild("details", [...selection(), search], selectionDetails);
    part("tooltip").hidden = true;
    if (view.graph) this.showGraph(view.graph, restored, isNewView);
    else if (graphHadFocus) part("panel").focus();
    this.placeList(view, JSON.stringify(rows), restored, isNewView);
    if (view.graph && this.stamp !== selectionStamp()) this.uncoverBox();
    this.stamp = selectionStamp();
  }
}
