// Whatever a server returns, the SDKs' own clients accept it, and the model sees it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { fit } from "toolshape";
import { withToolshape } from "toolshape/mcp";
import { z } from "zod";
import { answerTo, CASES, TOOLS } from "./mcp/results.mjs";
import { listenWith, path, request, TOOLSHAPE, textOf, V1, V2, V2_2026 } from "./mcp/support.mjs";

const REPLAYING = [process.execPath, path("replaying-server.mjs")];

/** A client's transport, whose other end is a function. */
function answering(answer) {
  const transport = {
    start: async () => {},
    close: async () => transport.onclose?.(),
    async send(message) {
      const response = answer(message);
      if (response) queueMicrotask(() => transport.onmessage(JSON.parse(JSON.stringify(response))));
    },
  };
  return transport;
}

/** An HTTP handler without an SDK, which answers in a stream of events. */
const streaming = {
  async fetch(it) {
    if (it.method !== "POST") return new Response(null, { status: 405 });
    const answer = answerTo(await it.json());
    if (answer === undefined) return new Response(null, { status: 202 });
    const headers = { "content-type": "text/event-stream" };
    return new Response(`: working\n\ndata: ${JSON.stringify(answer)}\n\n`, { headers });
  },
};

function throughToolset(message) {
  const toolset = fit(TOOLS);
  const answer = answerTo(message, toolset.tools);
  if (message.method !== "tools/call") return answer;
  // Without `isError`, a malformed result could not be told from data that has a `content`.
  const reply = "content" in answer.result ? { isError: false, ...answer.result } : answer.result;
  return { ...answer, result: toolset.result(message.params.name, reply) };
}

const WAYS = {
  "the proxy": (sdk) => sdk.stdio([...TOOLSHAPE, "proxy", "--", ...REPLAYING]),
  "a wrapped transport": () => withToolshape(answering(answerTo)),
  "a wrapped handler": async (sdk, context) =>
    sdk.http(await listenWith(context, withToolshape(streaming))),
  "a toolset": () => answering(throughToolset),
};

for (const sdk of [V1, V2]) {
  for (const [way, open] of Object.entries(WAYS)) {
    test(`${sdk.name} accepts every result through ${way}`, async (context) => {
      const errors = [];
      const setUp = (client) => Object.assign(client, { onerror: (error) => errors.push(error) });
      const client = await sdk.connect(context, await open(sdk, context), { setUp });
      const { tools } = await client.listTools();
      assert.doesNotMatch(JSON.stringify(tools), /draft-07|"format"/);
      for (const [index, [name, [schema, sent, structured]]] of Object.entries(CASES).entries()) {
        assert.equal(tools[index].outputSchema?.type, schema && "object", name);
        const result = await sdk.call(client, name, {});
        assert.match(textOf(result), /heron/, name);
        assert.deepEqual(result.structuredContent, structured, name);
        assert.equal(Boolean(result.isError), Boolean(sent.isError), name);
      }
      assert.deepEqual(errors, []);
    });
  }
}

test("without toolshape, v1 refuses each of them or has no text for the model", async (context) => {
  for (const tool of TOOLS) {
    const transport = answering((message) => answerTo(message, [tool]));
    const client = await V1.connect(context, transport);
    const called = client.listTools().then(() => V1.call(client, tool.name, {}));
    assert.equal(await called.then(textOf, () => ""), "", tool.name);
  }
});

test("a wrapped handler passes on the comments that keep a stream open", async () => {
  const body = JSON.stringify(request(1, "tools/call", { name: "no_content" }));
  const call = new Request("http://localhost/", { method: "POST", body });
  const response = await withToolshape(streaming).fetch(call);
  assert.match(await response.text(), /^: working\n\ndata: .*"content"/);
});

for (const sdk of [V1, V2_2026]) {
  test(`${sdk.name} gets an McpServer's list wrapped once`, async (context) => {
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: "birds", version: "1" });
      const inputSchema = z.object({ n: z.preprocess(() => 1, z.number()) });
      server.registerTool("birds", { inputSchema, outputSchema: z.array(z.string()) }, () => ({
        content: [],
        structuredContent: ["heron"],
      }));
      return server;
    });
    const url = await listenWith(context, withToolshape(handler));
    const client = await sdk.connect(context, sdk.http(url));
    await client.listTools();
    // The second is held until the server's validator has taken it.
    for (const n of [1, "one"]) {
      const { structuredContent } = await sdk.call(client, "birds", { n });
      assert.deepEqual(structuredContent, { result: ["heron"] });
    }
  });
}
