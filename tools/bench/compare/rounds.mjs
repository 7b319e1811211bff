// Repeats a timed pair. The machine's speed changes from minute to minute, so the two take turns.

const NOISE = 1.25; // more than a round's ratio is ever off by, on a quiet machine

/**
 * Returns the pair of results with the median ratio. One round is enough if noise could not have
 * changed its verdict, unless the user asked for a number of rounds.
 * @template Pair
 * @param {{ rounds?: number }} options
 * @param {() => Promise<Pair>} round
 * @param {(pair: Pair) => number} ratio
 * @param {import("./table.mjs").Target} target
 * @returns {Promise<Pair>}
 */
export async function medianRound({ rounds }, round, ratio, target) {
  const pairs = [await round()];
  const isClose = target.met(ratio(pairs[0]) * NOISE) !== target.met(ratio(pairs[0]) / NOISE);
  while (pairs.length < (rounds ?? (isClose ? 3 : 1))) pairs.push(await round());
  return pairs.sort((a, b) => ratio(a) - ratio(b))[(pairs.length - 1) >> 1];
}

/** The same, for two runs whose cost is read in one way. */
export function alternate(options, [above, below], cost, target) {
  return medianRound(
    options,
    async () => [await above(), await below()],
    (pair) => cost(pair[0]) / cost(pair[1]),
    target,
  );
}
