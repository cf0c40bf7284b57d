// The golden cases, and how an answer is held against one.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.GOLDEN_DIR ?? join(import.meta.dirname, "../golden");

/** The names of all cases. */
export const names = readdirSync(folder).map((file) => file.replace(/\.json$/, ""));

/** @param {string} name */
export function readCase(name) {
  return JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
}

/**
 * Compares as text, so that the order of keys counts.
 * @param {unknown} actual
 * @param {unknown} expected
 */
export function assertSameJson(actual, expected) {
  assert.equal(JSON.stringify(actual, null, 1), JSON.stringify(expected, null, 1));
}
