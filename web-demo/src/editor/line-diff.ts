import { Change, diff } from "@codemirror/merge";

const LIMITS = { scanLimit: 5000, timeout: 100 };
/** The codes below the surrogates, which the diff would refuse to part. */
const CODES = 0xd800;

interface Lines {
  /** A character for each line. */
  coded: string;
  offsetOf(line: number): number;
}

/**
 * Compares indented JSON by whole lines, which are equal only under the same parents. A plain diff
 * pairs up stray braces, and the `"type"` of one property with that of another.
 */
export function lineDiff(a: string, b: string): readonly Change[] {
  const codes = new Map<string, string>();
  const [before, after] = [encode(a, codes), encode(b, codes)];
  if (codes.size > CODES) return a === b ? [] : [new Change(0, a.length, 0, b.length)];
  return diff(before.coded, after.coded, LIMITS).map(
    ({ fromA, toA, fromB, toB }) =>
      new Change(
        before.offsetOf(fromA),
        before.offsetOf(toA),
        after.offsetOf(fromB),
        after.offsetOf(toB),
      ),
  );
}

function encode(json: string, codes: Map<string, string>): Lines {
  let coded = "";
  const starts = [0];
  const parents: string[] = [];
  for (const line of json.split("\n")) {
    const key = `${parents.at(-1)}${line}`;
    const code = codes.get(key) ?? String.fromCharCode(codes.size);
    codes.set(key, code);
    coded += code;
    starts.push((starts.at(-1) ?? 0) + line.length + 1);
    if (/[{[]$/.test(line)) parents.push(code);
    else if (/^ *[}\]]/.test(line)) parents.pop();
  }
  return { coded, offsetOf: (line) => Math.min(starts[line] ?? 0, json.length) };
}
