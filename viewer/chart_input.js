// The chart's mouse, touch and keys.
/** @import {Chart} from "./chart.js" */
import { boxBeside } from "./boxes.js";
import { fill, part } from "./dom.js";

const DRAG_PIXELS = 4;

/**
 * @param {Chart} chart
 * @param {MouseEvent} [event] none hides the tooltip
 */
function hover(chart, event) {
  const box = event && chart.boxUnder(event);
  const tooltip = part("tooltip");
  tooltip.hidden = !box;
  chart.canvas.style.cursor = box ? "pointer" : "";
  if (box !== chart.hovered) {
    chart.hovered = box;
    chart.redraw();
    if (box) fill(tooltip, ...chart.scene.describe(box));
  }
  if (!box) return;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.max(0, Math.min(event.clientX + 12, innerWidth - width - 8));
  const fitsBelow = event.clientY + height + 24 < innerHeight;
  const top = Math.max(0, event.clientY + (fitsBelow ? 18 : -height - 10));
  tooltip.style.translate = `${left}px ${top}px`;
}

/**
 * The first click opens the details, which moves the box from under the second.
 * @param {() => void} action
 */
function onSecondClick(action) {
  /** @param {MouseEvent} event */
  const listener = (event) => {
    if (event.detail !== 2) return;
    event.preventDefault();
    event.stopPropagation();
    getSelection()?.removeAllRanges();
    action();
  };
  addEventListener("click", listener, { capture: true, once: true });
}

/** @param {Chart} chart */
export function listenToPointer(chart) {
  const { canvas, scroller } = chart;
  /** @type {{x: number, y: number} | undefined} */
  let held;
  let dragged = false;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    held = { x: event.clientX, y: event.clientY };
    dragged = false;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("lostpointercapture", () => (held = undefined));
  canvas.addEventListener("pointerleave", () => hover(chart));
  canvas.addEventListener("pointermove", (event) => {
    if (!held) return hover(chart, event);
    const [right, down] = [event.clientX - held.x, event.clientY - held.y];
    dragged ||= Math.hypot(right, down) > DRAG_PIXELS;
    if (!dragged) return;
    hover(chart);
    canvas.style.cursor = "grabbing";
    chart.panBy(-right);
    scroller.scrollTop -= down;
    held = { x: event.clientX, y: event.clientY };
  });
  canvas.addEventListener("click", (event) => {
    if (dragged) return;
    const box = chart.boxUnder(event);
    hover(chart);
    if (box) chart.select(box);
    onSecondClick(() => chart.zoomTo(box));
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      hover(chart);
      const { deltaX, deltaY } = event;
      if (event.ctrlKey || event.metaKey) {
        // A pinch sends many small steps, and a wheel a few large ones.
        const step = Math.max(-40, Math.min(deltaY, 40));
        chart.zoomBy(Math.exp(-step / 100), true, chart.positionAt(event.offsetX));
      } else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
        chart.panBy(deltaX || deltaY);
      } else {
        return;
      }
      event.preventDefault();
    },
    { passive: false },
  );
}

/**
 * @param {Chart} chart
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was the chart's
 */
export function pressInChart(chart, { key, target, repeat }) {
  const isFocused = target === chart.scroller || target === document.body;
  // A tab or a button has no use for arrows, unlike a menu or a part that scrolls.
  const isIdle = target instanceof Element && target.matches("#tabs a, #toolbar :is(a, button)");
  if ((isFocused || isIdle) && key.startsWith("Arrow")) {
    chart.scroller.focus({ preventScroll: true });
    const box = boxBeside(chart.scene, chart.current, key);
    if (box) {
      chart.select(box);
      fill(part("spoken"), ...chart.scene.describe(box));
    }
  } else if (isFocused && key === "Enter") chart.zoomTo(chart.current);
  else if (["+", "=", "w"].includes(key)) chart.zoomBy(2, repeat);
  else if (["-", "s"].includes(key)) chart.zoomBy(1 / 2, repeat);
  else if (key === "a" || key === "d") chart.panBy(key === "a" ? -120 : 120);
  else if (key === "0") chart.zoomTo(undefined);
  else return false;
  hover(chart);
  return true;
}
