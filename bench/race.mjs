// How every benchmark times and reports. Contenders take turns, so that noise hits them alike, and a
// figure is the median of the rounds with their middle half as its spread.

/**
 * Each contender's time in every round, in milliseconds.
 * @template {string} Name
 * @param {Record<Name, () => unknown>} contenders
 * @returns {Promise<Record<Name, number[]>>}
 */
export async function race(contenders, { warmUp = 5, rounds = 21, before = () => {} } = {}) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -warmUp; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) {
      before();
      const start = performance.now();
      await run();
      if (round >= 0) times[name].push(performance.now() - start);
    }
  }
  return times;
}

/** @type {(values: number[], share: number) => number} */
export const quantile = (values, share) =>
  values.toSorted((one, other) => one - other)[Math.round((values.length - 1) * share)];

/** @type {(values: number[]) => number} */
export const median = (values) => quantile(values, 0.5);

/** @type {(ours: number[], theirs: number[]) => number[]} The ratio in each round. */
export const ratios = (ours, theirs) => ours.map((time, round) => time / theirs[round]);

/**
 * Prints the ratios of the rounds. The process fails only if their whole spread is over `limit`.
 * @param {string} label
 * @param {number[]} values
 * @param {{ note?: string, limit?: number }} options
 */
export function report(label, values, { note = "", limit = Infinity } = {}) {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(values, share).toFixed(2));
  const isOver = Number(low) > limit;
  if (isOver) process.exitCode = 1;
  const notes = [note, isOver ? `OVER ITS LIMIT OF ${limit}` : ""].filter(Boolean).join("; ");
  console.log(`  ${label.padEnd(48)} ${middle} (${low} to ${high})  ${notes}`.trimEnd());
}
