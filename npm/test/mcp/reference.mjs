// What must hold of the two reference servers, however toolshape stands in front of them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertLegal, textOf, V1, V2 } from "./support.mjs";

/** Each SDK with each target. */
export const PAIRS = [V1, V2].flatMap((sdk) => [
  [sdk, "openai-strict"],
  [sdk, "gemini"],
]);

/** A strict model writes null for what it leaves out. */
const declined = (target, ...names) =>
  target === "openai-strict" ? Object.fromEntries(names.map((name) => [name, null])) : {};

export async function exerciseEverything(sdk, client, target) {
  const { tools } = await client.listTools();
  assertLegal(tools, target);
  assert.ok(tools.length >= 12);
  assert.match(textOf(await sdk.call(client, "get-sum", { a: 2, b: "3" })), /is 5\b/);

  const links = await sdk.call(client, "get-resource-links", declined(target, "count"));
  assert.equal(links.content.filter(({ type }) => type === "resource_link").length, 3);
  const refused = await sdk.call(client, "get-resource-links", { count: 11 });
  assert.equal(refused.isError, true);
  assert.match(textOf(refused), /\$\.count/);

  const weather = await sdk.call(client, "get-structured-content", { location: "Chicago" });
  assert.equal(typeof weather.structuredContent.temperature, "number");
  assert.ok((await client.listPrompts()).prompts.length > 0);
}

export async function exerciseFilesystem(sdk, client, target, folder) {
  const path = join(folder, "notes.txt");
  writeFileSync(path, "one\ntwo\n");
  // Before any list, so the filter has to ask for one.
  const read = await sdk.call(client, "read_text_file", {
    path,
    head: 1,
    ...declined(target, "tail"),
  });
  assert.equal(textOf(read), "one");
  assertLegal((await client.listTools()).tools, target);

  const edits = [{ oldText: "two", newText: "zwei\u2028✓" }];
  const edited = await sdk.call(client, "edit_file", {
    path,
    edits,
    ...declined(target, "dryRun"),
  });
  assert.ok(!edited.isError, textOf(edited));
  assert.equal(readFileSync(path, "utf8"), "one\nzwei\u2028✓\n");
}
