import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fit } from "toolshape";
import { fileTools } from "../../examples/file-tools.mjs";

test("the example file tools work, under a strict target too", async (context) => {
  const root = mkdtempSync(join(tmpdir(), "toolshape-"));
  context.after(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "notes"));
  writeFileSync(join(root, "notes", "todo.txt"), "Buy milk\nCall back\nbuy ink");
  writeFileSync(join(root, "private.txt"), "hidden");
  symlinkSync(join(root, "private.txt"), join(root, "notes", "link.txt"));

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
