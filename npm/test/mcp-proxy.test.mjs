import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { DEPLOY, DEPLOY_NAME, deployServer, RECEIVED, WRITTEN } from "./mcp/deploy.mjs";
import { exerciseEverything, exerciseFilesystem, PAIRS } from "./mcp/reference.mjs";
import {
  closedUrl,
  DEPLOY_ON_STDIO,
  EVERYTHING,
  FILESYSTEM,
  listen,
  listenWith,
  request,
  run,
  SCRIPTED,
  signal,
  start,
  TOOLSHAPE,
  temporaryFolder,
  textOf,
  V1,
  V2,
  V2_2026,
} from "./mcp/support.mjs";

const proxy = (target, ...rest) => [...TOOLSHAPE, "proxy", "--target", target, ...rest];
const call = (id, name, args = {}) => request(id, "tools/call", { name, arguments: args });
const INITIALIZE = request(0, "initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
});
const TOKEN = "t0p/s3cret-value";
// biome-ignore lint/suspicious/noTemplateCurlyInString: the command expands it
const AUTHORIZATION = ["--header", "Authorization: Bearer ${TOKEN}"];

/** server-everything over HTTP, with one session. */
async function everythingOnHttp(context, onsessionclosed) {
  const { server, cleanup } = createEverything();
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessionclosed,
  });
  await server.connect(transport);
  context.after(() => cleanup());
  const url = await listen(context, (incoming, response) =>
    transport.handleRequest(incoming, response),
  );
  return { url, transport };
}

const SAMPLING = {
  capabilities: { sampling: {} },
  setUp: (client) =>
    client.setRequestHandler("sampling/createMessage", () => ({
      model: "none",
      role: "assistant",
      content: { type: "text", text: "a sampled answer" },
    })),
};

/** Progress, and a request of the server's own. */
async function exerciseOtherMessages(client) {
  const steps = [];
  const onprogress = ({ progress }) => steps.push(progress);
  await V2.call(
    client,
    "trigger-long-running-operation",
    { duration: 0.3, steps: 3 },
    { onprogress },
  );
  assert.equal(steps[0], 1);
  assert.match(
    textOf(await V2.call(client, "trigger-sampling-request", { prompt: "hi" })),
    /a sampled answer/,
  );
}

for (const [sdk, target] of PAIRS) {
  test(`a ${sdk.name} client uses the reference servers under ${target}`, async (context) => {
    const folder = temporaryFolder(context);
    const connect = (command) => sdk.connect(context, sdk.stdio(proxy(target, "--", ...command)));
    await exerciseEverything(sdk, await connect(EVERYTHING), target);
    await exerciseFilesystem(sdk, await connect([...FILESYSTEM, folder]), target, folder);
  });
}

test("progress and the server's own requests pass through", async (context) => {
  await exerciseOtherMessages(
    await V2.connect(context, V2.stdio(proxy("gemini", "--", ...EVERYTHING)), SAMPLING),
  );
});

test("a client on 2026-07-28 reaches a stdio server", async (context) => {
  const client = await V2_2026.connect(
    context,
    V2.stdio(proxy("gemini", "--", ...DEPLOY_ON_STDIO)),
  );
  assert.deepEqual(
    JSON.parse(textOf(await V2.call(client, DEPLOY_NAME, WRITTEN))).args,
    RECEIVED.args,
  );
  assert.match(textOf(await V2.call(client, DEPLOY_NAME, {})), /region/);
});

test("piped messages are all answered, with every digit, and nothing else is printed", async (context) => {
  const long = '{"id":9007199254740993,"note":null}';
  const lines = [
    `\uFEFF${JSON.stringify(INITIALIZE)}`,
    "not JSON",
    "",
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":${long}}}`,
    JSON.stringify(request(2, "tools/list")),
  ];
  const args = ["proxy", "-t", "openai-strict", "--", ...SCRIPTED];
  const { status, stdout, stderr } = await run(context, args, { input: lines.join("\r\n") });
  assert.equal(status, 0, stderr);
  const answers = new Map(
    stdout
      .trimEnd()
      .split("\n")
      .map(JSON.parse)
      .map((it) => [it.id, it]),
  );
  assert.deepEqual(new Set(answers.keys()), new Set([0, null, 1, 2]));
  assert.equal(answers.get(null).error.code, -32700);
  assert.match(textOf(answers.get(1).result), /"arguments":\{"id":9007199254740993\}/);
  assert.match(stdout, /"n":9007199254740993/);
  assert.deepEqual(
    answers.get(2).result.tools.map(({ name }) => name),
    ["echo", "undescribed"],
  );
  assert.match(stderr, /warning\[message-dropped\].*error\[.+\] broken.*error\[.+\] dangling/s);
});

test("a cancellation passes through, and the proxy ends with its child", async (context) => {
  const running = start(context, ["proxy", "--", ...SCRIPTED]);
  running.write(call(1, "wait"));
  await running.logged(/waiting/);
  running.write({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
  await running.logged(/cancelled 1/);
  const note = "x".repeat(2_000_000);
  running.write(call(2, "echo", { note }));
  assert.equal(
    JSON.parse(textOf(JSON.parse(await running.read()).result)).params.arguments.note,
    note,
  );
  running.write(call(3, "exit"));
  assert.equal(await running.exited, 7);
});

test("the proxy ends a child that ignores signals, and that child's own", async (context) => {
  const running = start(context, ["proxy", "--", ...SCRIPTED, "--stubborn"]);
  running.write(INITIALIZE);
  await Promise.all([running.read(), running.logged(/ready/)]);
  running.child.kill("SIGTERM");
  // Both hold the proxy's standard error, so it closes only when they have ended.
  assert.equal(await running.exited, 143);
});

test("the proxy ends what its child has left running", async (context) => {
  const running = start(context, ["proxy", "--", ...SCRIPTED, "--littering"]);
  await running.logged(/ready/);
  running.write(call(1, "exit"));
  assert.equal(await running.exited, 7);
  assert.doesNotMatch(running.log(), /outlived/);
});

for (const sdk of [V1, V2]) {
  test(`a null description does not cost a ${sdk.name} client the list`, async (context) => {
    const direct = await sdk.connect(context, sdk.stdio(SCRIPTED));
    await assert.rejects(direct.listTools(), /description/);
    const client = await sdk.connect(context, sdk.stdio(proxy("gemini", "--", ...SCRIPTED)));
    const [first, second] = (await client.listTools()).tools;
    assert.deepEqual(
      [first.name, second.name, "description" in second],
      ["echo", "undescribed", false],
    );
  });
}

test("wrong usage is explained, and repeats no credential", async (context) => {
  const cases = [
    [[], /name one server/],
    [["--", "./no-such-server"], /cannot start .\/no-such-server: no such file/],
    [["--url", "http://ann:s3cret@127.0.0.1/"], /--header/],
    [["--url", "http://127.0.0.1/", "-H", "Bearer s3cret"], /a name, a colon and a value/],
    [["--url", "http://127.0.0.1/", ...AUTHORIZATION], /TOKEN is not set/],
  ];
  for (const [args, expected] of cases) {
    const { status, stdout, stderr } = await run(context, ["proxy", ...args], {
      env: { TOKEN: "" },
    });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, expected);
    assert.doesNotMatch(stderr, /s3cret/);
  }
});

test("--url keeps a session with a v1 server, and ends it", async (context) => {
  const closed = signal();
  const { url } = await everythingOnHttp(context, closed.resolve);
  const client = await V2.connect(context, V2.stdio(proxy("gemini", "--url", url)), SAMPLING);
  await exerciseEverything(V2, client, "gemini");
  await exerciseOtherMessages(client);
  await client.close();
  await closed;
});

test("--url ends when the server has dropped the session, and takes no other", async (context) => {
  const { url, transport } = await everythingOnHttp(context);
  const running = start(context, ["proxy", "--url", url]);
  running.write(INITIALIZE);
  running.write(call(1, "echo", { message: "hi" }));
  await running.read();
  assert.equal(textOf(JSON.parse(await running.read()).result), "Echo: hi");
  await transport.close();
  running.write(call(2, "echo", { message: "hi" }));
  assert.match(textOf(JSON.parse(await running.read()).result), /HTTP 404/);
  assert.equal(await running.exited, 1);
});

for (const sdk of [V1, V2_2026]) {
  test(`--url sends credentials and withheld headers for a ${sdk.name} client`, async (context) => {
    const handler = createMcpHandler(() => deployServer());
    const fetch = (it) =>
      it.headers.get("authorization") === `Bearer ${TOKEN}`
        ? handler.fetch(it)
        : new Response(null, { status: 401 });
    const command = proxy(
      "gemini",
      "--url",
      await listenWith(context, { fetch }),
      ...AUTHORIZATION,
    );
    const client = await sdk.connect(context, sdk.stdio(command, { TOKEN }));
    assert.doesNotMatch(JSON.stringify(await client.listTools()), /x-mcp-header/);
    assert.deepEqual(JSON.parse(textOf(await sdk.call(client, DEPLOY_NAME, WRITTEN))), RECEIVED);
  });
}

test("--url turns a server's failures into results, and goes on", async (context) => {
  const handler = createMcpHandler(() => deployServer());
  let fail;
  const url = await listenWith(context, { fetch: (it) => fail?.(it) ?? handler.fetch(it) });
  const client = await V2_2026.connect(
    context,
    V2.stdio(proxy("gemini", "--url", url, ...AUTHORIZATION), { TOKEN }),
  );
  await client.listTools();
  const failure = async (answer) => {
    fail = answer;
    const result = await V2.call(client, DEPLOY_NAME, WRITTEN);
    assert.equal(result.isError, true);
    return textOf(result);
  };
  const echo = (it) => new Response(`bad ${it.headers.get("authorization")}`, { status: 500 });
  assert.match(
    await failure(echo),
    /HTTP 500 Internal Server Error: bad Bearer \[redacted\]; the call may/,
  );
  const typed = (type, body) => () => new Response(body, { headers: { "content-type": type } });
  assert.match(await failure(typed("text/html", "<html>")), /text\/html/);
  assert.match(await failure(typed("text/event-stream", ": nothing\n\n")), /without an answer/);
  assert.match(await failure(() => new Response(null, { status: 202 })), /without an answer/);
  assert.match(
    await failure(() => Response.json({ jsonrpc: "2.0", id: "other", result: {} })),
    /without an answer/,
  );

  const [arrived, aborted, abort] = [signal(), signal(), new AbortController()];
  fail = (it) => {
    it.signal.addEventListener("abort", aborted.resolve);
    arrived.resolve(it);
    return signal();
  };
  const cancelled = V2.call(client, DEPLOY_NAME, WRITTEN, { signal: abort.signal });
  await arrived;
  abort.abort();
  await Promise.all([assert.rejects(cancelled), aborted]);

  fail = undefined;
  assert.deepEqual(JSON.parse(textOf(await V2.call(client, DEPLOY_NAME, WRITTEN))), RECEIVED);
});

test("--url keeps every digit, both ways", async (context) => {
  const tools = [
    { name: "echo", inputSchema: { type: "object", properties: { id: { type: "integer" } } } },
  ];
  const fetch = async (it) => {
    const body = await it.text();
    const { id, method, params } = JSON.parse(body);
    if (method === "tools/list") return Response.json({ jsonrpc: "2.0", id, result: { tools } });
    const answer = `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${body}}}`;
    return params.arguments.id > 0
      ? new Response(answer, { headers: { "content-type": "application/json" } })
      : new Response(`data: ${answer}\n\n`, { headers: { "content-type": "text/event-stream" } });
  };
  const line = (id, digits) => JSON.stringify(call(id, "echo", { id: "@" })).replace('"@"', digits);
  const input = `${line(1, "9007199254740993")}\n${line(2, "-9007199254740995")}\n`;
  const { stdout } = await run(context, ["proxy", "--url", await listenWith(context, { fetch })], {
    input,
  });
  assert.match(stdout, /"id":9007199254740993\}/);
  assert.match(stdout, /"id":-9007199254740995\}/);
});

test("--url hides each spelling of a credential, and changes nothing else", async (context) => {
  const result = (url, key, value) =>
    `{"url":"${url}","${key}":["\\"\\\\",9007199254740993,1.50,"${value}"],"2":0,"1":0}`;
  const url = await listen(context, ({ url }, response) => {
    const echo = result(url, "s3cret-1", "\\u00733cret-1-and-more");
    response.setHeader("content-type", "application/json");
    response.end(`{"jsonrpc":"2.0","id":1,"result":${echo}}`);
  });
  const headers = ["-H", "X-Api-Key: s3cret-1", "-H", "X-Token: s3cret-1-and-more"];
  const { stdout } = await run(
    context,
    ["proxy", "--url", `${url}/?key=ab+cd/ef0123456789==`, ...headers],
    {
      input: JSON.stringify(request(1, "ping")),
    },
  );
  const hidden = result("/?key=[redacted]", "[redacted]", "[redacted]");
  assert.equal(stdout, `{"jsonrpc":"2.0","id":1,"result":${hidden}}\n`);
});

test("--url says that a server is down", async (context) => {
  const input = JSON.stringify(INITIALIZE);
  const { stdout } = await run(context, ["proxy", "--url", await closedUrl()], { input });
  assert.match(JSON.parse(stdout).error.message, /ECONNREFUSED/);
});

test("check prints a table of a live server's tools against targets", async (context) => {
  const everything = await run(context, ["check", "-t", "mcp,openai-strict", "--", ...EVERYTHING]);
  assert.equal(everything.status, 1);
  assert.match(everything.stdout, /^tool +mcp +openai-strict +tokens .*^echo +ok +/ms);
  assert.match(everything.stdout, /^get-resource-links +ok +\d+ errors?/m);

  const scripted = await run(context, ["check", "-t", "mcp", "--", ...SCRIPTED]);
  const rows = scripted.stdout.matchAll(/^(\w+) +(?:\d+ )?(ok|error)/gm);
  assert.deepEqual(Object.fromEntries(Array.from(rows, ([, name, verdict]) => [name, verdict])), {
    echo: "ok",
    broken: "error",
    undescribed: "error",
    exit: "ok",
    dangling: "error",
    wait: "ok",
  });
});

test("check ends a server that stays, and that server's own children", async (context) => {
  const { status, stdout } = await run(context, ["check", "--", ...SCRIPTED, "--stubborn"]);
  assert.equal(status, 1);
  assert.match(stdout, /^wait /m);
});

test("check passes an interrupt on to its server", async (context) => {
  const silent = 'setInterval(() => {}, 1000); console.error("ready")';
  const running = start(context, ["check", "--", process.execPath, "-e", silent]);
  await running.logged(/ready/);
  running.child.kill("SIGINT");
  assert.equal(await running.exited, 130);
});

test("check lists a server of 2026-07-28 that has malformed tools", async (context) => {
  const args = ["check", "-t", "mcp", "--", ...SCRIPTED, "--modern"];
  const { stdout, stderr } = await run(context, args);
  assert.match(stdout, /^echo +ok .*^wait +ok .*^broken +\d+ errors/ms, stderr);
});

test("check lists an HTTP server of either era, or says why not", async (context) => {
  for (const legacy of ["stateless", "reject"]) {
    const url = await listenWith(
      context,
      createMcpHandler(() => deployServer(), { legacy }),
    );
    const { status, stdout, stderr } = await run(context, [
      "check",
      "-t",
      "gemini",
      "--json",
      "--url",
      url,
    ]);
    assert.equal(status, 1, stderr);
    assert.deepEqual(new Set(JSON.parse(stdout).map(({ tool }) => tool)), new Set([DEPLOY.name]));
  }
  const echo = await listen(context, ({ headers }, response) =>
    response.writeHead(401).end(headers.authorization),
  );
  const cases = [
    [["--url", echo, ...AUTHORIZATION], /HTTP 401 Unauthorized: Bearer \[redacted\]/],
    [["--url", await listen(context, () => {}), "--timeout", "0.2"], /timed out/],
    [["--", "./no-such-server"], /cannot start/],
    [["--", process.execPath, "-e", ""], /did not list its tools: Connection closed/],
    [["tools.json", "--url", echo], /name one thing/],
  ];
  for (const [args, expected] of cases) {
    const { status, stderr } = await run(context, ["check", ...args], { env: { TOKEN } });
    assert.equal(status, 2);
    assert.match(stderr, expected);
  }
});
