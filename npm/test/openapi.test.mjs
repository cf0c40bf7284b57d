import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fit } from "toolshape";
import { fromOpenAPI } from "toolshape/openapi";
import { path, run, temporaryFolder } from "./mcp/support.mjs";

const FOLDER = path("../fixtures/openapi");
const read = (name) => readFileSync(join(FOLDER, name));
const HARBOUR = fromOpenAPI({
  document: read("harbour.yaml"),
  fileName: "harbour.yaml",
  files: { "schemas/boat.yaml": read("schemas/boat.yaml") },
});

test("a request goes into fetch as it is, bytes included", async () => {
  const chart = "data:image/png;name=bay.png;base64,/wD+";
  const { request } = fit(HARBOUR).call("swapChart", { name: "bay", chart });
  assert.deepEqual(Object.keys(request), ["kind", "method", "path", "headers", "body"]);
  const file = (await new Request(`http://a.example${request.path}`, request).formData()).get(
    "chart",
  );
  assert.deepEqual([file.name, file.type], ["bay.png", "image/png"]);
  assert.deepEqual([...new Uint8Array(await file.arrayBuffer())], [255, 0, 254]);
});

test("result takes a response's headers and bytes, and says what to do with a Response", async () => {
  const { result } = fit(HARBOUR);
  const response = Response.json({ id: 1 });
  assert.throws(() => result("renameBoat", response), /must be read first/);
  const { status, headers } = response;
  const reply = { status, headers, body: await response.arrayBuffer() };
  assert.deepEqual(result("renameBoat", reply).structuredContent, { id: 1 });
  const body = new Uint8Array(100_000).fill(255);
  const [image] = result("swapChart", {
    status,
    headers: { "Content-Type": "image/png" },
    body,
  }).content;
  assert.equal(image.data, Buffer.from(body).toString("base64"));
});

test("a missing document and an unknown option are named", () => {
  assert.throws(() => fromOpenAPI({ openapi: "3.1.0" }), /option `document`/);
  assert.throws(() => fromOpenAPI({ document: "", tags: [] }), /unknown field `tags`.*`include`/);
});

test("the command follows references, and gives the same catalog from any folder", async (context) => {
  const folder = temporaryFolder(context);
  cpSync(FOLDER, folder, { recursive: true });
  for (const name of ["harbour.yaml", "schemas/boat.yaml"]) {
    writeFileSync(join(folder, name), `\uFEFF${String(read(name)).replaceAll("\n", "\r\n")}`);
  }
  const { status, stdout } = await run(context, ["openapi", join(folder, "harbour.yaml")]);
  assert.deepEqual([status, JSON.parse(stdout)], [0, HARBOUR]);

  const flags = ["--root", folder, "--include", "tag=boats", "--exclude", "method=delete"];
  const piped = await run(context, ["openapi", "-", ...flags], { input: read("harbour.yaml") });
  assert.deepEqual(JSON.parse(piped.stdout).tools, HARBOUR.tools.slice(0, 2));
});

test("the command reads no file outside the description's folder unless told to", async (context) => {
  const root = temporaryFolder(context);
  mkdirSync(join(root, "api"));
  writeFileSync(join(root, "private.json"), '{"get": {"summary": "private words"}}');
  symlinkSync(join(root, "private.json"), join(root, "api/link.json"));
  const file = join(root, "api/api.yml");
  const paths = "/a: { $ref: ../private.json }\n  /b: { $ref: link.json }\n  /c: { get: {} }";
  writeFileSync(file, `openapi: 3.0.0\npaths:\n  ${paths}`);

  const { status, stdout, stderr } = await run(context, ["openapi", file]);
  assert.equal(status, 1);
  assert.doesNotMatch(stdout, /private words/);
  assert.match(stderr, /link\.json is not read.*--root/);
  assert.match(
    stderr,
    /error\[operation-flawed\] 2 places\n {2}api\.yml:3:3: \/a: it refers to the file/,
  );
  const allowed = await run(context, ["openapi", file, "--root", root]);
  assert.deepEqual([allowed.status, JSON.parse(allowed.stdout).tools.length], [0, 3]);
});

test("the command keeps the digits of a long integer in a schema", async (context) => {
  const input = `openapi: 3.1.0
paths:
  /a:
    get:
      parameters: [{name: id, in: query, required: true, schema: {enum: [1234567890123456789]}}]`;
  const toolset = fit((await run(context, ["openapi", "-"], { input })).stdout, { target: "mcp" });
  const { request } = toolset.call(toolset.tools[0].name, '{"id": 1234567890123456789}');
  assert.equal(request.path, "/a?id=1234567890123456789");
});
