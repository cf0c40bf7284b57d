// Writes the token table of the manual, and fails if fitting costs too many tokens: `make tokens`.
// Usage: node scripts/tokens.mjs FOLDER, where each file of the folder is a tools/list result.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { toolTokens } from "toolshape/tokens";
import { costsOf } from "../npm/dist/cli/costs.js";
import { entriesOf } from "../npm/dist/entries.js";
import { publish, table } from "./manual.mjs";

const PERMISSIVE = ["mcp", "portable", "openai", "anthropic"];
const MOST_OVER_PEER = 1.1;

const [folder] = process.argv.slice(2);
if (folder === undefined || !existsSync(folder)) {
  console.error("Give a folder of tools/list results, as in `make tokens CORPUS=FOLDER`.");
  process.exit(2);
}
const requireClient = createRequire(new URL("../npm/test/clients/", import.meta.url));
const { mcpToFunctionTool } = requireClient("@openai/agents-core");
const names = [...PERMISSIVE, "gemini", "openai-strict"];

/** Nothing for a tool that it cannot make strict. */
function peerTokens(tool) {
  try {
    const { strict, parameters } = mcpToFunctionTool(tool, { name: "server" }, true);
    return strict ? toolTokens({ ...tool, inputSchema: parameters }) : null;
  } catch {
    return null;
  }
}

// It warns of each tool that it gives up on.
console.warn = () => {};
const servers = readdirSync(folder).map((file) => {
  const text = readFileSync(join(folder, file), "utf8");
  const entries = entriesOf(text);
  const peer = new Map(entries.map(({ name, json }) => [name, peerTokens(JSON.parse(json))]));
  const costs = costsOf(text, entries, { target: names });
  return costs.map((cost) => ({ ...cost, peer: peer.get(cost.tool) }));
});

/** The fitted tools against `baseline`, over the tools that have both. */
function compare(target, baseline) {
  const fitted = (cost) => cost.fitted[names.indexOf(target)];
  const sum = (costs, count) => costs.reduce((total, cost) => total + count(cost), 0);
  const ratio = (costs) => sum(costs, fitted) / sum(costs, baseline);
  const lists = servers
    .map((costs) => costs.filter((cost) => fitted(cost) && baseline(cost)))
    .filter((costs) => costs.length > 0);
  const [all, ratios] = [lists.flat(), lists.map(ratio).sort((a, b) => a - b)];
  const shown = [ratio(all), ratios[ratios.length >> 1], ratios.at(-1)];
  const cells = [sum(all, fitted).toLocaleString("en-US"), ...shown.map((it) => it.toFixed(2))];
  return { target, ratio: ratio(all), cells };
}

const row = ({ target, cells }, note = "") => [`\`${target}\`${note}`, ...cells];
const toSources = names.map((target) => compare(target, (cost) => cost.tokens));
const toPeer = compare("openai-strict", (cost) => cost.peer);
const { version } = JSON.parse(
  readFileSync(
    new URL("../npm/test/clients/node_modules/@openai/agents-core/package.json", import.meta.url),
  ),
);
publish("docs/performance.md", "make tokens", [
  table(
    ["Target", "Fitted tokens", "Ratio", "Median server", "Worst server"],
    [
      ...toSources.map((it) => row(it)),
      row(toPeer, `, against \`@openai/agents-core\` ${version}`),
    ],
  ),
]);

const broken = toSources.filter(({ target, ratio }) => PERMISSIVE.includes(target) && ratio > 1);
for (const { target } of toPeer.ratio > MOST_OVER_PEER ? [...broken, toPeer] : broken) {
  console.error(`${target} costs more than its limit`);
  process.exitCode = 1;
}
