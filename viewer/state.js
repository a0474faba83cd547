// All that the reader has chosen. It lives in the address, so links and Back work.

const NO_CHOICES = {
  view: "",
  module: "",
  span: "",
  package: "",
  callee: "",
  pick: "",
  search: "",
  zoom: "",
  tree: "",
  measure: "",
  rows: "",
  sort: "",
  colour: "",
  ticks: "",
  pins: "",
};

const NO_SELECTION = { module: "", span: "", package: "", callee: "" };
/** A longer pause ends a gesture. */
const PAUSE_MS = 700;

/** @typedef {Partial<typeof NO_CHOICES>} Choices */

export const state = { ...NO_CHOICES };

/** @type {(restored: boolean) => void} */
let onChange;
let pendingAddress = 0;
let lastGesture = { name: "", time: 0 };

export function hasSelection() {
  return !!(state.module || state.span || state.package || state.callee);
}

/**
 * A new selection replaces all of the old one.
 * @param {Choices} choices
 */
function stateWith(choices) {
  const selects = Object.keys(NO_SELECTION).some((key) => key in choices);
  return { ...state, ...(selects && NO_SELECTION), ...choices };
}

/** @param {Choices} choices */
export function addressWith(choices) {
  const chosen = Object.entries(stateWith(choices)).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen)}`;
}

function saveAddress() {
  clearTimeout(pendingAddress);
  pendingAddress = 0;
  history.replaceState(null, "", addressWith({}));
}

/** @param {Choices} choices */
function addStep(choices) {
  if (pendingAddress) saveAddress();
  if (addressWith(choices) !== addressWith({})) history.pushState(null, "", addressWith(choices));
  Object.assign(state, stateWith(choices));
  lastGesture.name = "";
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
