// Usage: name-by-likeness.mjs MODULE. Names the functions of a module that has no names, so that
// sorting by name puts alike ones side by side. Gzip finds only what repeats within 32 kB.

import { appendFileSync, readFileSync } from "node:fs";
import { FUNCTION_NAMES, leb128, readModule, withLength } from "./wasm-format.mjs";

const RUN_BYTES = 6;
/** How many functions may share a run that still says something about likeness. */
const MOST_SHARERS = 200;
/** Half of gzip's window, so that the next function's end can still see their start. */
const RECENT_BYTES = 16_000;

/**
 * The hashes of half of a function's runs of bytes.
 * @param {Buffer} body
 * @returns {number[]}
 */
function sampleRuns(body) {
  const runs = new Set();
  for (let start = 0; start + RUN_BYTES <= body.length; start++) {
    let hash = 0;
    for (let at = start; at < start + RUN_BYTES; at++)
      hash = Math.imul(hash ^ body[at], 0x9e3779b1);
    if (hash < 0) runs.add(hash);
  }
  return [...runs];
}

/**
 * Each next function is the one that shares the most rare runs with the recent ones, for its size.
 * @param {Buffer[]} bodies
 * @returns {number[]}
 */
function orderByLikeness(bodies) {
  const runs = bodies.map(sampleRuns);
  const sharers = new Map(runs.flat().map((run) => [run, []]));
  for (const [index, own] of runs.entries()) for (const run of own) sharers.get(run).push(index);

  const [recentRuns, likeness] = [new Map(), new Float64Array(bodies.length)];
  const sizes = runs.map((own) => (own.length + 8) ** 0.7);
  const countRecent = (/** @type {number} */ index, /** @type {1 | -1} */ change) => {
    for (const run of runs[index]) {
      const [others, before] = [sharers.get(run), recentRuns.get(run) ?? 0];
      recentRuns.set(run, before + change);
      if (others.length > MOST_SHARERS || (before > 0 && before + change > 0)) continue;
      for (const other of others) likeness[other] += change / Math.sqrt(others.length);
    }
  };

  const [order, left] = [[], new Set(bodies.keys())];
  for (let oldest = 0, recentBytes = 0; left.size > 0; ) {
    let [next] = left;
    for (const it of left) if (likeness[it] / sizes[it] > likeness[next] / sizes[next]) next = it;
    left.delete(next);
    order.push(next);
    countRecent(next, 1);
    recentBytes += bodies[next].length;
    while (recentBytes - bodies[order[oldest]].length > RECENT_BYTES) {
      recentBytes -= bodies[order[oldest]].length;
      countRecent(order[oldest++], -1);
    }
  }
  return order;
}

const [path] = process.argv.slice(2);
const module = readFileSync(path);
const imports = WebAssembly.Module.imports(new WebAssembly.Module(module));
const firstBody = imports.filter(({ kind }) => kind === "function").length;

const names = [];
for (const [place, index] of orderByLikeness(readModule(module).bodies).entries()) {
  const name = Buffer.from(String(place).padStart(7, "0"));
  names[index] = [...leb128(firstBody + index), ...withLength(name)];
}
const table = [FUNCTION_NAMES, ...withLength([...leb128(names.length), ...names.flat()])];
appendFileSync(
  path,
  Buffer.from([0, ...withLength([...withLength(Buffer.from("name")), ...table])]),
);
