import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fit } from "toolshape";
import { importExamples } from "./examples.mjs";

test("the example in the README holds", () => importExamples("../README.md"));
test("the examples in api.md hold", () => importExamples("api.md"));

test("the example in gateways.md holds", () => importExamples("gateways.md"));
test("the examples in calls.md hold", () => importExamples("calls.md"));
test("the examples in profiles.md hold", () => importExamples("profiles.md"));
test("the example in choosing.md holds", () => importExamples("choosing.md"));
test("the examples in graphql.md hold", () => importExamples("graphql.md"));
test("the example in openapi.md holds", () => importExamples("openapi.md"));
test("the examples in protobuf.md hold", () => importExamples("protobuf.md"));

test("the example in tokens.md holds", () => importExamples("tokens.md"));
test("the examples in mcp.md hold", () => importExamples("mcp.md"));

test("the file server in compose.md works, under a strict target too", async (context) => {
  const root = mkdtempSync(join(tmpdir(), "toolshape-"));
  context.after(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "notes"));
  writeFileSync(join(root, "notes", "todo.txt"), "Buy milk\nCall back\nbuy ink");
  writeFileSync(join(root, "private.txt"), "hidden");
  symlinkSync(join(root, "private.txt"), join(root, "notes", "link.txt"));

  const { fileTools } = await importExamples("compose.md");
  const errors = [];
  const tools = fileTools({ notes: join(root, "notes") }, (error) => errors.push(error.message));
  const toolset = fit(tools, { target: "openai-strict" });
  const ask = async (name, args) => {
    const sent = toolset.express(name, { workspace: "notes", ...args });
    const call = toolset.call(sent.name, sent.arguments);
    const result = await tools.find((tool) => tool.name === call.name).run(call.arguments);
    return result.structuredContent;
  };

  assert.deepEqual((await ask("list_files", {})).data, ["link.txt", "todo.txt"]);
  assert.deepEqual(await ask("read_file", { path: "todo.txt", endLine: 1 }), {
    success: true,
    error: null,
    data: [{ line: 1, text: "Buy milk" }],
    path: "todo.txt",
  });
  const found = await ask("search_file", { path: "todo.txt", query: "BUY", startLine: 2 });
  assert.deepEqual(found.data, [{ line: 3, text: "buy ink" }]);

  const outside = "the path leads out of the workspace";
  for (const path of ["../private.txt", "link.txt"]) {
    assert.deepEqual(await ask("read_file", { path }), { success: false, error: outside });
  }
  assert.deepEqual(errors, [outside, outside]);
});
