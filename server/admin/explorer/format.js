// Formats numbers and sorts names for display.

/** Puts bot-9 before bot-10. */
export const naturalOrder = new Intl.Collator("en", { numeric: true });

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** @param {number} value @param {string} one @param {string} many */
export const counted = (value, one, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

/** @param {number} value @param {string[]} units Each is 1,000 times the one before. */
function scaled(value, units) {
  let step = 0;
  for (; value >= 999.5 && step < units.length - 1; step++) value /= 1000;
  return `${step ? brief.format(value) : count(value)} ${units[step]}`;
}

/** @param {number} value */
export const bytes = (value) => scaled(value, ["B", "kB", "MB", "GB", "TB"]);

/** @param {number} value */
export const byteRate = (value) => `${bytes(value)}/s`;

/** @param {number} value */
export const nanoseconds = (value) => scaled(value, ["ns", "µs", "ms", "s"]);

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** @param {number} seconds */
export function age(seconds) {
  if (seconds < 120) return `${count(seconds)} s`;
  if (seconds < 7200) return `${count(seconds / 60)} min`;
  return seconds < 172800 ? `${count(seconds / 3600)} h` : `${count(seconds / 86400)} days`;
}

/**
 * Rounds up to 1, 2 or 5 times a power of ten.
 * @param {number} value
 */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}
