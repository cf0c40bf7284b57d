// The time from import to the first call in a new process, beside the same with Ajv. The floor only
// reads the wasm module and has V8 compile it.

import { execFileSync } from "node:child_process";
import { median, ratios, report } from "./race.mjs";

const ROUNDS = 21;
const SCHEMA = JSON.stringify({ type: "object", properties: { id: { type: "integer" } } });
const PROGRAMS = [
  `const { fit } = await import("toolshape");
    fit({ name: "t", inputSchema: ${SCHEMA} }).call("t", { id: 1 })`,
  `const { readFileSync } = await import("node:fs");
    new WebAssembly.Module(readFileSync("npm/wasm/toolshape_bg.wasm"))`,
  `const { default: Ajv } = await import("ajv/dist/2020.js");
    new Ajv().compile(${SCHEMA})({ id: 1 })`,
];

/** @type {(program: string) => number} */
function milliseconds(program) {
  const script = `const start = performance.now(); ${program}; console.log(performance.now() - start)`;
  return Number.parseFloat(
    execFileSync(process.execPath, ["--input-type=module", "--eval", script]),
  );
}

const rounds = Array.from({ length: ROUNDS }, () => PROGRAMS.map(milliseconds));
const [ours, floor, peer] = PROGRAMS.map((_, index) => rounds.map((round) => round[index]));
console.log("A new process");
const note = `${median(ours).toFixed(0)} ms`;
report("import to first call / the same with Ajv", ratios(ours, peer), { note, limit: 0.8 });
report("  its floor", ratios(floor, peer));
