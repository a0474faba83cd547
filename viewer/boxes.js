// The flame graph, the timeline and the diff are all lanes of nested boxes along one axis.
/** @import {Content} from "./dom.js" */
/** @import {Choices} from "./state.js" */

export const RULER_HEIGHT = 22;
export const TITLE_HEIGHT = 26;
export const ROW_HEIGHT = 21;

/**
 * @typedef {object} Box
 * @property {number} start along the axis
 * @property {number} end
 * @property {number} top in pixels, below the ruler
 * @property {number} height
 * @property {string} label
 * @property {string} module that it stands for, or ""
 * @property {string} colour
 * @property {boolean} striped it never finished
 * @property {boolean} pale it is an event, whose colour is too strong for a wide box
 * @property {boolean} highlighted the highlight includes it
 * @property {Box | undefined} parent
 * @property {Box[]} children in order along the axis
 * @property {number} source an index or id that means something to its scene
 */

/**
 * @typedef {object} Lane
 * @property {string} title or "" for no title row
 * @property {string} note
 * @property {number} top
 * @property {number} bottom
 * @property {Box[]} roots
 * @property {Box[]} boxes all of them, depth first
 * @property {Box[]} flags marked in the title row, however small they are
 * @property {Box[]} matches the same, for the highlight
 * @property {Map<string, Box[]>} landmarks the same, for the one kind that is pinned
 * @property {number} lateFrom along the axis
 */

/**
 * @typedef {object} Scene
 * @property {"flame" | "timeline" | "diff"} name of its graph, whose place the address keeps
 * @property {Lane[]} lanes
 * @property {number} extent
 * @property {"time" | "memory"} unit
 * @property {boolean} [unruled] positions along the axis mean nothing
 * @property {string} whenEmpty
 * @property {() => string} [pinned] a kind of landmark
 * @property {(box: Box) => Choices} choose
 * @property {(box: Box) => Content[]} describe
 * @property {(box: Box) => boolean} isSelected
 * @property {(box: Box) => boolean} isFound by the search
 * @property {(box: Box) => string} valueOf shown after the label, where there is room
 */

/**
 * A lane below the last of `lanes`.
 * @param {Lane[]} lanes
 * @param {string} title
 * @param {string} note
 */
export function addLane(lanes, title, note) {
  const top = lanes.length ? lanes[lanes.length - 1].bottom + ROW_HEIGHT / 3 : 0;
  /** @type {Lane} */
  const lane = {
    title,
    note,
    top,
    bottom: top,
    roots: [],
    boxes: [],
    flags: [],
    matches: [],
    landmarks: new Map(),
    lateFrom: Infinity,
  };
  lanes.push(lane);
  return lane;
}

/**
 * A box below its parent and after its siblings.
 * @param {Lane} lane
 * @param {Box | undefined} parent
 * @param {Omit<Box, "top" | "parent" | "children" | "highlighted">} shape
 */
export function addBox(lane, parent, shape) {
  /** @type {Box} */
  const box = {
    start: shape.start,
    end: shape.end,
    top: parent ? parent.top + parent.height : lane.top + (lane.title ? TITLE_HEIGHT : 0),
    height: shape.height,
    label: shape.label,
    module: shape.module,
    colour: shape.colour,
    striped: shape.striped,
    pale: shape.pale,
    highlighted: true,
    parent,
    children: [],
    source: shape.source,
  };
  (parent?.children ?? lane.roots).push(box);
  lane.boxes.push(box);
  lane.bottom = Math.max(lane.bottom, box.top + box.height);
  return box;
}

/**
 * The index of the first box from `low` on that reaches `position`.
 * @param {Box[]} boxes
 * @param {number} position
 */
export function firstReaching(boxes, position, low = 0) {
  let high = boxes.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (boxes[middle].end < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Scene} scene
 * @param {Lane} lane
 */
export function pinsOf(scene, lane) {
  return lane.landmarks.get(scene.pinned?.() ?? "") ?? [];
}

/**
 * A failure comes before nearer boxes, as its flag is drawn over theirs.
 * @param {Box[]} boxes
 * @param {number} position
 * @param {number} reach
 */
function nearestOf(boxes, position, reach) {
  const distance = (/** @type {Box} */ box) => Math.abs(box.start - position);
  const near = boxes.filter((box) => distance(box) <= reach);
  near.sort((a, b) => distance(a) - distance(b));
  return near.find(({ colour }) => colour === "failed") ?? near[0];
}

/**
 * @param {Scene} scene
 * @param {number} position
 * @param {number} slack how far from a box still counts, so that slivers can be hit
 * @param {number} y
 */
export function boxAt(scene, position, slack, y) {
  const lane = scene.lanes.find(({ bottom }) => y < bottom);
  if (!lane || y < lane.top) return undefined;
  if (lane.title && y < lane.top + TITLE_HEIGHT)
    return nearestOf(
      [lane.flags, lane.matches, lane.landmarks.get("mark") ?? [], pinsOf(scene, lane)].flat(),
      position,
      3 * slack,
    );
  for (let boxes = lane.roots; ;) {
    const index = firstReaching(boxes, position);
    const [before, after] = [boxes[index - 1], boxes[index]];
    const gapBefore = before ? position - before.end : Infinity;
    const gapAfter = after ? after.start - position : Infinity;
    if (Math.min(gapBefore, gapAfter) > slack) return undefined;
    const box = gapBefore < gapAfter ? before : after;
    if (y < box.top + box.height) return box;
    boxes = box.children;
  }
}

/** @param {Box[]} boxes */
export function widestOf(boxes) {
  /** @type {Box | undefined} */
  let widest;
  for (const box of boxes)
    if (!widest || box.end - box.start > widest.end - widest.start) widest = box;
  return widest;
}

/**
 * Where an arrow key leads. Outermost boxes are neighbours across lanes too.
 * @param {Scene} scene
 * @param {Box | undefined} box
 * @param {string} key
 */
export function boxBeside(scene, box, key) {
  const siblings = box?.parent?.children ?? scene.lanes.flatMap((lane) => lane.roots);
  if (!box) return widestOf(siblings);
  if (key === "ArrowUp") return box.parent;
  if (key === "ArrowDown") return widestOf(box.children);
  return siblings[siblings.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
}
