// The golden cases through the npm package. The native crate and the component answer them too.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  check,
  createFilter,
  fit,
  fitOutput,
  ToolshapeError,
  targetForClient,
  targets,
} from "toolshape";
import {
  compose,
  defineTool,
  failure,
  omit,
  override,
  partial,
  pick,
  success,
} from "toolshape/compose";
import { fitFetch, RefusalError } from "toolshape/fetch";
import { fromGraphQL } from "toolshape/graphql";
import { fromOpenAPI } from "toolshape/openapi";
import { fieldMaskFromPaths, fieldMaskToPaths, fromProtobuf } from "toolshape/protobuf";
import { assertSameJson, names, readCase } from "./cases.mjs";

const bytes = (list) => list && Uint8Array.from(list);
const toolset = (it) => fit(input(it), it.options);

function input({ tools, graphql, openapi, protobuf }) {
  if (graphql) return fromGraphQL(graphql);
  if (openapi) return fromOpenAPI(openapi);
  if (protobuf) return fromProtobuf({ ...protobuf, descriptorSet: bytes(protobuf.descriptorSet) });
  return tools;
}

function call(it) {
  const call = toolset(it).call(it.name, it.arguments);
  if (!call.ok) return call;
  const { ok, name, server, headers, repairs, request } = call;
  const restored = typeof it.arguments === "string" ? call.argumentsJson : call.arguments;
  const plain = request?.body instanceof Uint8Array ? withoutBytes(request) : request;
  return { ok, name, server, arguments: restored, headers, repairs, request: plain };
}

function withoutBytes({ body, ...request }) {
  if (request.kind !== "http") return { ...request, body: [...body] };
  return { ...request, bodyBase64: Buffer.from(body).toString("base64") };
}

function filter({ options, targetByClient, messages }) {
  const filter = createFilter({ ...options, targetByClient }).fork();
  return messages.map(({ client, server, headers }) => {
    const outcome =
      client === undefined ? filter.serverSent(server) : filter.clientSent(client, { headers });
    // The component has no tickets, so they are no part of what the builds answer alike.
    const deliveries = outcome?.deliveries.map(({ ticket, isOwnRequest, ...rest }) => rest);
    return outcome && { deliveries, findings: outcome.findings };
  });
}

function output(it) {
  const { schema, findings, parse } = fitOutput(it.schema, it.options);
  return { schema, findings, parsed: parse(it.answer) };
}

async function exchange({ url, options, retries, request, replies }) {
  const [requests, refusals] = [[], []];
  async function vendor(_, { body }) {
    const reply = replies[requests.push(JSON.parse(body)) - 1];
    if (!Array.isArray(reply)) return Response.json(reply);
    return new Response(reply.map((data) => `data: ${JSON.stringify(data)}\n\n`).join(""));
  }
  const onRefusal = (refusal) => refusals.push(refusal);
  const fetch = fitFetch({ ...options, retries, onRefusal, fetch: vendor });
  const { body } = await fetch(url, { method: "POST", body: JSON.stringify(request) });
  let passed = "";
  try {
    for await (const bytes of body) passed += Buffer.from(bytes);
  } catch (error) {
    if (!(error instanceof RefusalError)) throw error;
  }
  return { requests, passed: passed.split("\n\n").filter(Boolean), refusals };
}

const operations = {
  fit: (it) => (({ tools, findings }) => ({ tools, findings }))(toolset(it)),
  check: (it) => check(input(it), it.options),
  declarations: (it) => toolset(it).declarations(it.form),
  call,
  express: (it) => toolset(it).express(it.name, it.arguments, it),
  result: (it) => toolset(it).result(it.name, bytes(it.replyBytes) ?? it.reply, it),
  checkHeaders: (it) => toolset(it).checkHeaders(it.name, it.arguments, it.headers),
  targets: () => targets().map(({ name, summary }) => ({ name, summary })),
  targetForClient: (it) => targetForClient(it.name),
  catalog: input,
  fieldMaskToPaths: (it) => fieldMaskToPaths(it.mask),
  fieldMaskFromPaths: (it) => fieldMaskFromPaths(it.paths),
  filter,
  output,
  exchange,
  compose: (it) => compose(...it.blocks.map((it) => (it.override ? override(it.override) : it))),
  pick: (it) => pick(it.schema, it.names),
  omit: (it) => omit(it.schema, it.names),
  partial: (it) => partial(it.schema),
  success: (it) => success(it.data, it.context),
  failure: (it) => failure(it.message, it.context),
  outcomeSchema: (it) =>
    defineTool({ name: "t", input: { type: "object" }, output: it.schema, handler() {} })
      .outputSchema,
};

function answer(it) {
  try {
    return operations[it.operation](it);
  } catch (error) {
    if (!(error instanceof ToolshapeError)) throw error;
    return { error: { kind: error.kind, message: error.message, location: error.location } };
  }
}

test("there are golden cases", () => assert.ok(names.length > 0));

for (const name of names) {
  test(`npm: ${name}`, async () => {
    const it = readCase(name);
    assertSameJson(await answer(it), it.expected);
  });
}
