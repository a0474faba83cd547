// Draws one frame of a scene. The work depends on the pixels in view, not on the size of the trace.
/** @import {Box, Lane, Scene} from "./boxes.js" */
import { RULER_HEIGHT, TITLE_HEIGHT, firstReaching, pinsOf } from "./boxes.js";
import { colourOf } from "./colours.js";
import { visible } from "./words.js";

const LEAST_LABELLED = 26;
const DIMMED = 0.2;

/** @typedef {{start: number, end: number, scroll: number, width: number, height: number}} Viewport */

/** @type {Map<string, number>} */
const textWidths = new Map();

export class Painter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {Viewport} viewport
   * @param {string} typeface
   */
  constructor(context, scene, viewport, typeface) {
    this.context = context;
    this.scene = scene;
    this.viewport = viewport;
    this.typeface = typeface;
    this.scale = viewport.width / (viewport.end - viewport.start);
    this.shift = RULER_HEIGHT - viewport.scroll;
    this.fillName = "";
    this.alpha = 1;
    /** @type {Box[]} */
    this.labelled = [];
  }

  /** @param {number} position */
  x(position) {
    const x = Math.round((position - this.viewport.start) * this.scale);
    return Math.max(-4, Math.min(x, this.viewport.width + 4));
  }

  /**
   * @param {Box[]} selected
   * @param {Box | undefined} hovered
   */
  frame(selected, hovered) {
    const { context, scene, viewport } = this;
    context.globalAlpha = 1;
    context.fillStyle = colourOf("canvas").fill;
    context.fillRect(0, 0, viewport.width, viewport.height);
    context.font = `12px ${this.typeface}`;
    context.textBaseline = "middle";
    if (!scene.extent) {
      context.fillStyle = colourOf("guide").ink;
      const left = (viewport.width - this.widthOf(scene.whenEmpty)) / 2;
      context.fillText(scene.whenEmpty, left, viewport.height / 2);
      return;
    }
    const ticks = scene.unruled ? [] : this.ticks();
    context.fillStyle = colourOf("guide").fill;
    for (const [x] of ticks) context.fillRect(x, 0, 1, viewport.height);
    const lanes = scene.lanes.filter(
      ({ top, bottom }) => bottom + this.shift >= 0 && top + this.shift <= viewport.height,
    );
    for (const lane of lanes) this.lateShade(lane);
    const waiting = lanes.map(({ roots }) => roots);
    for (const siblings of waiting) this.boxes(siblings, waiting);
    for (const box of this.labelled) this.label(box);
    context.globalAlpha = 1;
    for (const lane of lanes) if (lane.title) this.title(lane);
    if (hovered) this.outline(hovered, 1);
    for (const box of selected) this.outline(box, 2);
    this.ruler(ticks);
  }

  /**
   * @param {Box[]} boxes siblings
   * @param {Box[][]} waiting gets their children, since nesting can be too deep for recursion
   */
  boxes(boxes, waiting) {
    const { start, end, height } = this.viewport;
    if (!boxes.length || boxes[0].top + this.shift > height) return;
    for (let i = firstReaching(boxes, start); i < boxes.length && boxes[i].start <= end;) {
      const box = boxes[i];
      const left = this.x(box.start);
      const isSliver = (box.end - box.start) * this.scale < 1;
      if (box.top + box.height + this.shift > 0) this.box(box, left, this.x(box.end) - left);
      if (!isSliver && box.children.length) waiting.push(box.children);
      // Of the boxes that share a pixel, one is enough.
      i = isSliver ? firstReaching(boxes, start + (left + 1.5) / this.scale, i + 1) : i + 1;
    }
  }

  /**
   * @param {Box} box
   * @param {number} left
   * @param {number} width
   */
  box(box, left, width) {
    const { context } = this;
    const top = box.top + this.shift;
    this.setFill(box.colour, (box.highlighted ? 1 : DIMMED) * (width > 2 ? 1 : 0.6));
    if (box.pale && width > 4) {
      context.fillRect(left, top, width - 1, 3);
      this.setFill(box.colour, this.alpha * 0.3);
    }
    context.fillRect(left, top, Math.max(1, width - 1), box.height - 1);
    if (box.striped) {
      this.setFill("canvas", 0.45);
      for (let x = left + 4; x < left + width - 4; x += 8)
        context.fillRect(x, top, 3, box.height - 1);
    }
    if (width >= LEAST_LABELLED && box.height >= 12) this.labelled.push(box);
  }

  /**
   * Setting a colour costs more than filling a sliver, and neighbours often share one.
   * @param {string} name of a colour
   * @param {number} alpha
   */
  setFill(name, alpha) {
    if (name !== this.fillName) this.context.fillStyle = colourOf((this.fillName = name)).fill;
    if (alpha !== this.alpha) this.context.globalAlpha = this.alpha = alpha;
  }

  /** @param {Box} box */
  label(box) {
    const { context } = this;
    const { ink } = colourOf(box.colour);
    const [left, right, top] = [this.x(box.start), this.x(box.end), box.top + this.shift];
    context.globalAlpha = box.highlighted ? 1 : 0.7;
    context.fillStyle = !box.highlighted
      ? colourOf("guide").ink
      : box.pale
        ? colourOf("canvas").ink
        : ink;
    const x = Math.max(left, 0) + 5;
    const room = Math.min(right, this.viewport.width) - x - 3;
    const label = this.fitted(visible(box.label), room, box.label === box.module);
    context.fillText(label, x, top + box.height / 2);
    const used = this.widthOf(label) + 7;
    const value = room - used > 40 ? this.scene.valueOf(box) : "";
    if (value && used + this.widthOf(value) <= room) {
      context.globalAlpha *= 0.7;
      context.fillText(value, x + used, top + box.height / 2);
    }
  }

  /** @param {string} text */
  widthOf(text) {
    let width = textWidths.get(text);
    if (width === undefined) textWidths.set(text, (width = this.context.measureText(text).width));
    return width;
  }

  /**
   * @param {string} text
   * @param {number} room
   * @param {boolean} isModule whose last parts say the most
   */
  fitted(text, room, isModule) {
    while (isModule && this.widthOf(text) > room && text.indexOf(".", 1) > 0)
      text = text.slice(text.indexOf(".", 1));
    if (this.widthOf(text) <= room) return text;
    const characters = [...text];
    let count = Math.floor((characters.length * room) / this.widthOf(text));
    for (; count > 2; count--) {
      const cut = `${characters.slice(0, count).join("")}…`;
      if (this.widthOf(cut) <= room) return cut;
    }
    return "";
  }

  /** @param {Lane} lane */
  title(lane) {
    const { context } = this;
    const top = lane.top + this.shift;
    context.fillStyle = colourOf("guide").ink;
    context.fillText(visible(lane.note), this.widthOf(visible(lane.title)) + 14, top + 11);
    context.fillStyle = colourOf("canvas").ink;
    context.fillText(visible(lane.title), 5, top + 11);
    this.marks(pinsOf(this.scene, lane), "pin", top + TITLE_HEIGHT - 1);
    this.marks(lane.matches, "match", top + TITLE_HEIGHT - 1);
    this.marks(lane.flags, "failed", top + TITLE_HEIGHT - 1);
    this.namedMarks(lane);
  }

  /** @param {Lane} lane */
  lateShade({ lateFrom, top, bottom }) {
    const left = this.x(lateFrom);
    this.setFill("late", 0.1);
    this.context.fillRect(left, top + this.shift, this.viewport.width + 4 - left, bottom - top);
  }

  /**
   * A line for each call of importtrace.mark, with its name where there is room.
   * @param {Lane} lane
   */
  namedMarks(lane) {
    const { context, viewport } = this;
    const top = lane.top + this.shift;
    const titleWidth = this.widthOf(visible(lane.title)) + this.widthOf(visible(lane.note)) + 14;
    let [lastLine, lastLabel] = [-Infinity, -Infinity];
    for (const box of lane.landmarks.get("mark") ?? []) {
      const x = this.x(box.start);
      if (x <= lastLine || x < 0 || x > viewport.width) continue;
      lastLine = x;
      context.fillStyle = colourOf("event").fill;
      context.fillRect(x - 1, top + 2, 2, lane.bottom - lane.top - 2);
      const label = this.fitted(visible(box.label), 160, false);
      const width = this.widthOf(label) + 10;
      const left = x + width > viewport.width ? x - width : x;
      if (left < lastLabel) continue;
      lastLabel = left + width;
      const y = top + (left < titleWidth ? TITLE_HEIGHT : 2);
      context.fillRect(left, y, width, 17);
      context.fillStyle = colourOf("event").ink;
      context.fillText(label, left + 5, y + 9);
    }
  }

  /**
   * @param {Box[]} boxes
   * @param {string} name of a colour
   * @param {number} tip
   */
  marks(boxes, name, tip) {
    const { context } = this;
    context.fillStyle = colourOf(name).fill;
    let last = -Infinity;
    for (const box of boxes) {
      const x = this.x(box.start);
      if (x < last + 4 || x < 0 || x > this.viewport.width) continue;
      last = x;
      if (name !== "failed") {
        context.fillRect(x, tip - 5, 3, 4);
      } else {
        context.beginPath();
        context.moveTo(x, tip);
        context.lineTo(x - 4, tip - 7);
        context.lineTo(x + 4, tip - 7);
        context.fill();
      }
    }
  }

  /**
   * @param {Box} box
   * @param {number} thickness
   */
  outline(box, thickness) {
    const { context } = this;
    const left = this.x(box.start);
    const width = Math.max(this.x(box.end) - left - 1, 2);
    const inset = (thickness % 2) / 2;
    context.strokeStyle = colourOf("canvas").ink;
    context.lineWidth = thickness;
    context.strokeRect(
      left - inset,
      box.top + this.shift - inset,
      width + 2 * inset,
      box.height - 1 + 2 * inset,
    );
  }

  /** @returns {[x: number, label: string][]} */
  ticks() {
    const { start, end } = this.viewport;
    /** @type {[number, string][]} */
    const units =
      this.scene.unit === "time"
        ? [
            [1e6, "s"],
            [1e3, "ms"],
            [1, "µs"],
          ]
        : [
            [1024, "MB"],
            [1, "KB"],
          ];
    const [size, unit] = units.find(([each]) => end >= 3 * each) ?? units[units.length - 1];
    const least = 110 / this.scale / size;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    /** @type {[number, string][]} */
    const ticks = [];
    for (let i = Math.ceil(start / size / step); i * step * size < end; i++)
      ticks.push([this.x(i * step * size), `${(i * step).toFixed(decimals)} ${unit}`]);
    return ticks;
  }

  /** @param {[x: number, label: string][]} ticks */
  ruler(ticks) {
    const { context } = this;
    context.fillStyle = colourOf("canvas").fill;
    context.fillRect(0, 0, this.viewport.width, RULER_HEIGHT - 1);
    context.font = `11px ${this.typeface}`;
    for (const [x, label] of ticks) {
      context.fillStyle = colourOf("guide").fill;
      context.fillRect(x, 4, 1, RULER_HEIGHT - 5);
      context.fillStyle = colourOf("guide").ink;
      if (x + 55 < this.viewport.width) context.fillText(label, x + 5, RULER_HEIGHT / 2);
    }
  }
}
