// How often `serve --search` finds an operation of GitHub's description from a part of its summary.
// It makes no call, so nothing is sent to the backend.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { fit } from "toolshape";
import { fromOpenAPI } from "toolshape/openapi";
import { toolTokens } from "toolshape/tokens";
import { seeded } from "../npm/test/generate.mjs";
import { closedUrl, TOOLSHAPE, textOf } from "../npm/test/mcp/support.mjs";
import { operationsOf } from "../npm/test/openapi/github.mjs";

const LEAST_IN_TOP_FIVE = 0.9;

const file = process.env.GITHUB_OPENAPI;
const document = readFileSync(file, "utf8");
const { tools } = fit(fromOpenAPI({ document }), { target: "mcp" });
const summaries = operationsOf(JSON.parse(document)).map(({ operation }) => operation.summary);
assert.equal(tools.length, summaries.length);
const [command, main] = TOOLSHAPE;
const args = [main, "serve", file, "--search", "--endpoint", await closedUrl()];
const client = new Client({ name: "bench", version: "1" });
const patient = { timeout: 600_000 };
await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }), patient);

const tokens = (list) => list.reduce((sum, tool) => sum + toolTokens(tool), 0);
const fixed = (await client.listTools(undefined, patient)).tools;
console.log(`search: ${tools.length} tools of ${tokens(tools)} tokens, listed in ${tokens(fixed)}`);

const { shuffled } = seeded(1);

/** The words of `summary` in a random order, less the share `dropped` of them. */
function queryFrom(summary, dropped) {
  const words = shuffled(summary.split(/\s+/));
  return words.slice(Math.min(Math.round(words.length * dropped), words.length - 1)).join(" ");
}

for (const [share, dropped] of Object.entries({
  "a third": 1 / 3,
  half: 1 / 2,
})) {
  const [places, started] = [[], performance.now()];
  for (const [position, { name }] of tools.entries()) {
    const find = {
      name: "find_tools",
      arguments: { query: queryFrom(summaries[position], dropped), limit: 10 },
    };
    const lines = textOf(await client.callTool(find, patient)).split("\n");
    places.push(lines.findIndex((line) => line.startsWith(`${name}:`)));
  }
  const within = (top) => places.filter((place) => place >= 0 && place < top).length / tools.length;
  const shares = [1, 5, 10].map((top) => `top ${top} ${(100 * within(top)).toFixed(1)}%`);
  const milliseconds = (performance.now() - started) / tools.length;
  console.log(
    `${share} of the words dropped: ${shares.join(", ")}; ${milliseconds.toFixed(1)} ms a search`,
  );
  if (dropped < 1 / 2 && within(5) < LEAST_IN_TOP_FIVE) process.exitCode = 1;
}
await client.close();
