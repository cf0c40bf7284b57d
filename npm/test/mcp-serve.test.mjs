import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { createSchema, createYoga } from "graphql-yoga";
import protobuf from "protobufjs";
import { fromGraphQL } from "toolshape/graphql";
import { fromProtobuf } from "toolshape/protobuf";
import {
  assertLegal,
  closedUrl,
  listen,
  path,
  request,
  run,
  saveCatalog,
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
  const command = [...TOOLSHAPE, "serve", saveCatalog(context, catalog), ...args];
  return sdk.connect(context, sdk.stdio(command, { TOKEN, ...env }));
}

async function overHttp(context, catalog, args) {
  const running = start(context, ["serve", saveCatalog(context, catalog), "--port", "0", ...args], {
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
    [
      (_, out) => out.writeHead(429, { "retry-after": 30 }).end('{"errors":[{"message":"slow"}]}'),
      /HTTP 429 Too Many Requests \(Retry-After: 30\): .*slow/,
    ],
    [
      (_, out) => out.writeHead(504).end('{"data":{"greet":"hi"},"errors":[{"message":"late"}]}'),
      /HTTP 504 Gateway Timeout: .*"hi".*late.*may still have taken effect/,
    ],
    [
      (_, out) =>
        out.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("x".repeat(50_001))),
      /larger than 50000 bytes/,
    ],
    [(_, out) => out.writeHead(401).end('{"errors":"no"}'), /HTTP 401 Unauthorized: .*"no"/],
    [(_, out) => out.writeHead(429).end('{"errors":[{"code":5}]}'), /HTTP 429 .*"code":5/],
    [(_, out) => out.end("x".repeat(50_001)), /answered with success.* larger than 50000 bytes/],
    [(_, out) => out.writeHead(500).end("x".repeat(50_001)), /HTTP 500 .* larger than 50000 bytes/],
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
  const server = start(context, ["serve", saveCatalog(context, catalog), "--endpoint", endpoint]);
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
    assert.match(await ask(digits), /write its digits as a string.*"isError":true/);
  }
  assert.deepEqual(received, []);
  const answer = await ask('"9007199254740993"');
  assert.match(answer, /"structuredContent":\{"data":\{"row":9007199254740995\}/);
  assert.match(received[0], /"variables":\{"id":9007199254740993\}/);
  const args = ["call", saveCatalog(context, catalog), "Row", '{"id":9007199254740993}'];
  assert.match((await run(context, args)).stdout, /"variables": \{\s+"id": 9007199254740993\s/);
});

test("a long integer in a scalar's schema is listed and enforced with every digit", async (context) => {
  const [schema, scalars] = ["schema.graphql", "scalars.json"].map((it) =>
    join(temporaryFolder(context), it),
  );
  writeFileSync(schema, "scalar Long type Query { row(id: Long!): Long }");
  writeFileSync(scalars, '{"Long": {"type": "integer", "enum": [9007199254740993]}}');
  const input = "query Row($id: Long!) { row(id: $id) }";
  const made = await run(context, ["graphql", "-", "--schema", schema, "--scalars", scalars], {
    input,
  });
  const file = join(temporaryFolder(context), "catalog.json");
  writeFileSync(file, made.stdout);
  const endpoint = await listen(context, (_, response) => response.end('{"data":{"row":1}}'));
  const server = start(context, ["serve", file, "--endpoint", endpoint, "--target", "mcp"]);
  server.write(request(1, "tools/list", {}));
  assert.match(await server.read(), /9007199254740993/);
  for (const [id, isError] of [
    ["9007199254740993", false],
    ["9007199254740992", true],
  ]) {
    server.write(request(2, "tools/call", { name: "Row", arguments: { id } }));
    assert.equal(JSON.parse(await server.read()).result.isError ?? false, isError);
  }
});

test("a reply keeps every digit, on stdio and over HTTP", async (context) => {
  const data = '{"data":{"greet":[-9007199254740995,0.1234567890123456789,"9007199254740995 ✓"]}}';
  const args = ["--endpoint", await listen(context, (_, response) => response.end(data))];
  const call = request(1, "tools/call", { name: "Greet", arguments: { name: "Ann" } });
  const server = start(context, ["serve", saveCatalog(context, GREETINGS), ...args]);
  server.write(call);
  const { url } = await overHttp(context, GREETINGS, args);
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const post = async (body) =>
    (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).text();
  for (const answer of [await server.read(), await post(call), await post([call])]) {
    assert.ok(answer.includes(`"structuredContent":${data}`), answer);
  }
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

test("a gRPC reply that is too large is told from a call that failed", async (context) => {
  let handle = (_, reply) => reply(null, { vibe: "x".repeat(200_001) });
  const { port } = await roomsBackend(context, (call, reply) => handle(call, reply));
  const args = ["--endpoint", `grpc://127.0.0.1:${port}`, "--limit", "inputBytes=200000"];
  const client = await overStdio(context, V2, ROOMS, args);
  const update = () => failure(V2.call(client, "UpdateRoom", UPDATE));
  assert.match(await update(), /answered with success.* larger than 200000 bytes/);
  const details = "Received message larger than max (90 vs 10)";
  handle = (_, reply) => reply({ code: grpc.status.RESOURCE_EXHAUSTED, details });
  assert.match(await update(), /gRPC status RESOURCE_EXHAUSTED/);
});

test("a gRPC status brings its details", async (context) => {
  /** A message from pairs of a field's number and its value. */
  function encode(...fields) {
    const writer = protobuf.Writer.create();
    for (const [number, value] of fields) {
      if (typeof value === "number") writer.uint32(number << 3).int64(value);
      else writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
    }
    return Buffer.from(writer.finish());
  }
  const detail = (type, value) => [3, encode([1, `type.googleapis.com/${type}`], [2, value])];
  let trailer = encode(
    [1, 3],
    detail("google.rpc.BadRequest", encode([1, encode([1, "room.vibe"], [2, "too calm"])])),
    detail("google.rpc.RetryInfo", encode([1, encode([1, 2], [2, 500_000_000])])),
    detail("google.rpc.ErrorInfo", encode([1, "NO"], [3, encode([1, "got"], [2, TOKEN])])),
    detail("google.rpc.QuotaFailure", encode([1, encode([1, "rooms"], [7, 10])])),
    detail("vibe.v1.Own", "own"),
    detail("vibe.v1.Echo", TOKEN),
    detail("google.rpc.Help", "\n\x7f"),
  );
  const { port } = await roomsBackend(context, (_, reply) => {
    const metadata = new grpc.Metadata();
    metadata.add("grpc-status-details-bin", trailer);
    reply({ code: grpc.status.INVALID_ARGUMENT, details: "bad room", metadata });
  });
  const args = ["--endpoint", `grpc://127.0.0.1:${port}`, ...AUTHORIZATION];
  const client = await overStdio(context, V2, ROOMS, args);
  async function details() {
    const [head, ...lines] = (await failure(V2.call(client, "UpdateRoom", UPDATE))).split("\n");
    assert.match(head, /INVALID_ARGUMENT: bad room$/);
    return lines.map((line) => JSON.parse(line));
  }
  assert.deepEqual(await details(), [
    {
      "@type": "google.rpc.BadRequest",
      fieldViolations: [{ field: "room.vibe", description: "too calm" }],
    },
    { "@type": "google.rpc.RetryInfo", retryDelay: "2.5s" },
    { "@type": "google.rpc.ErrorInfo", reason: "NO", metadata: { got: "[redacted]" } },
    { "@type": "google.rpc.QuotaFailure", violations: [{ subject: "rooms", quotaValue: "10" }] },
    { "@type": "vibe.v1.Own", base64: btoa("own") },
    { "@type": "vibe.v1.Echo", base64: "[redacted]" },
    { "@type": "google.rpc.Help", base64: btoa("\n\x7f") },
  ]);
  trailer = Buffer.from("\x1a\x7f");
  assert.deepEqual(await details(), [{ "@type": "google.rpc.Status", base64: btoa("\x1a\x7f") }]);
});

/** A forward proxy that notes each tunnel, and leads them all to `port` on loopback. */
async function forwardProxy(context, port) {
  const tunnels = [];
  const server = createServer().on("connect", ({ url, headers }, client) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    const backend = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, backend]) socket.on("error", () => {});
    client.pipe(backend).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  return { tunnels, url: `http://ann:p%40ss@127.0.0.1:${server.address().port}` };
}

test("GraphQL and gRPC read the proxy variables alike", async (context) => {
  const rooms = await roomsBackend(context, (call, reply) => reply(null, call.request.room));
  for (const [catalog, tool, args, port, path] of [
    [GREETINGS, "Greet", { name: "Ann" }, new URL(await listen(context, yoga())).port, "/graphql"],
    [ROOMS, "UpdateRoom", UPDATE, rooms.port, ""],
  ]) {
    const { tunnels, url } = await forwardProxy(context, port);
    // The wildcard address leads to our own server too, and does not count as loopback.
    for (const [host, env, isProxied] of [
      ["0.0.0.0", { HTTP_PROXY: url, no_proxy: "0.0.0.0:1" }, true],
      ["0.0.0.0", { http_proxy: url, NO_PROXY: "other, 0.0.0.0/8" }, false],
      ["0.0.0.0", { https_proxy: url }, false],
      ["127.0.0.1", { http_proxy: url }, false],
    ]) {
      const endpoint = ["--endpoint", `http://${host}:${port}${path}`];
      const client = await overStdio(context, V2, catalog, endpoint, env);
      const result = await V2.call(client, tool, args);
      assert.ok(!result.isError, textOf(result));
      const tunnel = [`${host}:${port}`, `Basic ${btoa("ann:p@ss")}`];
      assert.deepEqual(tunnels.splice(0), isProxied ? [tunnel] : []);
      await client.close();
    }
  }
});

function selfSigned(context, name) {
  const folder = temporaryFolder(context);
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync(
    "openssl",
    [
      ...making.split(" "),
      "-addext",
      `subjectAltName=${name}`,
      "-keyout",
      key,
      "-out",
      certificate,
    ],
    {
      stdio: "pipe",
    },
  );
  const pair = { private_key: readFileSync(key), cert_chain: readFileSync(certificate) };
  return { pair, certificate };
}

test("gRPC over TLS checks the certificate", async (context) => {
  const { pair, certificate } = selfSigned(context, "DNS:localhost");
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

test("through a forward proxy, TLS still checks the backend's certificate", async (context) => {
  const { pair, certificate } = selfSigned(context, "IP:0.0.0.0");
  const credentials = grpc.ServerCredentials.createSsl(null, [pair]);
  const rooms = await roomsBackend(
    context,
    (call, reply) => reply(null, call.request.room),
    credentials,
  );
  const https = createHttpsServer({ key: pair.private_key, cert: pair.cert_chain }, yoga());
  await once(https.listen(0, "127.0.0.1"), "listening");
  context.after(() => https.close().closeAllConnections());
  for (const [catalog, tool, args, port, path] of [
    [GREETINGS, "Greet", { name: "Ann" }, https.address().port, "/graphql"],
    [ROOMS, "UpdateRoom", UPDATE, rooms.port, ""],
  ]) {
    const { tunnels, url } = await forwardProxy(context, port);
    const endpoint = ["--endpoint", `https://0.0.0.0:${port}${path}`];
    const call = async (env) =>
      V2.call(
        await overStdio(context, V2, catalog, endpoint, { HTTPS_PROXY: url, ...env }),
        tool,
        args,
      );
    const trusted = await call({ NODE_EXTRA_CA_CERTS: certificate });
    assert.ok(!trusted.isError, textOf(trusted));
    assert.equal(tunnels.length, 1);
    assert.match(await failure(call()), /self.signed/);
  }
});

test("serve ends with its client, and explains wrong usage", async (context) => {
  const endpoint = await listen(context, () => {});
  const [greetings, rooms] = [saveCatalog(context, GREETINGS), saveCatalog(context, ROOMS)];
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
