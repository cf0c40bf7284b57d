// The component in a second host: jco, on V8.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { transpileBytes } from "@bytecodealliance/jco-transpile";
import { assertSameJson, readCase } from "./cases.mjs";

const built = new URL("../../wit/dist/toolshape.wasm", import.meta.url);
const component = readFileSync(process.env.TOOLSHAPE_COMPONENT ?? built);
const { files, imports } = await transpileBytes(component, { name: "ts", instantiation: "sync" });
const glue = `data:text/javascript;base64,${Buffer.from(files["ts.js"]).toString("base64")}`;
const { instantiate } = await import(glue);
const { tools, toolsets, filters, protobuf } = instantiate(
  (name) => new WebAssembly.Module(files[name]),
  {},
);

function optionsOf({ options }) {
  return { targets: [{ tag: "built-in", val: options.target }], limits: [] };
}

test("jco: the component imports nothing", () => assert.deepEqual(imports, []));

test("jco: a plain function", () => {
  const it = readCase("target-gemini-fit");
  const fitted = tools.fit(JSON.stringify(it.tools), optionsOf(it));
  assertSameJson({ tools: JSON.parse(fitted.tools), findings: fitted.findings }, it.expected);
});

test("jco: a toolset", () => {
  const it = readCase("target-openai-strict-call");
  const toolset = toolsets.Toolset.fit(JSON.stringify(it.tools), optionsOf(it));
  const { tag, val } = toolset.call(it.name, JSON.stringify(it.arguments));
  assertSameJson(
    [tag, val.name, JSON.parse(val.arguments)],
    ["accepted", it.expected.name, it.expected.arguments],
  );
});

test("jco: a filter", () => {
  const it = readCase("filter-lists-first");
  const filter = filters.Filter.create(optionsOf(it), false);
  const sent = it.messages.map(({ client, server }) => {
    const message = JSON.stringify(client ?? server);
    const verdict = client ? filter.clientSent(message) : filter.serverSent(message);
    return verdict.val.deliveries.map(({ to, message }) => [to, JSON.parse(message)]);
  });
  const expected = it.expected.map((it) => it.deliveries.map(({ to, message }) => [to, message]));
  assertSameJson(sent, expected);
});

test("jco: an error, after which the instance still works", () => {
  const wrong = readCase("error-unknown-target");
  assert.throws(
    () => tools.fit("[]", optionsOf(wrong)),
    ({ kind, message }) => {
      assertSameJson({ kind: kind.tag, message }, wrong.expected.error);
      return true;
    },
  );
  const mask = readCase("field-mask-to-paths");
  assertSameJson(protobuf.fieldMaskToPaths(mask.mask), mask.expected);
});
