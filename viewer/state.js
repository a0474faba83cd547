// All that the reader has chosen. It lives in the address, so links and Back work.

// No two views share a key unless they show the same thing, so a change of tab has nothing to reset.
const NO_CHOICES = {
  view: "",
  module: "",
  span: "",
  package: "",
  callee: "",
  line: "",
  pick: "",
  search: "",
  zoom: "",
  tree: "",
  measure: "",
  colour: "",
  rows: "",
  sort: "",
  ticks: "",
  pins: "",
  "timeline-zoom": "",
  "timeline-colour": "",
  "diff-zoom": "",
  changes: "",
  "changes-sort": "",
  scroll: "",
};

const NO_SELECTION = { module: "", span: "", package: "", callee: "", line: "" };
/** A longer pause ends a gesture. */
const PAUSE_MS = 700;

/** @typedef {Partial<typeof NO_CHOICES>} Choices */

export const state = { ...NO_CHOICES };

/** @type {(restored: boolean) => void} */
let onChange;
let pendingAddress = 0;
let lastGesture = { name: "", time: 0 };
let timesSelected = 0;

export function selection() {
  return [state.module, state.span, state.package, state.callee, state.line];
}

export function hasSelection() {
  return selection().some(Boolean);
}

/** It changes whenever the reader selects something, even the same thing again. */
export function selectionStamp() {
  return JSON.stringify([timesSelected, ...selection()]);
}

/** @param {Choices} choices */
function selects(choices) {
  return Object.keys(NO_SELECTION).some((key) => key in choices);
}

/**
 * Whether a row or a link with these choices stands for the selection. The narrowest one decides.
 * @param {Choices} choices
 */
export function isChosen(choices) {
  const keys = /** @type {const} */ (["pick", "span", "line", "package", "callee", "module"]);
  const key = keys.find((each) => choices[each]);
  return !!key && state[key] === choices[key];
}

/** Whether the address is one that the page wrote, rather than one that was typed or pasted. */
export function isOwnStep() {
  return history.state === true;
}

/**
 * A new selection replaces all of the old one.
 * @param {Choices} choices
 */
function stateWith(choices) {
  return { ...state, ...(selects(choices) && NO_SELECTION), ...choices };
}

/** @param {Choices} choices */
export function addressWith(choices) {
  const chosen = Object.entries(stateWith(choices)).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen)}`;
}

function saveAddress() {
  clearTimeout(pendingAddress);
  pendingAddress = 0;
  history.replaceState(true, "", addressWith({}));
}

/** @param {Choices} choices */
function addStep(choices) {
  if (pendingAddress) saveAddress();
  if (addressWith(choices) !== addressWith({})) history.pushState(true, "", addressWith(choices));
  Object.assign(state, stateWith(choices));
  lastGesture.name = "";
  if (selects(choices)) timesSelected++;
}

/**
 * Takes a step that Back undoes.
 * @param {Choices} choices
 */
export function go(choices) {
  addStep(choices);
  onChange(false);
}

/**
 * Records what the wheel, a drag or typing has already shown. Back undoes a whole gesture at once.
 * @param {string} name or "" for a step of its own
 * @param {Choices} choices
 */
export function gesture(name, choices) {
  const time = performance.now();
  if (name && name === lastGesture.name && time - lastGesture.time < PAUSE_MS) remember(choices);
  else if (addressWith(choices) === addressWith({})) return;
  else addStep(choices);
  lastGesture = { name, time };
}

/**
 * Amends the current step. Browsers ration changes of the address.
 * @param {Choices} choices
 */
export function remember(choices) {
  Object.assign(state, choices);
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(saveAddress, 200);
}

function restoreState() {
  clearTimeout(pendingAddress);
  pendingAddress = 0;
  lastGesture.name = "";
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of Object.keys(state)) Object.assign(state, { [key]: given.get(key) ?? "" });
  onChange(true);
}

/** @param {(restored: boolean) => void} listener */
export function watchState(listener) {
  onChange = listener;
  addEventListener("popstate", restoreState);
  restoreState();
}
