// Time from the text of GitHub's description to fitted tools, beside the time that swagger-parser
// takes only to parse and dereference it. Runs alternate, so that noise hits both alike.

import { execFileSync } from "node:child_process";
import { fit } from "toolshape";
import { fromOpenAPI } from "toolshape/openapi";
import { githubIsMissing, operationsOf, readGitHub } from "../npm/test/openapi/github.mjs";

const WARM_UP = 2;
const RUNS = 7;

const withToolshape = (document, target) => fit(fromOpenAPI({ document }), { target }).tools.length;

async function time(contender, expected) {
  globalThis.gc?.();
  const start = performance.now();
  const outcome = await contender();
  const elapsed = performance.now() - start;
  const count = typeof outcome === "number" ? outcome : operationsOf(outcome).length;
  if (count !== expected) throw new Error(`${count} of ${expected} operations came through`);
  return elapsed;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

if (githubIsMissing) {
  console.log(`openapi: skipped, ${githubIsMissing}`);
} else if (process.argv[2] === "memory") {
  withToolshape(readGitHub(), "openai-strict");
  console.log(Math.round(process.resourceUsage().maxRSS / 1000));
} else {
  // First, since a child starts with its parent's peak.
  const peak = String(execFileSync(process.execPath, [process.argv[1], "memory"])).trim();
  const { SwaggerParser } = await import("../npm/test/openapi/peers/index.mjs");
  const text = readGitHub();
  const operations = operationsOf(JSON.parse(text)).length;
  const dereference = () =>
    SwaggerParser.dereference(JSON.parse(text), { resolve: { external: false } });
  for (const target of ["portable", "openai-strict"]) {
    const pairs = [];
    for (let run = 0; run < WARM_UP + RUNS; run++) {
      const ours = await time(() => withToolshape(text, target), operations);
      pairs.push([ours, await time(dereference, operations)]);
    }
    const [ours, theirs] = [0, 1].map((side) => median(pairs.slice(WARM_UP).map((it) => it[side])));
    console.log(
      `openapi, GitHub's ${operations} operations for ${target}: toolshape ${ours.toFixed(0)} ms, ` +
        `swagger-parser ${theirs.toFixed(0)} ms; ${(ours / theirs).toFixed(2)} times its time`,
    );
  }
  console.log(`openapi, peak memory of a process that does it once: ${peak} MB`);
}
