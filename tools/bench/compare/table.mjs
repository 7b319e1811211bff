// The one table of figures and targets, in Markdown. Each row is printed as soon as it is measured.

/** @typedef {{ label: string, met: (value: number) => boolean }} Target */

export const show = (value) =>
  value.toLocaleString(
    "en",
    value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

/** @returns {Target} */
export const atMost = (limit) => ({
  label: `at most ${show(limit)}`,
  met: (value) => value <= limit,
});

/** @returns {Target} */
export const atLeast = (limit) => ({
  label: `at least ${show(limit)}`,
  met: (value) => value >= limit,
});

const counts = { met: 0, missed: 0, "not measured": 0 };
const notes = [];

function print(figure, measured, target, verdict) {
  const cells = [figure.padEnd(70), measured.padEnd(28), target.padEnd(15), verdict.padEnd(12)];
  console.log(`| ${cells.join(" | ")} |`);
}

export function begin() {
  print("Figure", "Measured", "Target", "Result");
  print("---", "---", "---", "---");
}

/**
 * A value that is no finite number, such as a key that a report lacks, was not measured.
 * @param {Target} [target]
 */
export function row(figure, value, target, detail = "") {
  const isMeasured = Number.isFinite(value);
  const verdict = !isMeasured ? "not measured" : !target ? "" : target.met(value) ? "met" : "missed";
  if (verdict) counts[verdict]++;
  print(figure, isMeasured ? show(value) + detail : "", target?.label ?? "", verdict);
}

/** @param {Target} [target] */
export function ratioRow(figure, [above = NaN, below = NaN], unit, target) {
  row(figure, above / below, target, ` (${show(above)} / ${show(below)} ${unit})`);
}

/** Keeps a program's warning or error until the table has ended. */
export function note(text) {
  if (text.trim()) notes.push(text.trim());
}

/** @returns {boolean} whether every figure was measured, and every target met */
export function end() {
  const totals = Object.entries(counts).map(([verdict, count]) => `${count} ${verdict}`);
  console.log(`\n${totals.join(", ")}`);
  for (const text of new Set(notes)) console.error(text);
  return counts.missed + counts["not measured"] === 0;
}
