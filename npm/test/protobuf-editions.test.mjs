// One file of edition 2024, as source and as protoc compiled it, against @bufbuild/protobuf.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createFileRegistry, fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema, file_google_protobuf_duration } from "@bufbuild/protobuf/wkt";
import { fit } from "toolshape";
import { fromProtobuf } from "toolshape/protobuf";

const read = (name) => readFileSync(new URL(`fixtures/editions/${name}`, import.meta.url));
const [descriptorSet, source] = [read("orders.binpb"), read("orders.proto").toString()];
const Order = createFileRegistry(
  fromBinary(FileDescriptorSetSchema, descriptorSet).file[0],
  () => file_google_protobuf_duration,
).getMessage("shop.Order");

const ORDER = {
  customer: "",
  implicit: 0,
  explicit: 0,
  packed: [1, 2],
  expanded: [1, 2],
  line: { sku: "a" },
  lines: [{}, { sku: "b" }],
  byName: { c: { sku: "c" } },
  wait: "1.500s",
  cents: 0,
};

for (const [form, options] of Object.entries({
  "a descriptor set": { descriptorSet },
  source: { files: { "orders.proto": source } },
  "source with a BOM and CRLF": {
    files: { "orders.proto": `\uFEFF${source.replaceAll("\n", "\r\n")}` },
  },
})) {
  test(`${form} gives the bytes that its features ask for`, () => {
    const catalog = fromProtobuf({ ...options, encoding: "binary" });
    assert.deepEqual(catalog.tools, fromProtobuf({ descriptorSet }).tools);
    assert.deepEqual(catalog.tools[0].inputSchema.required, ["customer"]);
    const toolset = fit(catalog, { target: "mcp" });
    const bytes = toBinary(Order, fromJson(Order, ORDER));
    assert.deepEqual(toolset.call("Place", ORDER).request.body, bytes);
    assert.deepEqual(
      toolset.result("Place", bytes).structuredContent,
      toJson(Order, fromBinary(Order, bytes)),
    );
  });
}
