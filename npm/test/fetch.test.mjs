// `fitFetch` as a `fetch`. The tests with real clients are in clients/.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fitFetch } from "toolshape/fetch";
import { INTEGER, object } from "./targets/build.mjs";

const ADDRESS = "http://127.0.0.1/v1/messages";
const tool = { name: "a.b", input_schema: object({ id: INTEGER }) };
const body = JSON.stringify({ messages: [], tools: [tool] });
const reply = (id) => ({ content: [{ type: "tool_use", id: "1", name: "a_b", input: { id } }] });

function recording(options, respond = () => Response.json(reply(1))) {
  const sent = [];
  const fetch = async (...args) => respond(sent.push(args));
  return [fitFetch({ ...options, fetch }), sent];
}

test("other requests and their replies are the very same objects", async () => {
  const response = new Response();
  const [fetch, sent] = recording({}, () => response);
  for (const [url, init] of [
    [ADDRESS, undefined],
    [`${ADDRESS}/count_tokens`, { method: "POST", body }],
    [ADDRESS, { method: "POST", body: '{"messages":[]}' }],
    [ADDRESS, { method: "POST", body: "{" }],
    [ADDRESS, { method: "POST", body: new FormData() }],
    [ADDRESS, { method: "POST", body, headers: { Authorization: "AWS4-HMAC-SHA256 x" } }],
  ]) {
    assert.equal(await fetch(url, init), response);
    assert.equal(sent.at(-1)[1], init);
  }
});

test("a body may come in any form, and the headers go along", async () => {
  const [fetch, sent] = recording();
  const init = { method: "post", headers: { "x-key": "1", "content-length": `${body.length}` } };
  const blob = new Blob([body]);
  for (const args of [
    [new URL(ADDRESS), { ...init, body: Buffer.from(body) }],
    [ADDRESS, { ...init, body: blob }],
    [ADDRESS, { ...init, body: blob.stream(), duplex: "half" }],
    [new Request(ADDRESS, { ...init, body })],
  ]) {
    assert.equal((await (await fetch(...args)).json()).content[0].name, "a.b");
    const request = new Request(...sent.at(-1));
    assert.deepEqual(
      [request.headers.get("x-key"), request.headers.has("content-length")],
      ["1", false],
    );
    assert.equal((await request.json()).tools[0].name, "a_b");
  }
});

test("the reply keeps its status and headers, but not its old length", async () => {
  const headers = { "x-request-id": "7", "content-length": "1", "content-encoding": "gzip" };
  const [fetch] = recording({}, () => Response.json(reply(1), { status: 201, headers }));
  const response = await fetch(ADDRESS, { method: "POST", body });
  assert.equal(response.status, 201);
  assert.deepEqual([...response.headers.keys()], ["content-type", "x-request-id"]);
});

test("a retry has an idempotency key of its own", async () => {
  const [fetch, sent] = recording({}, (count) => Response.json(reply(count === 1 ? [] : 1)));
  await fetch(ADDRESS, { method: "POST", body, headers: { "Idempotency-Key": "k" } });
  const keys = sent.map(([, { headers }]) => new Headers(headers).get("idempotency-key"));
  assert.deepEqual(keys, ["k", "k-2"]);
});

test("a list is fitted once, and a tool that is left out is reported", async (context) => {
  const warn = context.mock.method(console, "warn", () => {});
  const [fetch, sent] = recording();
  const tools = [{ name: "bad", input_schema: { $ref: "#/none" } }, tool];
  for (const _ of [1, 2])
    await fetch(ADDRESS, { method: "POST", body: JSON.stringify({ messages: [], tools }) });
  assert.deepEqual(JSON.parse(sent[1][1].body).tools, [{ ...tool, name: "a_b" }]);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /left out `bad`/);
});

test("cancelling the reply cancels the vendor's", async () => {
  const reasons = [];
  const [fetch] = recording(
    {},
    () => new Response(new ReadableStream({ cancel: (it) => reasons.push(it) })),
  );
  await (await fetch(ADDRESS, { method: "POST", body })).body.cancel("enough");
  assert.deepEqual(reasons, ["enough"]);
});

test("a stream whose retry fails gives the refusal, with the failure as its cause", async () => {
  const events = `data: ${JSON.stringify(reply("one"))}\n\n`;
  const respond = (count) =>
    count === 1 ? new Response(events) : new Response("busy", { status: 529 });
  const response = await recording({}, respond)[0](ADDRESS, { method: "POST", body });
  await assert.rejects(
    response.text(),
    ({ name, cause }) => name === "RefusalError" && /529: busy/.test(cause),
  );
});

test("an unusable output schema fails the reading, which no client takes for a bad connection", async () => {
  const [fetch, sent] = recording();
  const output_config = { format: { schema: object({ id: { $ref: "#/none" } }) } };
  const init = { method: "POST", body: JSON.stringify({ messages: [], output_config }) };
  const response = await fetch(ADDRESS, init);
  await assert.rejects(response.json(), { kind: "invalid-input", message: /points at nothing/ });
  assert.deepEqual(sent, []);
});

test("a wrong option is refused at once", () => {
  for (const options of [
    { retries: -1 },
    { holdAll: 1 },
    { onFinding: 1 },
    { fetch: 1 },
    { target: "x" },
    { retry: 1 },
  ]) {
    assert.throws(() => fitFetch(options), { kind: "invalid-option" });
  }
});
