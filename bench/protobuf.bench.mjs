// Time from a call's JSON text to the bytes of its request, with validation, beside the time that
// @bufbuild/protobuf takes for `fromJson` and `toBinary`.

import assert from "node:assert/strict";
import { fromJson, toBinary } from "@bufbuild/protobuf";
import { fit } from "toolshape";
import { fromProtobuf } from "toolshape/protobuf";
import { corpusIsMissing, describe, readCorpus } from "../npm/test/protobuf/sets.mjs";
import { median, race, ratios, report } from "./race.mjs";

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

if (corpusIsMissing) {
  console.log(`protobuf: skipped, ${corpusIsMissing}`);
} else {
  const services = ["LibraryService", "Publisher", "Subscriber"];
  const catalog = fromProtobuf({ files: readCorpus(), services, encoding: "binary" });
  const toolset = fit(catalog, { target: "mcp" });
  const { tools } = describe(catalog);
  console.log("A call to binary protobuf, against @bufbuild/protobuf");
  for (const [name, args] of Object.entries(CALLS)) {
    const { input } = tools.find(({ tool }) => tool.name === name).method;
    const contenders = [
      (text) => toolset.call(name, text).request.body,
      (text) => toBinary(input, fromJson(input, JSON.parse(text))),
    ];
    const text = JSON.stringify(args);
    assert.deepEqual(contenders[0](text), contenders[1](text));
    const calls = Math.ceil(BYTES_PER_RUN / (text.length + 100));
    const [withToolshape, withPeer] = contenders.map((encode) => () => {
      for (let call = 0; call < calls; call++) encode(text);
    });
    const { ours, peer } = await race({ ours: withToolshape, peer: withPeer });
    const note = `${((median(ours) * 1000) / calls).toFixed(1)} µs`;
    report(`${name}, ${text.length} bytes`, ratios(ours, peer), { note });
  }
}
