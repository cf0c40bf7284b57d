// A warm call, as a ratio to JSON.parse and a compiled Ajv validator on the same arguments.

import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import { fit } from "toolshape";

const CALLS = 100_000;
const ROUNDS = 7;

const tracker = readFileSync(new URL("../examples/tracker.json", import.meta.url), "utf8");
const [tool] = JSON.parse(tracker).tools;
const validate = new Ajv({ strict: false }).compile(tool.inputSchema);
const calls = Array.from({ length: 100 }, (_, index) => ({
  id: index + 1,
  assignee: `user-${index}`,
  fields: { team: "billing", note: "Refund asked for. ".repeat(index % 8) },
}));

/** The time of one job in microseconds. */
function time(texts, job) {
  const start = performance.now();
  for (let index = 0; index < CALLS; index++) {
    if (!job(texts[index % texts.length])) throw new Error("a valid call was refused");
  }
  return ((performance.now() - start) * 1000) / CALLS;
}

console.log("A warm call, against JSON.parse and Ajv");
for (const target of ["mcp", "portable", "openai-strict", "gemini"]) {
  const toolset = fit(tool, { target });
  const [{ name }] = toolset.tools;
  const plain = calls.map((args) => JSON.stringify(args));
  const wire = calls.map((args) => JSON.stringify(toolset.express(tool.name, args).arguments));
  let [ours, peer] = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    ours = Math.min(
      ours,
      time(wire, (text) => toolset.call(name, text).ok),
    );
    peer = Math.min(
      peer,
      time(plain, (text) => validate(JSON.parse(text))),
    );
  }
  const figures = `${ours.toFixed(2)} µs against ${peer.toFixed(2)} µs`;
  console.log(`  ${target.padEnd(14)} ${(ours / peer).toFixed(2)} (${figures})`);
}
