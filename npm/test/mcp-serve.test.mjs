import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { createSchema, createYoga } from "graphql-yoga";
import { fromGraphQL } from "toolshape/graphql";
import { fromProtobuf } from "toolshape/protobuf";
import {
  assertLegal,
  closedUrl,
  listen,
  path,
  request,
  run,
  signal,
  start,
  TOOLSHAPE,
  temporaryFolder,
  textOf,
  V1,
  V2,
  V2_2026,
} from "./mcp/support.mjs";

const TOKEN = "t0p/s3cret-value";
// biome-ignore lint/suspicious/noTemplateCurlyInString: the command expands it
const AUTHORIZATION = ["--header", "Authorization: Bearer ${TOKEN}"];

const SCHEMA =
  'type Query { greet(name: String!, region: String, title: String = "dear"): String }';
const GREETINGS = fromGraphQL({
  schema: SCHEMA,
  operations: `query Greet($name: String!, $region: String, $title: String) {
    greet(name: $name, region: $region, title: $title)
  }`,
  headers: { region: "Region" },
});

const PROTOS = path("../fixtures/protobuf");
const proto = (name) => [name, readFileSync(join(PROTOS, name), "utf8")];
const ROOMS = fromProtobuf({
  files: Object.fromEntries([proto("vibe/v1/vibe.proto")]),
  imports: Object.fromEntries([proto("shared/health.proto")]),
});
const UPDATE = {
  room: { name: "rooms/1", vibe: "calm", someField: "9007199254740993" },
  updateMask: "vibe,someField",
};

function save(context, catalog) {
  const file = join(temporaryFolder(context), "catalog.JSON");
  writeFileSync(file, `\uFEFF${JSON.stringify(catalog, null, 2).replaceAll("\n", "\r\n")}`);
  return file;
}

function yoga() {
  const greet = (_, { name, title }, { request }) =>
    name === "token" ? request.headers.get("authorization") : `${title} ${name}`;
  return createYoga({
    schema: createSchema({ typeDefs: SCHEMA, resolvers: { Query: { greet } } }),
    logging: false,
  });
}

async function roomsBackend(
  context,
  UpdateRoom,
  credentials = grpc.ServerCredentials.createInsecure(),
) {
  const definition = loadSync("vibe/v1/vibe.proto", { includeDirs: [PROTOS], longs: String });
  const server = new grpc.Server();
  server.addService(definition["vibe.v1.Rooms"], { UpdateRoom });
  context.after(() => server.forceShutdown());
  return {
    server,
    port: await promisify(server.bindAsync).call(server, "127.0.0.1:0", credentials),
  };
}

function overStdio(context, sdk, catalog, args, env) {
  const command = [...TOOLSHAPE, "serve", save(context, catalog), ...args];
  return sdk.connect(context, sdk.stdio(command, { TOKEN, ...env }));
}

async function overHttp(context, catalog, args) {
  const running = start(context, ["serve", save(context, catalog), "--port", "0", ...args], {
    TOKEN,
  });
  const [, url] = await running.logged(/listening on (\S+)\n/);
  return { ...running, url };
}

async function failure(result) {
  assert.equal((await result).isError, true);
  return textOf(await result);
}

for (const sdk of [V1, V2_2026]) {
  test(`a ${sdk.name} client calls graphql-yoga over stdio`, async (context) => {
    const endpoint = `${await listen(context, yoga())}/graphql`;
    const client = await overStdio(context, sdk, GREETINGS, [
      "--endpoint",
      endpoint,
      "-t",
      "openai-strict",
      ...AUTHORIZATION,
    ]);
    const { tools } = await client.listTools();
    assertLegal(tools, "openai-strict");
    const nothing = Object.fromEntries(tools[0].inputSchema.required.map((name) => [name, null]));
    const greet = (name) => sdk.call(client, "Greet", { ...nothing, name });
    assert.deepEqual((await greet("Ann")).structuredContent, { data: { greet: "dear Ann" } });
    assert.match(await failure(greet(null)), /name/);
    const echoed = await greet("token");
    assert.equal(echoed.structuredContent.data.greet, "Bearer [redacted]");
    assert.doesNotMatch(JSON.stringify(echoed), /s3cret/);
    await assert.rejects(sdk.call(client, "Nothing", {}), { code: -32602 });
  });
}

test("a GraphQL backend's failures are results that name the cause, and are never retried", async (context) => {
  const working = yoga();
  let answer;
  let attempts = 0;
  const endpoint = await listen(context, (incoming, response) => {
    attempts++;
    (answer ?? working)(incoming, response);
  });
  const args = [
    "--endpoint",
    `${endpoint}/graphql`,
    "--timeout",
    "2",
    "--limit",
    "inputBytes=50000",
    ...AUTHORIZATION,
  ];
  const { url, log } = await overHttp(context, GREETINGS, args);
  const client = await V2.connect(context, V2.http(url));
  const greet = () => V2.call(client, "Greet", { name: "Ann" });
  const cases = [
    [
      ({ headers }, out) => out.writeHead(500).end(`bad ${headers.authorization}`),
      /HTTP 500 .*bad Bearer \[redacted\]/,
    ],
    [
      (_, out) => out.end("<html><title>Sign in</title></html>"),
      /HTTP 200 OK and an HTML page, "Sign in"/,
    ],
    [(_, out) => out.writeHead(307, { location: "/graphql" }).end(), /HTTP 307/],
    [(_, out) => out.writeHead(400).end('{"errors":[{"message":"too complex"}]}'), /too complex/],
    [(_, out) => out.writeHead(401).end('{"errors":"no"}'), /HTTP 401 Unauthorized: .*"no"/],
    [(_, out) => out.writeHead(429).end('{"errors":[{"code":5}]}'), /HTTP 429 .*"code":5/],
    [(_, out) => out.end("x".repeat(50_001)), /larger than 50000 bytes/],
    [(_, out) => out.destroy(), /the request to 127.0.0.1:\d+ failed: /],
    [() => {}, /did not answer within 2 s/],
  ];
  for (const [respond, expected] of cases) {
    answer = respond;
    assert.match(await failure(greet()), expected);
  }
  answer = undefined;
  assert.equal((await greet()).structuredContent.data.greet, "dear Ann");
  assert.equal(attempts, cases.length + 1);
  assert.match(log(), /HTTP 500/);
  assert.doesNotMatch(log(), /s3cret/);
});

test("no integer is rounded on its way to a backend or back", async (context) => {
  const catalog = fromGraphQL({
    schema: "scalar Long type Query { row(id: Long!): Long }",
    operations: "query Row($id: Long!) { row(id: $id) }",
    scalars: { Long: "integer" },
  });
  const received = [];
  const endpoint = await listen(context, async (incoming, response) => {
    received.push(await text(incoming));
    response.end('{"data":{"row":9007199254740995}}');
  });
  const server = start(context, ["serve", save(context, catalog), "--endpoint", endpoint]);
  const clientInfo = { name: "test", version: "1" };
  server.write(
    request(0, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }),
  );
  await server.read();
  const ask = (id) => {
    const call = request(1, "tools/call", { name: "Row", arguments: { id: "ID" } });
    server.write(JSON.stringify(call).replace('"ID"', id));
    return server.read();
  };

  for (const digits of ["9007199254740993", "1000000000000000000000001"]) {
    assert.match(await ask(digits), /write it as a string.*"isError":true/);
  }
  assert.deepEqual(received, []);
  assert.match(
    await ask('"9007199254740993"'),
    /"structuredContent":\{"data":\{"row":9007199254740995\}/,
  );
  assert.match(received[0], /"variables":\{"id":9007199254740993\}/);
});

test("a GraphQL backend that is down gives a result", async (context) => {
  const client = await overStdio(context, V2, GREETINGS, ["--endpoint", await closedUrl()]);
  assert.match(await failure(V2.call(client, "Greet", { name: "Ann" })), /ECONNREFUSED/);
});

test("a cancellation over HTTP reaches the backend, from each kind of client", async (context) => {
  let arrived;
  const endpoint = await listen(context, (_, response) => arrived.resolve(response));
  const { url, log } = await overHttp(context, GREETINGS, [
    "--endpoint",
    endpoint,
    "--timeout",
    "600",
  ]);
  for (const sdk of [V1, V2, V2_2026]) {
    const calls = [];
    // Two clients, whose calls have the same id.
    for (const abort of [new AbortController(), new AbortController()]) {
      const client = await sdk.connect(context, sdk.http(url));
      arrived = signal();
      const result = sdk.call(client, "Greet", { name: "Ann" }, { signal: abort.signal });
      calls.push({ abort, result, response: await arrived });
    }
    const [cancelled, other] = calls;
    cancelled.abort.abort();
    await Promise.all([assert.rejects(cancelled.result), once(cancelled.response, "close")]);
    other.response.end('{"data":{"greet":"hi"}}');
    assert.equal((await other.result).structuredContent.data.greet, "hi");
  }
  assert.doesNotMatch(log(), /error/);
});

test("HTTP listens on loopback, and checks Origin, Host and Mcp-Param headers", async (context) => {
  const endpoint = `${await listen(context, yoga())}/graphql`;
  const { url } = await overHttp(context, GREETINGS, [
    "--endpoint",
    endpoint,
    "-t",
    "mcp",
    "--allow-host",
    "app.example",
  ]);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  const args = { name: "Ann", region: "eu" };
  const client = await V2_2026.connect(context, V2.http(url));
  await client.listTools();
  assert.equal((await V2.call(client, "Greet", args)).structuredContent.data.greet, "dear Ann");

  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const call = JSON.stringify(request(1, "tools/call", { name: "Greet", arguments: args, _meta }));
  async function post(extra, body = call) {
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "Greet",
      ...extra,
    };
    const [response] = await once(
      httpRequest(url, { method: "POST", headers }).end(body),
      "response",
    );
    return [response.statusCode, (await json(response)).error?.code];
  }
  const region = { "mcp-param-region": "eu" };
  assert.deepEqual(await post({ ...region, origin: "https://app.example" }), [200, undefined]);
  assert.deepEqual(await post({ ...region, origin: "https://other.example" }), [403, -32000]);
  assert.deepEqual(await post({ ...region, host: "other.example" }), [403, -32000]);
  assert.deepEqual(await post({ "mcp-param-region": "us" }), [400, -32020]);
  assert.deepEqual(await post({}), [400, -32020]);
  assert.deepEqual(await post(region, "{"), [400, -32700]);
});

test("a gRPC server receives the paths of a field mask, and its failures are results", async (context) => {
  let handle;
  let attempts = 0;
  const { server, port } = await roomsBackend(context, (call, reply) => {
    attempts++;
    handle(call, reply);
  });
  const args = [
    "--endpoint",
    `grpc://127.0.0.1:${port}`,
    "-t",
    "gemini",
    "--timeout",
    "2",
    ...AUTHORIZATION,
  ];
  const client = await overStdio(context, V2, ROOMS, args);
  assertLegal((await client.listTools()).tools, "gemini");
  const update = (options) => V2.call(client, "UpdateRoom", UPDATE, options);

  let received;
  handle = (call, reply) => {
    received = call;
    reply(null, call.request.room);
  };
  const { structuredContent } = await update();
  assert.deepEqual(received.request.updateMask, { paths: ["vibe", "some_field"] });
  assert.deepEqual(received.metadata.get("authorization"), [`Bearer ${TOKEN}`]);
  assert.deepEqual(structuredContent, UPDATE.room);
  assert.match(
    await failure(V2.call(client, "UpdateRoom", { updateMask: "colour" })),
    /updateMask/,
  );

  handle = (_, reply) => reply({ code: grpc.status.UNAVAILABLE, details: `busy, ${TOKEN}` });
  assert.match(await failure(update()), /gRPC status UNAVAILABLE: busy, \[redacted\]$/);
  handle = () => {};
  assert.match(await failure(update()), /did not answer within 2 s/);

  const [cancelled, abort] = [signal(), new AbortController()];
  handle = (call) => {
    call.on("cancelled", () => cancelled.resolve(call.getDeadline() - Date.now()));
    abort.abort();
  };
  await assert.rejects(update({ signal: abort.signal }));
  assert.ok((await cancelled) > 200, "the time-out is what ended the call");
  assert.equal(attempts, 4);

  server.forceShutdown();
  assert.match(await failure(update()), /gRPC status (UNAVAILABLE|CANCELLED)/);
});

test("gRPC over TLS checks the certificate", async (context) => {
  const folder = temporaryFolder(context);
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...making.split(" "), "-keyout", key, "-out", certificate], {
    stdio: "pipe",
  });
  const pair = { private_key: readFileSync(key), cert_chain: readFileSync(certificate) };
  const credentials = grpc.ServerCredentials.createSsl(null, [pair]);
  const { port } = await roomsBackend(
    context,
    (call, reply) => reply(null, call.request.room),
    credentials,
  );
  const update = async (env) =>
    V1.call(
      await overStdio(context, V1, ROOMS, ["--endpoint", `grpcs://localhost:${port}`], env),
      "UpdateRoom",
      UPDATE,
    );
  assert.deepEqual(
    (await update({ NODE_EXTRA_CA_CERTS: certificate })).structuredContent,
    UPDATE.room,
  );
  assert.match(await failure(update()), /gRPC status UNAVAILABLE/);
});

test("serve ends with its client, and explains wrong usage", async (context) => {
  const endpoint = await listen(context, () => {});
  const [greetings, rooms] = [save(context, GREETINGS), save(context, ROOMS)];
  const cases = [
    [[rooms, "--endpoint", endpoint], 0, /serving 1 tool/],
    [[path("../../../examples/tracker.json"), "--endpoint", endpoint], 2, /needs a catalog/],
    [[greetings, "--endpoint", "localhost:4000"], 2, /starts with http:\/\/ or https:\/\//],
    [
      [greetings, "--endpoint", endpoint, "--port", new URL(endpoint).port],
      2,
      /cannot listen.*in use/,
    ],
  ];
  for (const [args, expectedStatus, expected] of cases) {
    const { status, stdout, stderr } = await run(context, ["serve", ...args]);
    assert.deepEqual([status, stdout], [expectedStatus, ""]);
    assert.match(stderr, expected);
  }
});
