// The one canvas: which scene it shows, which part of it, and what is selected.
/** @import {Box, Scene} from "./boxes.js" */
import { RULER_HEIGHT, ROW_HEIGHT, boxAt, widestOf } from "./boxes.js";
import { part } from "./dom.js";
import { pickedModules, isSearching } from "./highlight.js";
import { Painter } from "./painter.js";
import { KeptScroll, scrollOf } from "./scroll.js";
import { gesture, go, isOwnStep, remember, selectionStamp, state } from "./state.js";

const GLIDE_MS = 180;
const NARROWEST = { time: 0.2, memory: 8 };
/** Around a box that is zoomed to unasked, so that its statement shows too. */
const LEAST_CONTEXT = { time: 20_000, memory: 32 };

const ZOOM_KEYS = /** @type {const} */ ({
  flame: "zoom",
  timeline: "timeline-zoom",
  diff: "diff-zoom",
});

export class Chart {
  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.scroller = part("chart");
    this.canvas = /** @type {HTMLCanvasElement} */ (part("canvas"));
    this.context = /** @type {CanvasRenderingContext2D} */ (
      this.canvas.getContext("2d", { alpha: false })
    );
    this.typeface = getComputedStyle(this.scroller).fontFamily;
    this.range = { start: 0, end: scene.extent };
    this.glide = { ...this.range, since: -Infinity };
    /** @type {Box[]} A module can be in several places. */
    this.selected = [];
    /** @type {Box | undefined} The one that keys move from. */
    this.current = undefined;
    /** @type {Box | undefined} */
    this.hovered = undefined;
    this.pendingFrame = 0;
    /** The selection is being made in the chart itself. */
    this.isSelecting = false;
    this.scroll = new KeptScroll(() => this.scroller);
    /** @type {Map<string, {scene: Scene, view: string, stamp: string}>} By the name of a graph. */
    this.lastShown = new Map();
    new ResizeObserver(() => this.draw()).observe(this.scroller);
    this.scroller.addEventListener("scroll", () => this.redraw());
  }

  /**
   * Follows the state.
   * @param {Scene} scene
   * @param {boolean} restored by Back or a link, whose zoom is to be kept
   * @param {boolean} isNewView
   */
  show(scene, restored, isNewView) {
    const isNew = scene !== this.scene;
    const before = isNew ? undefined : this.current;
    this.scene = scene;
    const bottom = scene.lanes.at(-1)?.bottom ?? 0;
    part("chart-extent").style.height = `${bottom + RULER_HEIGHT + ROW_HEIGHT / 2}px`;
    this.scroll.follow(scene.name, restored || isNewView);
    this.hovered = undefined;
    const [start, end] = state[ZOOM_KEYS[scene.name]].split("_").map(Number);
    this.moveTo(end > start ? this.clamped(start, end) : { start: 0, end: scene.extent }, !isNew);

    this.selected = scene.lanes.flatMap((lane) => lane.boxes.filter(scene.isSelected));
    const stays =
      before &&
      scene.choose(before).module === state.module &&
      (scene.isSelected(before) || !this.selected.length);
    this.current = stays ? before : widestOf(this.selected);
    this.followSelection(restored, end > start);
    this.highlight();
  }

  /**
   * The graph stays where the reader left it, unless there is a new selection to show.
   * @param {boolean} restored
   * @param {boolean} isZoomed
   */
  followSelection(restored, isZoomed) {
    const { scene, current } = this;
    const last = this.lastShown.get(scene.name);
    const stamp = selectionStamp();
    this.lastShown.set(scene.name, { scene, view: state.view, stamp });
    if (!current) return;
    if (restored && (isOwnStep() || isZoomed || scrollOf(scene.name))) return;
    if (last?.stamp !== stamp) this.reveal(current, !!last && !this.isSelecting);
    else if (last.scene !== scene) this.reveal(current, false);
    else if (last.view !== state.view) this.scrollTo(current);
  }

  highlight() {
    const picked = pickedModules();
    const searching = isSearching();
    for (const lane of this.scene.lanes) {
      for (const box of lane.boxes) {
        const isPicked =
          !picked || (box.module ? picked.has(box.module) : !!box.parent?.highlighted);
        box.highlighted = isPicked && (!searching || this.scene.isFound(box));
      }
      lane.matches = searching ? lane.boxes.filter((box) => box.highlighted) : [];
    }
    this.redraw();
  }

  /** @param {Box} box */
  scrollTo(box) {
    const { scrollTop, clientHeight } = this.scroller;
    if (box.top < scrollTop || box.top + box.height > scrollTop + clientHeight - RULER_HEIGHT)
      this.scroller.scrollTop = box.top - clientHeight / 3;
    this.scroll.note();
  }

  /**
   * Scrolls, and if need be zooms, until the box can be seen.
   * @param {Box} box
   * @param {boolean} whole a part of it is not enough
   */
  reveal(box, whole) {
    this.scrollTo(box);
    const { start, end } = this.range;
    const size = box.end - box.start;
    const isSliver = (size / (end - start)) * this.scroller.clientWidth < 3;
    const margin = (end - start) / 1000;
    const isInside = box.start >= start - margin && box.end <= end + margin;
    if (!isSliver && (whole ? isInside : box.end > start && box.start < end)) return;
    const width = isSliver
      ? Math.max(size * 8, LEAST_CONTEXT[this.scene.unit])
      : Math.max(end - start, size * 1.5);
    const middle = (box.start + box.end) / 2;
    remember(this.slide(middle - width / 2, middle + width / 2, true));
  }

  /** Where the selected box is in the window. */
  selectedEdges() {
    if (!this.current) return undefined;
    const origin = this.scroller.getBoundingClientRect().top - this.scroller.scrollTop;
    const top = origin + RULER_HEIGHT + this.current.top;
    return { top, bottom: top + this.current.height };
  }

  /** @param {Box} box */
  select(box) {
    this.current = box;
    this.isSelecting = true;
    go(this.scene.choose(box));
    this.isSelecting = false;
  }

  /** @param {Box | undefined} box everything, if there is none */
  zoomTo(box) {
    go(this.zoomChoice(this.clamped(box?.start ?? 0, box?.end ?? this.scene.extent)));
  }

  /**
   * @param {number} factor
   * @param {boolean} goesOn it may be part of a gesture, which Back undoes as one
   * @param {number} [anchor] the position that stays put; the selection or the middle by default
   */
  zoomBy(factor, goesOn, anchor) {
    const { start, end } = this.range;
    const middle = this.current ? (this.current.start + this.current.end) / 2 : NaN;
    const fixed = anchor ?? (middle > start && middle < end ? middle : (start + end) / 2);
    const scale = Math.max(1 / factor, NARROWEST[this.scene.unit] / (end - start));
    const [left, right] = [fixed - (fixed - start) * scale, fixed + (end - fixed) * scale];
    gesture(goesOn ? "zoom" : "", this.slide(left, right, anchor === undefined));
  }

  /** @param {number} pixels */
  panBy(pixels) {
    const distance = this.positionAt(pixels) - this.range.start;
    gesture("pan", this.slide(this.range.start + distance, this.range.end + distance, false));
  }

  /**
   * Moves, and gives the choice for the address.
   * @param {number} start
   * @param {number} end
   * @param {boolean} gently
   */
  slide(start, end, gently) {
    this.moveTo(this.clamped(start, end), gently);
    return this.zoomChoice(this.range);
  }

  /**
   * @param {{start: number, end: number}} range
   * @param {boolean} gently
   */
  moveTo(range, gently) {
    const glides = gently && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.glide = { ...this.shownRange(), since: glides ? performance.now() : -Infinity };
    this.range = range;
    this.redraw();
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  clamped(start, end) {
    const { extent, unit } = this.scene;
    const width = Math.min(Math.max(end - start, NARROWEST[unit]), extent);
    const left = Math.max(0, Math.min(start, extent - width));
    return { start: left, end: left + width };
  }

  /** @param {{start: number, end: number}} range */
  zoomChoice({ start, end }) {
    const ends = [start, end].map((position) => Number(position.toFixed(3)));
    return { [ZOOM_KEYS[this.scene.name]]: end - start < this.scene.extent ? ends.join("_") : "" };
  }

  /** @param {number} x */
  positionAt(x) {
    const { start, end } = this.range;
    return start + (x / this.scroller.clientWidth) * (end - start);
  }

  /** @param {MouseEvent} event */
  boxUnder({ offsetX, offsetY }) {
    if (offsetY < RULER_HEIGHT) return undefined;
    const y = offsetY - RULER_HEIGHT + this.scroller.scrollTop;
    return boxAt(this.scene, this.positionAt(offsetX), this.positionAt(2) - this.range.start, y);
  }

  /** Trails `range` during a glide. */
  shownRange() {
    const left = Math.max(0, 1 - (performance.now() - this.glide.since) / GLIDE_MS) ** 3;
    const { start, end } = this.range;
    return {
      start: start + (this.glide.start - start) * left,
      end: end + (this.glide.end - end) * left,
    };
  }

  redraw() {
    this.pendingFrame ||= requestAnimationFrame(() => {
      this.pendingFrame = 0;
      if (performance.now() < this.glide.since + GLIDE_MS) this.redraw();
      this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.scroller;
    const { canvas, context } = this;
    if (!width || !height) return;
    const [columns, rows] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== columns || canvas.height !== rows) {
      Object.assign(canvas, { width: columns, height: rows });
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    context.setTransform(columns / width, 0, 0, rows / height, 0, 0);
    const viewport = { ...this.shownRange(), scroll: Math.round(scrollTop), width, height };
    const outlined = this.selected.length || !this.current ? this.selected : [this.current];
    new Painter(context, this.scene, viewport, this.typeface).frame(outlined, this.hovered);
  }
}
