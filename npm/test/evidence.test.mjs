// `make eval` against a scripted server. A real model is too slow for the tests.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { isRight } from "../../evidence/model/tasks.mjs";

const at = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const counting = (name, more) => ({
  name,
  inputSchema: {
    type: "object",
    properties: { count: { type: "integer" }, ...more },
    required: ["count"],
  },
});
const TOOLS = [
  counting("quoted"),
  counting("slow"),
  counting("wrong"),
  counting("odd", { a: false }),
];

/** Each tool's name says how the model errs. A server refuses the schema `false`. */
function answer({ messages, tools: [{ function: tool }] }) {
  if (Object.values(tool.parameters.properties).includes(false)) return [400, { error: "schema" }];
  const count = Number(/The count is (\d+)\./.exec(messages[0].content)[1]);
  const first = { quoted: { count: `${count}` }, slow: {}, wrong: { count: -1 } }[tool.name];
  const args = (messages.length === 1 && first) || { count };
  const call = { name: tool.name, arguments: JSON.stringify(args) };
  const message = {
    role: "assistant",
    tool_calls: [{ id: "1", type: "function", function: call }],
  };
  return [200, { choices: [{ index: 0, message, finish_reason: "tool_calls" }] }];
}

async function setUp(context) {
  const folder = mkdtempSync(join(tmpdir(), "toolshape-"));
  const state = { requests: [], failsAfter: Infinity };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const isDown = state.requests.length >= state.failsAfter;
    if (!isDown) state.requests.push(JSON.stringify(body));
    const [status, reply] = isDown ? [429, {}] : answer(body);
    response.writeHead(status).end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  context.after(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  const file = join(folder, "tools.JSON");
  writeFileSync(file, `\ufeff${JSON.stringify({ tools: TOOLS })}\r\n`);
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const args = ["--url", url, "--model", "scripted", "--tools", file, "--parallel", "1"];
  const env = { ...process.env, TOOLSHAPE_CACHE: folder };
  const run = () => promisify(execFile)("node", [at("evidence/model/run.mjs"), ...args], { env });
  return { state, run };
}

test("the evaluation counts each outcome, and resumes without sending a request twice", async (context) => {
  const { state, run } = await setUp(context);
  const page = readFileSync(at("docs/performance.md"), "utf8");
  state.failsAfter = 5;
  await assert.rejects(run(), { code: 2, stderr: /answered 429/ });
  state.failsAfter = Infinity;
  const { stdout } = await run();
  assert.equal(
    stdout.trimEnd().split("\n").at(-1),
    "All | 12 | 3 → 0 | 3 → 9 | 0 → 6 | 6 → 9 | 3 won, 0 lost: +25 points (0 to +75)",
  );
  assert.equal(new Set(state.requests).size, state.requests.length);
  assert.equal(readFileSync(at("docs/performance.md"), "utf8"), page);
});

test("a call is right with the stated values, and nothing more but defaults", () => {
  const task = { tool: counting("t", { page: { default: 1 } }), args: { count: 2 } };
  const calls = [{ count: 2 }, { page: 1, count: 2 }, { count: 2, page: 3 }, { count: "2" }, {}];
  assert.deepEqual(
    calls.map((call) => isRight(task, call)),
    [true, true, false, false, false],
  );
});
