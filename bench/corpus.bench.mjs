// Fitting and calling the corpus's tools, beside a converter and two validators. Each floor is the same
// job with nothing to fit or to check, which leaves the cost of taking JSON through wasm.
// The limits guard against a slower build.

import { createRequire } from "node:module";
import Ajv from "ajv/dist/2020.js";
import { fit } from "toolshape";
import { corpusIsMissing, readServers } from "../npm/test/targets/corpus.mjs";
import { withCalls } from "../npm/test/targets/promises.mjs";
import { median, race, ratios, report } from "./race.mjs";

if (corpusIsMissing) {
  console.log(`The corpus's benchmark is skipped: ${corpusIsMissing}`);
  process.exit();
}

const requirePeer = createRequire(new URL("../npm/test/clients/", import.meta.url));
const { mcpToFunctionTool } = requirePeer("@openai/agents-core");
const { Validator } = requirePeer("@cfworker/json-schema");
// The converter warns of each tool that it gives up on.
console.warn = () => {};

const STRICT = { target: "openai-strict" };
const ANY_OBJECT = { type: "object", properties: {} };
const newAjv = () => new Ajv({ strict: false, validateFormats: false, logger: false });

/** @type {<T>(attempt: () => T) => T | undefined} */
function unlessItThrows(attempt) {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

// The tools that Ajv compiles as 2020-12, and for which there is a valid call.
const ajv = newAjv();
const corpus = readServers()
  .flatMap((server) => server.tools)
  .flatMap(({ description, inputSchema }, index) => {
    const { $schema, ...schema } = inputSchema;
    const tool = { name: `tool_${index}`, description, inputSchema };
    const compiled = unlessItThrows(() => ajv.compile(schema));
    const calls = compiled ? withCalls(tool).calls.filter((args) => compiled(args)) : [];
    return calls.length > 0 ? [{ tool, schema, compiled, calls }] : [];
  });
const tools = corpus.map(({ tool }) => tool);

const convert = () =>
  tools.map((tool) => unlessItThrows(() => mcpToFunctionTool(tool, { name: "server" }, true)));

/** @type {(toolset: import("toolshape").Toolset, calls: { name: string, arguments: object | string }[]) => void} */
function callAll(toolset, calls) {
  for (const call of calls) {
    if (!toolset.call(call.name, call.arguments).arguments) throw new Error(`${call.name} refused`);
  }
}

async function fitting() {
  // The schemas travel as data that is only passed through.
  const unfitted = tools.map(({ inputSchema, ...tool }) => ({
    ...tool,
    inputSchema: ANY_OBJECT,
    _meta: inputSchema,
  }));
  const { ours, floor, peer } = await race({
    ours: () => fit(tools, STRICT).tools,
    floor: () => fit(unfitted, STRICT).tools,
    peer: convert,
  });
  const note = `${median(ours).toFixed(0)} ms`;
  report("fit / @openai/agents-core", ratios(ours, peer), { note, limit: 1 });
  report("  its floor", ratios(floor, peer));
}

async function firstCalls() {
  const toolset = fit(tools, STRICT);
  const sent = corpus.map(({ tool, calls }) => toolset.express(tool.name, calls[0]));
  const { ours, peer } = await race(
    {
      ours: () => callAll(fit(tools, STRICT), sent),
      peer() {
        convert();
        const compiler = newAjv();
        for (const { schema, calls } of corpus) compiler.compile(schema)(calls[0]);
      },
    },
    { warmUp: 1, rounds: 7 },
  );
  report("fit and first call / that converter and Ajv", ratios(ours, peer), { limit: 0.2 });
}

async function warmCalls() {
  const toolset = fit(tools, { target: "portable" });
  const takingAnything = fit(
    tools.map(({ name }) => ({ name, inputSchema: ANY_OBJECT })),
    { target: "mcp", validate: false, repair: false },
  );
  const calls = corpus.flatMap(({ tool, schema, compiled, calls }) => {
    const interpreted = new Validator(structuredClone(schema), "2020-12");
    return calls.map((args) => ({
      name: tool.name,
      arguments: JSON.stringify(toolset.express(tool.name, args).arguments),
      text: JSON.stringify(args),
      compiled,
      interpreted,
    }));
  });
  const { ours, floor, ...peers } = await race({
    ours: () => callAll(toolset, calls),
    floor: () => callAll(takingAnything, calls),
    Ajv: () => calls.every(({ compiled, text }) => compiled(JSON.parse(text))),
    "@cfworker/json-schema": () => calls.map((it) => it.interpreted.validate(JSON.parse(it.text))),
  });
  const note = `${((median(ours) * 1000) / calls.length).toFixed(1)} µs`;
  for (const [name, limit] of [
    ["Ajv", 1.6],
    ["@cfworker/json-schema", 0.6],
  ]) {
    report(`warm call / JSON.parse and ${name}`, ratios(ours, peers[name]), { note, limit });
    report("  its floor", ratios(floor, peers[name]));
  }
}

console.log(`${tools.length} tools of public MCP servers`);
await fitting();
await firstCalls();
await warmCalls();
