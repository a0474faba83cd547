// How numbers and names are written.

export const OWNER_LABELS = {
  user: "your code",
  installed: "installed",
  stdlib: "standard library",
  unknown: "",
};

/** @type {Record<string, string>} */
export const STATE_LABELS = {
  unseen: "put in sys.modules by other code",
  not_found: "not found",
  preloaded: "loaded before tracing began",
  raised: "failed to load",
  unfinished: "still loading when the trace ended",
};

const GROUPED = new Intl.NumberFormat("en");

/** @param {number} microseconds */
export function timeText(microseconds) {
  const size = Math.abs(microseconds);
  if (size >= 1e7) return `${(microseconds / 1e6).toFixed(1)} s`;
  if (size >= 1e3 || size === 0) return `${(microseconds / 1e3).toFixed(1)} ms`;
  return `${microseconds.toFixed(size >= 10 ? 0 : 1)} µs`;
}

/**
 * In one unit, for a column.
 * @param {number} microseconds
 */
export function millisecondsText(microseconds) {
  return `${(microseconds / 1e3).toFixed(2)} ms`;
}

/** @param {number} microseconds */
export function signedTimeText(microseconds, write = timeText) {
  return (microseconds > 0 ? "+" : microseconds < 0 ? "−" : "") + write(Math.abs(microseconds));
}

/** @param {number} kilobytes */
export function memoryText(kilobytes) {
  return Math.abs(kilobytes) < 1000 ? `${kilobytes} KB` : `${(kilobytes / 1024).toFixed(1)} MB`;
}

/**
 * @param {number} count
 * @param {string} [noun]
 */
export function countText(count, noun) {
  if (!noun) return GROUPED.format(count);
  const ending = count === 1 ? "" : /[sh]$/.test(noun) ? "es" : "s";
  return `${GROUPED.format(count)} ${noun}${ending}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function shareText(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 1 ? "<1%" : `${percent.toFixed(0)}%`;
}

/**
 * Spells out the characters that would hide, break the line or reorder their neighbours.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** @param {(string | number | false | null | undefined)[]} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}
