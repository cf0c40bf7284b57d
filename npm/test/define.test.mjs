import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { defineTool, failure, success } from "toolshape/compose";
import { z } from "zod";

const input = z.object({ word: z.string(), times: z.int().min(1).default(2) });
const define = (rest) => defineTool({ name: "repeat", description: "Repeats.", input, ...rest });

test("the handler gets valid arguments with defaults, and its data becomes a success", async () => {
  const tool = define({ handler: ({ word, times }, glue) => Array(times).fill(word).join(glue) });
  assert.deepEqual(await tool.run({ word: "a" }, "-"), success("a-a"));
});

test("a refused call never reaches the handler", async (context) => {
  const handler = context.mock.fn();
  const result = await define({ handler }).run({ word: "a", times: 0 });
  assert.match(result.content[0].text, /^Input validation error: \$\.times: /);
  assert.equal(handler.mock.callCount(), 0);
});

test("a refinement that JSON Schema cannot say guards the handler", async () => {
  const path = z.string().refine(async (it) => !it.includes(".."), "must stay in the folder");
  const { run } = define({ input: z.object({ path }), handler: (args) => args.path });
  assert.deepEqual(await run({ path: "a/b" }), success("a/b"));
  assert.deepEqual(await run({ path: "../b" }), {
    content: [{ type: "text", text: "Input validation error: $.path: must stay in the folder" }],
    isError: true,
  });
});

test("a rounded integer never reaches the handler", async (context) => {
  const handler = context.mock.fn();
  const { run } = define({ input: { properties: { id: { type: "integer" } } }, handler });
  for (const args of ['{"id":9007199254740993}', { id: 2 ** 62 }, { id: "9007199254740993" }]) {
    const { isError, content } = await run(args);
    assert.equal(isError, true);
    assert.match(content[0].text, /beyond 2\^53|too long an integer/);
  }
  assert.equal(handler.mock.callCount(), 0);
});

test("a result that the handler built passes through", async () => {
  for (const result of [success(1, { cached: true }), failure("busy", { retry: 5 })]) {
    assert.deepEqual(await define({ handler: () => result }).run({ word: "a" }), result);
  }
});

test("what a handler throws becomes a failure and goes to the hook, even a broken one", async () => {
  const thrown = new Error("out of ink");
  const seen = [];
  const tool = define({
    handler: () => Promise.reject(thrown),
    async onError(...args) {
      seen.push(args);
      throw new Error("the log is full");
    },
  });
  assert.deepEqual(await tool.run({ word: "a" }), failure("out of ink"));
  assert.deepEqual(seen, [[thrown, { name: "repeat", arguments: { word: "a", times: 2 } }]]);
});

test("data that cannot be sent does not turn the handler's work into a failure", async (context) => {
  const cycle = {};
  cycle.self = cycle;
  for (const data of [cycle, JSON.parse("[".repeat(300) + "]".repeat(300))]) {
    const onError = context.mock.fn();
    const result = await define({ handler: () => data, onError }).run({ word: "a" });
    assert.deepEqual([result.isError, result.structuredContent.success], [undefined, true]);
    assert.match(result.content[0].text, /the tool ran, but/);
    assert.equal(onError.mock.callCount(), 1);
  }
});

test("successes and failures both conform to the output schema", () => {
  const output = { type: "object", properties: { next: { $ref: "#" } }, required: ["id"] };
  const { outputSchema } = define({ output, handler() {} });
  const conforms = new Ajv({ strict: false }).compile(outputSchema);
  assert.ok(conforms(success({ id: 1, next: { id: 2 } }, { page: 1 }).structuredContent));
  assert.ok(conforms(failure("gone").structuredContent));
  assert.ok(!conforms(success({ id: 1, next: {} }).structuredContent));
});

test("as JSON a defined tool is an MCP tool", () => {
  const tool = JSON.parse(JSON.stringify(define({ annotations: {}, handler() {}, onError() {} })));
  assert.deepEqual(Object.keys(tool), ["name", "description", "annotations", "inputSchema"]);
});

test("a tool that cannot work is refused when it is defined", () => {
  const remote = { properties: { a: { $ref: "https://example.com/a.json" } } };
  assert.throws(() => define({ input: remote, handler() {} }), /`repeat` cannot be used/);
  assert.throws(() => define({}), /needs a `handler`/);
});
