// The Markdown table of figures and targets.

export const show = (value) =>
  value.toLocaleString(
    "en",
    value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

export function line(figure, measured, target, verdict) {
  console.log(
    `| ${figure.padEnd(62)} | ${measured.padEnd(28)} | ${target.padEnd(14)} | ${verdict.padEnd(6)} |`,
  );
}

export const atMost = (limit) => ({ label: `at most ${show(limit)}`, met: (value) => value <= limit });
export const atLeast = (limit) => ({ label: `at least ${show(limit)}`, met: (value) => value >= limit });

export function row(figure, value, target, detail = "") {
  line(
    figure,
    show(value) + detail,
    target?.label ?? "",
    !target || target.met(value) ? "" : "missed",
  );
}

export function ratioRow(figure, [above, below], unit, target) {
  row(figure, above / below, target, ` (${show(above)} / ${show(below)} ${unit})`);
}

// Runs them in turn, so that all see the same load. Returns the round with the median ratio.
export async function medianRound(count, round, ratio) {
  const rounds = [];
  while (rounds.length < count) rounds.push(await round());
  return rounds.sort((a, b) => ratio(a) - ratio(b))[(rounds.length - 1) >> 1];
}
