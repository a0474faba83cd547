// All that the reader has chosen. It lives in the address, so links and Back work.

const NO_CHOICES = {
  view: "",
  module: "",
  span: "",
  pick: "",
  search: "",
  zoom: "",
  tree: "",
  measure: "",
  rows: "",
  sort: "",
};

/** @typedef {Partial<typeof NO_CHOICES>} Choices */

export const state = { ...NO_CHOICES };

/** @type {(restored: boolean) => void} */
let onChange;
let pendingAddress = 0;

/** @param {Choices} choices */
export function addressWith(choices) {
  const chosen = Object.entries({ ...state, ...choices }).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen)}`;
}

function saveAddress() {
  clearTimeout(pendingAddress);
  pendingAddress = 0;
  history.replaceState(null, "", addressWith({}));
}

/**
 * Takes a step that Back undoes.
 * @param {Choices} choices
 */
export function go(choices) {
  if (pendingAddress) saveAddress();
  if (addressWith(choices) !== addressWith({})) history.pushState(null, "", addressWith(choices));
  Object.assign(state, choices);
  onChange(false);
}

/**
 * Records what a gesture or typing has already shown. Browsers ration changes of the address.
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
