import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, targets } from "toolshape";
import { fieldMaskFromPaths, fieldMaskToPaths, fromProtobuf } from "toolshape/protobuf";
import { descriptorSetOf, readFixture } from "./protobuf/sets.mjs";

const files = readFixture();
const args = { room: { someField: "9007199254740993" }, updateMask: "vibe,someField" };
const room = Uint8Array.of(0x18, 0x81, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x10);
const mask = Buffer.from("\n\x04vibe\n\nsome_field");
const BODIES = {
  protojson: args,
  pbjson: { ...args, updateMask: { paths: ["vibe", "some_field"] } },
  binary: Uint8Array.of(0x0a, room.length, ...room, 0x12, mask.length, ...mask),
};

test("a saved catalog makes requests in its encoding, on every target", () => {
  for (const [encoding, body] of Object.entries(BODIES)) {
    const saved = JSON.stringify(fromProtobuf({ files, encoding }));
    for (const { name: target } of targets()) {
      const toolset = fit(saved, { target });
      const written = toolset.express("UpdateRoom", args);
      const call = toolset.call(written.name, written.arguments);
      assert.deepEqual(call.arguments, args);
      assert.deepEqual(call.request, { service: "vibe.v1.Rooms", method: "UpdateRoom", body });
    }
  }
});

test("a binary body is the caller's own, and later calls leave it alone", () => {
  const toolset = fit(fromProtobuf({ files, encoding: "binary" }), { target: "mcp" });
  const first = toolset.call("UpdateRoom", args);
  const { body } = first.request;
  assert.deepEqual(toolset.call("UpdateRoom", args), first);
  assert.deepEqual(toolset.call("UpdateRoom", {}).request.body, new Uint8Array());
  assert.deepEqual(body, BODIES.binary);
});

test("the encoding of a saved catalog can be changed", () => {
  const catalog = fromProtobuf({ files });
  const toolset = fit({ ...catalog, backend: { ...catalog.backend, encoding: "binary" } });
  assert.deepEqual(toolset.call("UpdateRoom", args).request.body, BODIES.binary);
  assert.deepEqual(toolset.result("UpdateRoom", room).structuredContent, args.room);
  assert.equal(toolset.result("UpdateRoom", room.subarray(0, 4)).isError, true);
});

test("a 64-bit number is repaired only while its digits are certain", () => {
  const toolset = fit(fromProtobuf({ files }), { target: "mcp" });
  const asText = toolset.call("UpdateRoom", '{"room":{"some_field":9007199254740993}}');
  assert.deepEqual(asText.request.body, { room: args.room });
  assert.equal(toolset.call("UpdateRoom", { room: { someField: 7 } }).ok, true);
  assert.equal(toolset.call("UpdateRoom", { room: { someField: 2 ** 53 } }).ok, false);
});

test("a descriptor set gives the tools that its sources give, without their comments", () => {
  const fromSources = fromProtobuf({ files });
  const fromSet = fromProtobuf({ descriptorSet: descriptorSetOf(fromSources) });
  const schemas = ({ tools }) => tools.map(({ description: _, ...tool }) => tool);
  assert.deepEqual(schemas(fromSet), schemas(fromSources));
});

test("the two conversions of a mask are inverses, and throw on what is malformed", () => {
  assert.deepEqual(fieldMaskToPaths("vibe,someField"), ["vibe", "some_field"]);
  assert.equal(fieldMaskFromPaths(["vibe", "some_field"]), "vibe,someField");
  const paths = ["line_1", "labels.teamName", "labels.`a,b`"];
  assert.deepEqual(fieldMaskToPaths(fieldMaskFromPaths(paths)), paths);
  const invalid = { name: "ToolshapeError", kind: "invalid-input" };
  for (const bad of ["a, b", undefined]) assert.throws(() => fieldMaskToPaths(bad), invalid);
  for (const bad of [["a..b"], [7], "a"]) assert.throws(() => fieldMaskFromPaths(bad), invalid);
});

test("a mask keeps a map's key, or is refused where protojson would change it", () => {
  const source = `syntax = "proto3"; import "google/protobuf/field_mask.proto";
    message Site { map<string, string> labels = 1; google.protobuf.FieldMask changed = 2; }
    message Update { Site site = 1; google.protobuf.FieldMask update_mask = 2; }
    service Sites { rpc UpdateSite(Update) returns (Site); }`;
  const [pbjson, protojson] = ["pbjson", "protojson"].map((encoding) =>
    fit(fromProtobuf({ files: { "site.proto": source }, encoding })),
  );
  const update = { updateMask: "labels.teamName" };
  assert.deepEqual(pbjson.call("UpdateSite", update).request.body, {
    updateMask: { paths: ["labels.teamName"] },
  });
  assert.match(protojson.call("UpdateSite", update).errors[0].message, /protojson/);
  const result = pbjson.result("UpdateSite", { changed: { paths: ["line_1", "labels.a_b"] } });
  assert.equal(result.isError, undefined);
  assert.deepEqual(result.structuredContent, { changed: "line_1,labels.a_b" });
});

test("a programmer's mistake is a typed error", () => {
  const refuses = (options, kind, message) =>
    assert.throws(() => fromProtobuf(options), { kind, message });
  refuses(undefined, "invalid-option", /`files` or `descriptorSet`/);
  refuses({ files, encoding: "json" }, "invalid-option", /protojson.*binary.*pbjson/);
  refuses({ descriptorSet: "CgA=" }, "invalid-option", /Uint8Array/);
  refuses({ files: { "a.proto": "message A {".repeat(1e5) } }, "limit-exceeded", /^a\.proto:1:/);
  assert.throws(() => fromProtobuf({ files: { "a.proto": "\nmessage {" } }), {
    location: { file: "a.proto", line: 2, column: 9 },
  });
});

test("a damaged catalog is refused when it is fitted", () => {
  const catalog = fromProtobuf({ files });
  for (const damage of [{ descriptorSet: "?" }, { encoding: "xml" }, { methods: { A: "a/B" } }]) {
    assert.throws(() => fit({ ...catalog, backend: { ...catalog.backend, ...damage } }), {
      kind: "invalid-input",
      message: new RegExp(`backend.${Object.keys(damage)}`),
    });
  }
});
