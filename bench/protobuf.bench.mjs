// Time from a call's JSON text to the bytes of its request, with validation, beside the time that
// @bufbuild/protobuf takes for `fromJson` and `toBinary`. Runs alternate, so noise hits both alike.

import assert from "node:assert/strict";
import { fromJson, toBinary } from "@bufbuild/protobuf";
import { fit } from "toolshape";
import { fromProtobuf } from "toolshape/protobuf";
import { corpusIsMissing, describe, readCorpus } from "../npm/test/protobuf/sets.mjs";

const WARM_UP = 5;
const RUNS = 21;
const BYTES_PER_RUN = 400_000;

const CALLS = {
  GetBook: { name: "shelves/1/books/2" },
  UpdateBook: {
    book: { name: "shelves/1/books/2", author: "Anonymous", title: "Beowulf", read: true },
    updateMask: "title,read",
  },
  CreateSubscription: {
    name: "projects/p/subscriptions/orders",
    topic: "projects/p/topics/orders",
    pushConfig: { pushEndpoint: "https://example.com/push", attributes: { version: "v1" } },
    ackDeadlineSeconds: 30,
    messageRetentionDuration: "86400s",
    labels: { team: "checkout", tier: "gold" },
    retryPolicy: { minimumBackoff: "10s", maximumBackoff: "600s" },
  },
  Publish: {
    topic: "projects/p/topics/orders",
    messages: Array.from({ length: 100 }, (_, index) => ({
      data: btoa(`order ${index} `.repeat(10)),
      attributes: { region: "eu", index: String(index) },
      orderingKey: `customer-${index % 7}`,
    })),
  },
};

/** Microseconds for one call. */
function time(encode, text) {
  const calls = Math.ceil(BYTES_PER_RUN / (text.length + 100));
  const start = performance.now();
  for (let call = 0; call < calls; call++) encode(text);
  return ((performance.now() - start) * 1000) / calls;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

if (corpusIsMissing) {
  console.log(`protobuf: skipped, ${corpusIsMissing}`);
} else {
  const services = ["LibraryService", "Publisher", "Subscriber"];
  const catalog = fromProtobuf({ files: readCorpus(), services, encoding: "binary" });
  const toolset = fit(catalog, { target: "mcp" });
  const { tools } = describe(catalog);
  for (const [name, args] of Object.entries(CALLS)) {
    const { input } = tools.find(({ tool }) => tool.name === name).method;
    const contenders = [
      (text) => toolset.call(name, text).request.body,
      (text) => toBinary(input, fromJson(input, JSON.parse(text))),
    ];
    const text = JSON.stringify(args);
    assert.deepEqual(contenders[0](text), contenders[1](text));
    const run = () => contenders.map((encode) => time(encode, text));
    const pairs = Array.from({ length: WARM_UP + RUNS }, run).slice(WARM_UP);
    const [ours, theirs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    console.log(
      `protobuf, ${name} (${text.length} bytes): toolshape ${ours.toFixed(1)} µs, ` +
        `@bufbuild/protobuf ${theirs.toFixed(1)} µs; ${(ours / theirs).toFixed(2)} times its time`,
    );
  }
}
