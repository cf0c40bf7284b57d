// Time from the text of GitHub's description to fitted tools, beside the time that swagger-parser
// takes only to parse and dereference it.

import { execFileSync } from "node:child_process";
import { fit } from "toolshape";
import { fromOpenAPI } from "toolshape/openapi";
import { githubIsMissing, operationsOf, readGitHub } from "../npm/test/openapi/github.mjs";
import { median, race, ratios, report } from "./race.mjs";

const withToolshape = (document, target) => fit(fromOpenAPI({ document }), { target }).tools.length;

function expectAll(count, expected) {
  if (count !== expected) throw new Error(`${count} of ${expected} operations came through`);
}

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
  console.log(`fromOpenAPI and fit on GitHub's ${operations} operations, against swagger-parser`);
  for (const target of ["portable", "openai-strict"]) {
    const { ours, peer } = await race(
      {
        ours: () => expectAll(withToolshape(text, target), operations),
        peer: async () => expectAll(operationsOf(await dereference()).length, operations),
      },
      { warmUp: 2, rounds: 9, before: globalThis.gc },
    );
    report(target, ratios(ours, peer), { note: `${median(ours).toFixed(0)} ms` });
  }
  console.log(`  A process that does it once peaks at ${peak} MB`);
}
