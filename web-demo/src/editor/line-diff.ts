import { Change, diff } from "@codemirror/merge";

const LIMITS = { scanLimit: 5000, timeout: 100 };
/** The codes below the surrogates, which the diff would refuse to part. */
const CODES = 0xd800;

/**
 * Compares whole lines. A diff of characters pairs up stray quotes
 * and braces in JSON. Each line is given a character here, so that the same algorithm serves.
 */
export function lineDiff(a: string, b: string): readonly Change[] {
  const codes = new Map<string, string>();
  const encode = (text: string): { coded: string; offset: (line: number) => number } => {
    let coded = "";
    const starts = [0];
    for (const line of text.split("\n")) {
      if (!codes.has(line)) codes.set(line, String.fromCharCode(codes.size));
      coded += codes.get(line);
      starts.push((starts.at(-1) ?? 0) + line.length + 1);
    }
    return { coded, offset: (line) => Math.min(starts[line] ?? 0, text.length) };
  };
  const [before, after] = [encode(a), encode(b)];
  if (codes.size > CODES) return diff(a, b, LIMITS);
  return diff(before.coded, after.coded, LIMITS).map(
    ({ fromA, toA, fromB, toB }) =>
      new Change(before.offset(fromA), before.offset(toA), after.offset(fromB), after.offset(toB)),
  );
}
