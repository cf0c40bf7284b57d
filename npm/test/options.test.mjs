// Every entry refuses an option that it does not take, and names those that it does.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Server } from "@modelcontextprotocol/server";
import { check, createFilter, fit, fitOutput } from "toolshape";
import { toolshapeMiddleware } from "toolshape/ai";
import { defineTool } from "toolshape/compose";
import { diff } from "toolshape/diff";
import { fitFetch } from "toolshape/fetch";
import { fromGraphQL } from "toolshape/graphql";
import { registerTools, withToolshape } from "toolshape/mcp";
import { fromOpenAPI } from "toolshape/openapi";
import { fromProtobuf } from "toolshape/protobuf";

const hook = () => {};
const server = () => new Server({ name: "test", version: "1" });
const definition = { name: "t", description: "", input: { type: "object" }, handler: hook };
const refuses = (run, message) =>
  assert.throws(run, { name: "ToolshapeError", kind: "invalid-option", message });

/** Each entry, and some of the options that its error must name. */
const ENTRIES = {
  fit: [(it) => fit([], it), "target", "limits"],
  check: [(it) => check([], it), "target"],
  declarations: [(it) => fit([]).declarations(it), "chatCompletions"],
  fitOutput: [(it) => fitOutput({}, it), "target"],
  createFilter: [createFilter, "target", "targetByClient", "search"],
  clientSent: [(it) => createFilter().clientSent("{}", it), "headers", "now"],
  fitFetch: [fitFetch, "target", "retries", "onFinding", "fetch"],
  toolshapeMiddleware: [toolshapeMiddleware, "target", "holdAll", "onFinding"],
  transport: [(it) => withToolshape({ send: hook }, it), "target", "onFindings", "filter"],
  handler: [(it) => withToolshape({ fetch: hook }, it), "search", "maxRequestBodySize"],
  diff: [(it) => diff([], [], it), "limits"],
  fromGraphQL: [fromGraphQL, "schema", "scalars"],
  fromOpenAPI: [(it) => fromOpenAPI({ document: "", ...it }), "document", "include"],
  fromProtobuf: [fromProtobuf, "files", "descriptorSet"],
};

for (const [name, [run, ...choices]] of Object.entries(ENTRIES)) {
  test(`${name} refuses an unknown option or hook`, () => {
    for (const value of [true, null, hook]) {
      for (const choice of choices) {
        refuses(() => run({ stray: value }), RegExp(`\`stray\`.*\`${choice}\``));
      }
    }
  });
}

test("the hook of one entry is no hook of another", () => {
  refuses(() => fitFetch({ onFindings: hook }), /`onFindings`.*`onFinding`/);
  refuses(() => withToolshape({ send: hook }, { onFinding: hook }), /`onFinding`.*`onFindings`/);
  refuses(() => toolshapeMiddleware({ fetch }), /`fetch`/);
  refuses(() => registerTools(server(), [], { onRefusal: hook }), /`onRefusal` is for a catalog/);
  const backend = { send: hook, onRepair: hook };
  refuses(() => registerTools(server(), fit([]), backend), /`onRepair`.*`onRepairs`/);
  refuses(() => defineTool({ ...definition, onerror: hook }), /`onerror`.*`onError`/);
});

test("a backend and a definition may have members of their own, and a hook may be null", () => {
  const backend = { url: "/graphql", close: hook, send: hook, onRefusal: null };
  assert.doesNotThrow(() => registerTools(server(), fit([]), backend));
  assert.doesNotThrow(() => withToolshape({ send: hook }, { onFindings: null }));
  const copy = { ...defineTool(definition), ...definition, name: "copy", onError: null };
  assert.equal(defineTool(copy).name, "copy");
});

test("a function is not taken for an absent option, nor data for a hook", () => {
  refuses(() => fit([], { target: () => "gemini" }), /`target` must be data/);
  refuses(() => fit([], { limits: { depth: hook } }), /`limits` must be data/);
  refuses(() => fromGraphQL({ scalars: { Day: String } }), /`scalars` must be data/);
  refuses(() => withToolshape({ send: hook }, { onRepairs: true }), /`onRepairs` must be a func/);
  refuses(() => withToolshape({ send: hook }, { filter: {} }), /`filter` must be/);
  refuses(() => withToolshape({ fetch: hook }, { maxRequestBodySize: "4mb" }), /number of bytes/);
});

test("a target's name is not taken for the options", () => {
  for (const run of [fitFetch, toolshapeMiddleware, createFilter]) {
    refuses(() => run("gemini"), /must be an object/);
  }
});

test("registerTools says so if it is given no server or no tools", () => {
  assert.throws(() => registerTools({ send: hook }, []), /takes an McpServer or a Server first/);
  assert.throws(() => registerTools(server(), undefined, { send: hook }), /holds no tools/);
});

test("an option that is undefined is absent, and so are options that are null", () => {
  for (const options of [{ stray: undefined }, null]) {
    assert.deepEqual(fit([], options).tools, []);
    assert.equal(typeof fitFetch(options), "function");
  }
});
