// The time from import to the first call in a new process, beside the same with Ajv.

import { execFileSync } from "node:child_process";

const ROUNDS = 9;
const SCHEMA = JSON.stringify({ type: "object", properties: { id: { type: "integer" } } });

function best(code) {
  const script = `const start = performance.now(); ${code}; console.log(performance.now() - start)`;
  const run = () => execFileSync(process.execPath, ["--input-type=module", "--eval", script]);
  return Math.min(...Array.from({ length: ROUNDS }, () => Number.parseFloat(run())));
}

const ours = best(`const { fit } = await import("toolshape");
  fit({ name: "t", inputSchema: ${SCHEMA} }).call("t", { id: 1 })`);
const peer = best(`const { default: Ajv } = await import("ajv/dist/2020.js");
  new Ajv().compile(${SCHEMA})({ id: 1 })`);
const figures = `${ours.toFixed(0)} ms against ${peer.toFixed(0)} ms`;
console.log(`Import to first call, against Ajv: ${(ours / peer).toFixed(2)} (${figures})`);
