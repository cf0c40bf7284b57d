// Seeded messages through our codec and through @bufbuild/protobuf, in both directions.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fit } from "toolshape";
import { fromProtobuf } from "toolshape/protobuf";
import { randomMessage, seeded } from "./protobuf/random.mjs";
import {
  CONFORMANCE,
  corpusIsMissing,
  describe,
  readCorpus,
  readEditions,
} from "./protobuf/sets.mjs";

const WELL_KNOWN = ["Duration", "FieldMask", "Struct", "Value", "Int64Value", "Any"];
const wellKnown = WELL_KNOWN.map((name) => `google.protobuf.${name}`);

/** Returns how many messages were compared in each direction. */
function compare(options, { packable, rounds, seed }) {
  const catalog = fromProtobuf({ ...options, encoding: "binary" });
  const toolset = fit(catalog, { target: "mcp", repair: false });
  const pbjson = { ...catalog, backend: { ...catalog.backend, encoding: "pbjson" } };
  const viaPbjson = fit(pbjson, { target: "mcp", repair: false });
  const { registry, tools } = describe(catalog);
  const random = seeded(seed);
  const ajv = new Ajv2020({ strict: false, validateFormats: false, code: { optimize: false } });

  // Equal messages have equal protojson. Comparing that also looks inside each `Any`.
  const read = (type, json) => fromJson(type, json, { registry });
  const written = (type, message) => toJson(type, message, { registry });
  const canonical = (type, json) =>
    written(type, fromBinary(type, toBinary(type, read(type, json))));

  let compared = 0;
  for (const { tool, method } of tools) {
    const { name, inputSchema, outputSchema } = tool;
    const { input, output } = method;
    const fitsOutputSchema = ajv.compile(outputSchema);
    for (let round = 0; round < rounds; round++, compared++) {
      const settings = { random, registry, packable, fullness: [1, 0.5, 0.1][round % 3] };

      const request = randomMessage(input, inputSchema, settings);
      const call = toolset.call(name, request);
      assert.ok(call.ok, `${name} refused ${JSON.stringify([call.errors, request])}`);
      assert.deepEqual(
        written(input, fromBinary(input, call.request.body)),
        canonical(input, request),
      );
      if (input === output) {
        const echoed = viaPbjson.result(name, viaPbjson.call(name, request).request.body);
        assert.deepEqual(canonical(input, echoed.structuredContent), canonical(input, request));
      }

      const reply = randomMessage(output, outputSchema, settings);
      const result = toolset.result(name, toBinary(output, read(output, reply)));
      assert.equal(result.isError, undefined, result.content[0].text);
      assert.deepEqual(canonical(output, result.structuredContent), canonical(output, reply));
      assert.deepEqual(
        Object.keys(result.structuredContent).sort(),
        Object.keys(canonical(output, reply)).sort(),
      );
      assert.ok(
        fitsOutputSchema(result.structuredContent),
        ajv.errorsText(fitsOutputSchema.errors),
      );
    }
  }
  return compared;
}

test("the conformance messages agree", { skip: corpusIsMissing }, (context) => {
  const options = { files: { "conformance.proto": CONFORMANCE }, imports: readCorpus() };
  const packable = [...wellKnown, "protobuf_test_messages.proto3.TestAllTypesProto3"];
  const compared = compare(options, { packable, rounds: 150, seed: 1 });
  assert.equal(compared, 300);
  context.diagnostic(`${compared} requests and as many replies`);
});

test("the conformance messages of edition 2023 agree", { skip: corpusIsMissing }, () => {
  const imports = Object.fromEntries(readEditions());
  const types = [
    "TestAllTypesEdition2023",
    "proto2.TestAllTypesProto2",
    "proto3.TestAllTypesProto3",
  ];
  const methods = types
    .map((name) => `protobuf_test_messages.editions.${name}`)
    .map((type, index) => `rpc M${index}(${type}) returns (${type});`);
  const text = `edition = "2023"; ${Object.keys(imports)
    .map((name) => `import "${name}";`)
    .join(" ")}
    service Conformance { ${methods.join(" ")} }`;
  const options = { files: { "conformance.proto": text }, imports };
  assert.equal(compare(options, { packable: wellKnown, rounds: 20, seed: 3 }), 60);
});

test("the messages of Google's services agree", { skip: corpusIsMissing }, (context) => {
  const files = Object.entries(readCorpus()).filter(([name]) => name.startsWith("google/"));
  const packable = [...wellKnown, "google.rpc.Status", "google.type.LatLng"];
  const compared = compare({ files: Object.fromEntries(files) }, { packable, rounds: 6, seed: 2 });
  assert.ok(compared > 1000);
  context.diagnostic(`${compared} requests and as many replies`);
});
