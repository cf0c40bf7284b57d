// Time and memory at ten times the size, as ratios. Each measurement has a process of its own, since
// wasm memory never shrinks.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { fit } from "toolshape";
import { fromGraphQL } from "toolshape/graphql";
import { median, ratios, report } from "./race.mjs";

const ROUNDS = 5;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const named = (count, make) =>
  Object.fromEntries(times(count, (index) => [`p${index}`, make(index)]));
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const field = () => ({ type: ["string", "null"], maxLength: 20, description: "Some words." });
const tool = (inputSchema, name = "t") => ({ name, inputSchema });

/** Fits the tools, and calls the first. */
const fitAndCall = (tools, args) => () => {
  for (const target of ["mcp", "openai-strict", "gemini"]) {
    const toolset = fit(tools, { target });
    const sent = toolset.express(tools[0].name, args);
    if (!toolset.call(sent.name, sent.arguments).ok) throw new Error("a valid call was refused");
  }
};

/** Each has its usual size, and makes the job for a size. */
const DIMENSIONS = {
  tools: [
    500,
    (n) =>
      fitAndCall(
        times(n, (i) => tool(object(named(8, field)), `t${i}`)),
        {},
      ),
  ],
  properties: [
    400,
    (n) =>
      fitAndCall(
        [tool(object(named(n, field)))],
        named(n, () => "a"),
      ),
  ],
  "enum members": [
    5000,
    (n) => fitAndCall([tool(object({ x: { enum: times(n, (i) => `m${i}`) } }))], { x: "m1" }),
  ],
  definitions: [
    300,
    (n) => {
      const $defs = named(n, () => object(named(3, field)));
      return fitAndCall(
        [
          tool(
            object(
              named(n, (i) => ({ $ref: `#/$defs/p${i}` })),
              { $defs },
            ),
          ),
        ],
        {},
      );
    },
  ],
  operations: [
    300,
    (n) => {
      const schema = "input F { name: String, or: [F!] } type Query { count(where: F): Int }";
      const operations = times(n, (i) => `query Q${i}($where: F) { count(where: $where) }`);
      return () => fit(fromGraphQL({ schema, operations: operations.join("\n") }));
    },
  ],
  "argument bytes": [
    10_000,
    (n) => {
      const map = { type: "object", additionalProperties: field() };
      return fitAndCall([tool(object({ map }))], { map: named(n, () => "some text") });
    },
  ],
};

function measure(name, size) {
  const [, make] = DIMENSIONS[name];
  for (let round = 0; round < 200; round++) make(4)();
  const job = make(size);
  globalThis.gc();
  const before = process.memoryUsage().rss;
  let [milliseconds, bytes] = [[], 0];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    job();
    milliseconds.push(performance.now() - start);
    bytes ||= process.memoryUsage().rss - before;
  }
  return { milliseconds, bytes };
}

function measureApart(name, size) {
  const args = ["--expose-gc", fileURLToPath(import.meta.url), name, String(size)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

const [chosen, size] = process.argv.slice(2);
if (chosen) {
  console.log(JSON.stringify(measure(chosen, Number(size))));
} else {
  console.log("Ten times the size, against the usual size");
  for (const [name, [usual]] of Object.entries(DIMENSIONS)) {
    const [small, large] = [measureApart(name, usual), measureApart(name, usual * 10)];
    const [time, megabytes] = [median(large.milliseconds), large.bytes / 1e6];
    const memory = (large.bytes / small.bytes).toFixed(1);
    const note = `${time.toFixed(0)} ms; ${memory} times the memory, ${megabytes.toFixed(0)} MB`;
    report(name, ratios(large.milliseconds, small.milliseconds), { note });
  }
}
