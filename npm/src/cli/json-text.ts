// Edits JSON as text. Parsing it would round long numbers and reorder numeric keys.

import { randomUUID } from "node:crypto";

/** A double holds every number of 15 digits. */
const MANY_DIGITS = /[\d.]{16}/;
/** No input can hold this by chance, or guess it. */
const MARK = `number-${randomUUID()}:`;
const MARKED_NUMBER = new RegExp(`"${MARK}([-+.\\deE]+)"`, "g");

/** Where each string starts and ends, with its quotes. */
export function* stringsOf(json: string): Generator<[number, number]> {
  let start: number | undefined;
  for (const { 0: token, index } of json.matchAll(/\\.|"/g)) {
    if (token !== '"') continue;
    if (start !== undefined) yield [start, index + 1];
    start = start === undefined ? index : undefined;
  }
}

/**
 * Turns each number that parsing would change into a marked string, which {@link unmarkNumbers}
 * turns back. `JSON.rawJSON` does the same job, but Node 20 lacks it.
 */
export function markLongNumbers(json: string): string {
  if (!MANY_DIGITS.test(json)) return json;
  const mark = (outsideStrings: string): string =>
    outsideStrings.replace(/-?\d[-+.\deE]*/g, (number) =>
      MANY_DIGITS.test(number) && String(Number(number)) !== number ? `"${MARK}${number}"` : number,
    );
  let marked = "";
  let done = 0;
  for (const [start, end] of stringsOf(json)) {
    marked += mark(json.slice(done, start)) + json.slice(start, end);
    done = end;
  }
  return marked + mark(json.slice(done));
}

export function unmarkNumbers(json: string): string {
  return json.replace(MARKED_NUMBER, "$1");
}
