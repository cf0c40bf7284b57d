// Usage: corpus.mjs TOOLS_FOLDER CASES_FOLDER. Writes cases in the golden format, without their
// answers, for every saved tools/list result and every target.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fit, targets } from "toolshape";

const [from, to] = process.argv.slice(2);
rmSync(to, { recursive: true, force: true });
mkdirSync(to, { recursive: true });

/** As text, so that the answers are compared byte for byte. */
const rpc = (/** @type {object} */ members) => JSON.stringify({ jsonrpc: "2.0", ...members });

for (const file of readdirSync(from)) {
  const { tools } = JSON.parse(readFileSync(join(from, file), "utf8"));
  for (const { name: target } of targets()) {
    // Some of these calls are accepted, some repaired and some refused.
    const calls = fit(tools, { target }).tools.map(({ name, inputSchema }, index) => {
      const values = Object.keys(inputSchema?.properties ?? {}).map((key) => [key, "1"]);
      const params = { name, arguments: Object.fromEntries(values) };
      return { client: rpc({ id: index + 1, method: "tools/call", params }) };
    });
    const list = [
      { client: rpc({ id: 0, method: "tools/list" }) },
      { server: rpc({ id: 0, result: { tools } }) },
    ];
    const inputs = { check: { tools }, filter: { messages: [...list, ...calls] } };
    for (const [operation, input] of Object.entries(inputs)) {
      const name = `${basename(file, ".json")}-${target}-${operation}.json`;
      writeFileSync(join(to, name), JSON.stringify({ operation, options: { target }, ...input }));
    }
  }
}
