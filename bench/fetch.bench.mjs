// A warm request through `fitFetch`, as a ratio to JSON.parse and JSON.stringify of its body. It has
// 100 tools, each renamed, and 50 earlier calls.

import { readFileSync } from "node:fs";
import { fitFetch } from "toolshape/fetch";
import { median, race, ratios, report } from "./race.mjs";

const REQUESTS = Number(process.env.REQUESTS ?? 200);

const tracker = readFileSync(new URL("../examples/tracker.json", import.meta.url), "utf8");
const [{ description, inputSchema }] = JSON.parse(tracker).tools;
const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const tools = range(100, (index) => ({ name: `issues.update_${index}`, description }));
const calls = range(50, (index) => ({
  id: `call_${index}`,
  name: tools[index].name,
  args: { id: index + 1, assignee: `user-${index}`, fields: { team: "billing", note: "Refund." } },
}));
const RESULT = JSON.stringify({ updated: true, log: "The issue was updated. ".repeat(10) });
const functions = tools.map((tool) => ({ ...tool, parameters: inputSchema, strict: true }));

const BODIES = {
  "/v1/chat/completions": {
    tools: functions.map((it) => ({ type: "function", function: it })),
    messages: calls.flatMap(({ id, name, args }) => [
      {
        role: "assistant",
        tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
      },
      { role: "tool", tool_call_id: id, content: RESULT },
    ]),
  },
  "/v1/responses": {
    tools: functions.map((it) => ({ type: "function", ...it })),
    input: calls.flatMap(({ id, name, args }) => [
      { type: "function_call", call_id: id, name, arguments: JSON.stringify(args) },
      { type: "function_call_output", call_id: id, output: RESULT },
    ]),
  },
  "/v1/messages": {
    tools: tools.map((tool) => ({ ...tool, input_schema: inputSchema, strict: true })),
    messages: calls.flatMap(({ id, name, args }) => [
      { role: "assistant", content: [{ type: "tool_use", id, name, input: args }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: RESULT }] },
    ]),
  },
  "/v1beta/models/m:generateContent": {
    tools: [{ functionDeclarations: tools.map((tool) => ({ ...tool, parameters: inputSchema })) }],
    contents: calls.flatMap(({ name, args }) => [
      { role: "model", parts: [{ functionCall: { name, args } }] },
      { role: "user", parts: [{ functionResponse: { name, response: { output: RESULT } } }] },
    ]),
  },
};

/** @type {(job: () => unknown) => () => Promise<void>} */
const repeated = (job) => async () => {
  for (let index = 0; index < REQUESTS; index++) await job();
};

console.log("A warm request through fitFetch, against JSON.parse and JSON.stringify");
for (const [path, value] of Object.entries(BODIES)) {
  const body = JSON.stringify({ model: "m", ...value });
  // It answers at once, so the time includes making a reply and passing it through.
  const fetch = fitFetch({
    fetch: async (_, init) => {
      if (init.body === body) throw new Error("the request was not fitted");
      return Response.json({});
    },
  });
  const { ours, peer } = await race(
    {
      ours: repeated(() => fetch(path, { method: "POST", body })),
      peer: repeated(() => JSON.stringify(JSON.parse(body))),
    },
    { warmUp: 2, rounds: 9 },
  );
  const note = `${((median(ours) * 1000) / REQUESTS).toFixed(0)} µs, ${body.length} bytes`;
  report(path, ratios(ours, peer), { note });
}
