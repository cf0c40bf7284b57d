import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import {
  assertLegal,
  listen,
  path,
  request,
  run,
  saveCatalog,
  start,
  TOOLSHAPE,
  temporaryFolder,
  textOf,
  V1,
  V2,
} from "./mcp/support.mjs";

const HARBOUR = path("../fixtures/openapi/harbour.yaml");
const TOKEN = "t0p/s3cret-value";
const KEY = "k3y+with&signs";
const ENV = {
  TOOLSHAPE_AUTH_HARBOUR_TOKEN: TOKEN,
  TOOLSHAPE_AUTH_KEY: KEY,
  TOOLSHAPE_AUTH_KEEPER: "ann:pässword-1",
  TOOLSHAPE_AUTH_SESSION: "s3ssion-id",
};
const JSON_TYPE = { "content-type": "application/json" };

/** A server that records each request, and answers with `[status, headers, body]`. */
async function backend(context, answer) {
  const seen = [];
  const url = await listen(context, async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    seen.push({ method, url, headers, body: await buffer(incoming) });
    const [status, head, body] = answer(seen.at(-1));
    outgoing.writeHead(status, head).end(body);
  });
  return { url, seen };
}

async function connect(context, args, sdk = V2) {
  const client = await sdk.connect(context, sdk.stdio([...TOOLSHAPE, "serve", ...args], ENV));
  return { client, call: (name, args) => sdk.call(client, name, args) };
}

function save(context, document) {
  const file = join(temporaryFolder(context), "api.JSON");
  writeFileSync(file, JSON.stringify({ openapi: "3.1.0", ...document }));
  return file;
}

for (const sdk of [V1, V2]) {
  test(`a client of ${sdk.name} calls an API from its description`, async (context) => {
    const { url, seen } = await backend(context, ({ method }) => {
      if (method === "GET") return [200, JSON_TYPE, '[{"id": 1, "name": "Tern"}]'];
      if (method === "POST") return [200, { "content-type": "image/png" }, Buffer.from([255])];
      const problem = { "content-type": "application/problem+json" };
      return method === "PUT" ? [409, problem, '{"detail": "The name is taken."}'] : [204];
    });
    const flags = ["--endpoint", url, "--output-schemas", "--target", "openai-strict"];
    const { client, call } = await connect(context, [HARBOUR, ...flags], sdk);
    assertLegal((await client.listTools()).tools, "openai-strict");

    const listed = await call("listBoats", { rigs: ["sloop", "ketch"] });
    assert.deepEqual(listed.structuredContent, { result: [{ id: 1, name: "Tern" }] });
    assert.equal(seen[0].url, `/v1/boats?rigs=sloop,ketch&api_key=${encodeURIComponent(KEY)}`);
    assert.equal(seen[0].headers.authorization, undefined);

    const renamed = await call("renameBoat", { name_path: "a/b", name: "Skua", tender: null });
    assert.deepEqual(
      [renamed.isError, /409.*\nThe name is taken/.test(textOf(renamed))],
      [true, true],
    );
    assert.deepEqual(
      [seen[1].url, seen[1].headers.authorization, String(seen[1].body)],
      ["/v1/boats/a%2Fb", `Bearer ${TOKEN}`, '{"name":"Skua"}'],
    );

    assert.match(
      textOf(await call("sinkBoat", { name: "Tern", body: "löch" })),
      /204: it succeeded/,
    );
    assert.equal(String(seen[2].body), "löch");

    const chart = await call("swapChart", {
      name: "bay",
      scale: 5,
      chart: "data:image/png;base64,/w==",
    });
    assert.deepEqual(chart.content, [{ type: "image", data: "/w==", mimeType: "image/png" }]);
    const basic = `Basic ${Buffer.from(ENV.TOOLSHAPE_AUTH_KEEPER).toString("base64")}`;
    const { authorization, cookie } = seen[3].headers;
    assert.deepEqual([authorization, cookie], [basic, "session=s3ssion-id; scale=5"]);
    assert.ok(seen[3].body.includes(255));

    assert.equal((await call("sinkBoat", { name: "..", body: null })).isError, true);
    assert.equal(seen.length, 4);
  });
}

test("a redirect is followed within the origin, and nothing goes to another", async (context) => {
  const other = await backend(context, () => [200]);
  const { url, seen } = await backend(context, ({ url }) => {
    if (url.startsWith("/v1/boats?")) return [302, { location: `${other.url}/?api_key=${KEY}` }];
    if (url.endsWith("/old")) return [307, { location: "new" }];
    if (url.endsWith("/loop")) return [307, { location: "loop" }];
    return url.endsWith("/new") ? [303, { location: "/done" }] : [200, {}, "done"];
  });
  const { call } = await connect(context, [HARBOUR, "--endpoint", url]);

  assert.equal(textOf(await call("renameBoat", { name_path: "old", name: "a" })), "done");
  assert.deepEqual(
    seen.map(({ method, url, headers, body }) => [method, url, headers.authorization, body.length]),
    [
      ["PUT", "/v1/boats/old", `Bearer ${TOKEN}`, 12],
      ["PUT", "/v1/boats/new", `Bearer ${TOKEN}`, 12],
      ["GET", "/done", `Bearer ${TOKEN}`, 0],
    ],
  );
  assert.match(
    textOf(await call("sinkBoat", { name: "loop" })),
    /307: the redirect was not followed/,
  );
  const away = textOf(await call("listBoats", {}));
  assert.ok(away.endsWith(`Location: ${other.url}/?api_key=[redacted]`), away);
  assert.deepEqual(other.seen, []);
});

test("a credential that the API echoes does not reach the model", async (context) => {
  const { url } = await backend(context, ({ method, headers: { authorization } }) =>
    method === "PUT"
      ? [200, JSON_TYPE, JSON.stringify({ authorization })]
      : [401, {}, `${"x".repeat(7985)} ${authorization}`],
  );
  const { call } = await connect(context, [HARBOUR, "--endpoint", url]);
  const echoed = await call("renameBoat", { name_path: "a", name: "b" });
  assert.deepEqual(echoed.structuredContent, { authorization: "Bearer [redacted]" });
  assert.match(textOf(await call("sinkBoat", { name: "a" })), /Bearer \[redact… \(cut short\)$/);
});

test("a saved catalog goes to the servers that it names, and keeps every digit", async (context) => {
  const [usual, uploads] = await Promise.all(
    [0, 1].map(() => backend(context, () => [200, JSON_TYPE, "[12345678901234567891]"])),
  );
  const file = save(context, {
    servers: [{ url: `${usual.url}/{version}/`, variables: { version: { default: "v2" } } }],
    paths: { "/a": { get: {}, put: { servers: [{ url: uploads.url }] } } },
  });
  const catalog = saveCatalog(context, JSON.parse((await run(context, ["openapi", file])).stdout));
  const server = start(context, ["serve", catalog, "--header", "X-Team: web"]);
  const clientInfo = { name: "test", version: "1" };
  server.write(
    request(0, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }),
  );
  await server.read();
  for (const name of ["get_a", "put_a"]) {
    server.write(request(name, "tools/call", { name, arguments: {} }));
    assert.match(await server.read(), /"structuredContent":\{"result":\[12345678901234567891\]\}/);
  }
  const sent = [...usual.seen, ...uploads.seen].map((it) => [it.url, it.headers["x-team"]]);
  assert.deepEqual(sent, [
    ["/v2/a", "web"],
    ["/a", "web"],
  ]);
});

test("what the operator must supply is named at the start", async (context) => {
  const { url } = await backend(context, () => [200]);
  const warned = await run(context, ["serve", HARBOUR, "--endpoint", url], {
    env: { TOOLSHAPE_AUTH_HARBOUR_TOKEN: TOKEN },
  });
  const variables = "TOOLSHAPE_AUTH_KEY, or TOOLSHAPE_AUTH_KEEPER and TOOLSHAPE_AUTH_SESSION";
  assert.ok(
    warned.stderr.includes(`2 of 4 tools would be called without credentials; set ${variables}`),
  );

  // No client calls a tool, so nothing is sent.
  const at = (url) => save(context, { servers: [{ url }], paths: { "/": { get: {} } } });
  for (const [args, env, message] of [
    [[HARBOUR], {}, /names the server "\/v1"; give the API's URL with --endpoint/],
    [[at(`${url}/\${HOME}`)], {}, /give the API's URL with --endpoint/],
    [[at(url.replace("127.0.0.1", "0.0.0.0")), "-H", "X-Key: a"], {}, /unencrypted/],
    [[HARBOUR, "--endpoint", url], { TOOLSHAPE_AUTH_SESSION: "a;b" }, /SESSION has a character/],
  ]) {
    const { status, stderr } = await run(context, ["serve", ...args], { env });
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
  }
});

test("a credential is sent past a scheme that needs none, and one that is unused is named", async (context) => {
  const key = "0a1b2c3d4e5f6a7b8c9d";
  const { url, seen } = await backend(context, () => [200, {}, `key ${key}`]);
  const securitySchemes = {
    tls: { type: "mutualTLS" },
    token: { type: "apiKey", in: "header", name: "Authorization" },
    basic: { type: "http", scheme: "basic" },
    spare: { type: "http", scheme: "bearer" },
  };
  const file = save(context, {
    components: { securitySchemes },
    paths: { "/a": { get: { security: [{ tls: [] }, { token: [] }, { basic: [] }] } } },
  });
  const args = ["serve", file, "--endpoint", url];
  for (const [env, authorization] of [
    [{ TOOLSHAPE_AUTH_TOKEN: `Bearer ${key}` }, `Bearer ${key}`],
    [{ TOOLSHAPE_AUTH_BASIC: `${key}:X` }, `Basic ${btoa(`${key}:X`)}`],
  ]) {
    const client = await V2.connect(context, V2.stdio([...TOOLSHAPE, ...args], env));
    assert.equal(textOf(await V2.call(client, "get_a", {})), "key [redacted]");
    assert.equal(seen.at(-1).headers.authorization, authorization);
  }
  const env = { TOOLSHAPE_AUTH_SPARE: key, TOOLSHAPE_AUTH_TOKN: key, TOOLSHAPE_AUTH_TOKEN: key };
  const { stderr } = await run(context, args, { env });
  assert.match(stderr, /SPARE is not sent, since no tool's `security` names its scheme/);
  assert.match(stderr, /TOKN is not sent, since .* have TOOLSHAPE_AUTH_TOKEN, /);
  assert.doesNotMatch(stderr, /TOKEN is not sent/);
});
