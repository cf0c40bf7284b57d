// Both plug-ins in their real hosts. It is one file, since a host takes long to compile its module.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { text } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { fit } from "toolshape";
import { startVendor } from "../../npm/test/clients/mock/server.mjs";
import { LABEL, meant, WEATHER, weather, written } from "../../npm/test/clients/samples.mjs";
import { CLIENTS } from "../../npm/test/clients/vendor-clients.mjs";
import { DEPLOY_NAME, deployServer, RECEIVED, WRITTEN } from "../../npm/test/mcp/deploy.mjs";
import { exerciseEverything } from "../../npm/test/mcp/reference.mjs";
import { signal, start, textOf, V1, V2, V2_2026 } from "../../npm/test/mcp/support.mjs";
import { call, conversations, list, scriptedServer, TOOLS } from "./conversations.mjs";
import { FILTER, listener, startEnvoy, startWasmtime } from "./hosts.mjs";

// The hosts inherit it, and wasmtime then puts backtraces into its errors.
process.env.RUST_BACKTRACE = "1";

const GEMINI = { target: "gemini" };
const SMALL = { limits: { inputBytes: 50_000 } };
const HOLDING = { envoy: { holdHeaders: true } };
const TIMEOUT = { timeout: 60_000 };

let handle;
// A host that has sent a refused call's headers breaks that request off.
const upstream = createServer(async (...both) => Promise.try(handle, ...both).catch(() => {}));
await once(upstream.listen(0, "127.0.0.1"), "listening");
const { port } = upstream.address();

/** Has the upstream answer with `listener`, and gives a path under which no list is cached yet. */
function serve(listener) {
  handle = listener;
  return `/mcp?test=${randomUUID()}`;
}

/** Everything but the clock, so that the module itself traps at the first request that it reads. */
const bytes = readFileSync(FILTER, "latin1");
const names = new Set([...bytes.matchAll(/proxy_[a-z_]+/g)].flat());
names.delete("proxy_get_current_time_nanoseconds");
const allowed_capabilities = Object.fromEntries([...names].map((name) => [name, {}]));
const trapping = { vm: { vm_id: "trap" }, capability_restriction_config: { allowed_capabilities } };

const [envoy, fresh] = await Promise.all([
  startEnvoy(port, [
    listener("small", { ...SMALL, ...HOLDING }),
    listener("early", GEMINI),
    listener("early_small", SMALL),
    listener("rewriting", { envoy: { headers: { ":path": "/inner", "X-Key": "k" } } }),
    listener("lost", { envoy: { cluster: "nowhere" } }),
    listener("trapping", {}, trapping),
  ]),
  startWasmtime(port, GEMINI),
]);
const reused = await startWasmtime(port, SMALL, ["--max-instance-reuse-count", 1000]);
after(() => {
  for (const host of [envoy, fresh, reused]) host.stop();
  upstream.close().closeAllConnections();
});

/** Each with the target `gemini`, and with the default targets and a small limit. */
const HOSTS = {
  Envoy: { url: envoy.urls.toolshape, small: envoy.urls.small, holdsHeaders: true },
  "Envoy, not holding headers": { url: envoy.urls.early, small: envoy.urls.early_small },
  "wasmtime serve": { url: fresh.url, small: reused.url, holdsHeaders: true },
};

const HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};
const EVENTS = { "content-type": "text/event-stream" };
const event = (id, result) => `data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`;
const post = (url, body, headers) =>
  fetch(url, { method: "POST", body, headers: { ...HEADERS, ...headers }, duplex: "half" });

async function overHttp(url, messages) {
  const [answers, headers] = [[], {}];
  for (const message of messages) {
    const response = await post(url, message, headers);
    const session = response.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    const body = await response.text();
    if (body !== "") answers.push(/^data: (.*)$/m.exec(body)?.[1] ?? body);
  }
  return answers;
}

async function throughProxy(context, url, messages) {
  const proxy = start(context, ["proxy", "--target", "gemini", "--url", url]);
  const answers = [];
  for (const message of messages) {
    proxy.write(message);
    if ("id" in JSON.parse(message)) answers.push(await proxy.read());
  }
  proxy.child.stdin.end();
  await proxy.exited;
  return answers;
}

const advertised = fit(TOOLS, GEMINI).tools.map(({ name }) => name);
for (const [title, messages] of Object.entries(conversations(advertised))) {
  for (const isStreamed of [false, true]) {
    test(
      `as toolshape proxy: ${title}${isStreamed ? ", streamed" : ""}`,
      TIMEOUT,
      async (context) => {
        async function hold(origin, converse) {
          const calls = [];
          const path = serve(scriptedServer(calls, { isStreamed }));
          return { answers: await converse(origin + path, messages), calls };
        }
        const expected = await hold(`http://127.0.0.1:${port}`, throughProxy.bind(null, context));
        assert.ok(expected.calls.length > 0);
        for (const [name, { url }] of Object.entries(HOSTS)) {
          assert.deepEqual({ name, ...(await hold(url, overHttp)) }, { name, ...expected });
        }
      },
    );
  }
}

/** A server whose tool takes a number up to the one in the caller's `x-most` header. */
function boundedServer(calls) {
  const pagesFor = ({ "x-most": most }) => {
    const properties = { n: { type: "integer", maximum: Number(most) } };
    return most && [[{ name: "count", inputSchema: { type: "object", properties } }]];
  };
  return scriptedServer(calls, { pagesFor });
}

const count = (url, n, most) =>
  post(url, call(1, "count", JSON.stringify({ n })), most && { "x-most": most });

async function serveVendor(context, script) {
  const { url, requests } = await startVendor(context, script);
  serve((incoming, response) => {
    const { method, headers } = incoming;
    const onward = httpRequest(url + incoming.url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward);
  });
  return requests;
}

for (const [name, { url, small, holdsHeaders }] of Object.entries(HOSTS)) {
  describe(name, { timeout: 300_000 }, () => {
    for (const sdk of [V1, V2]) {
      test(`the ${sdk.name} client uses server-everything, and hears of progress at once`, async (context) => {
        const { server, cleanup } = createEverything();
        context.after(() => cleanup());
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
        await server.connect(transport);
        const heard = signal();
        server.registerTool("wait", {}, async ({ _meta, sendNotification }) => {
          const params = { progressToken: _meta.progressToken, progress: 1 };
          await sendNotification({ method: "notifications/progress", params });
          await heard;
          return { content: [{ type: "text", text: "heard" }] };
        });
        const path = serve((incoming, response) => transport.handleRequest(incoming, response));
        const client = await sdk.connect(context, sdk.http(url + path));
        await exerciseEverything(sdk, client, "gemini");
        const result = await sdk.call(client, "wait", {}, { onprogress: heard.resolve });
        assert.equal(textOf(result), "heard");
      });
    }

    test("under 2026-07-28, a renamed tool's headers reach the server", async (context) => {
      const path = serve(toNodeHandler(createMcpHandler(() => deployServer())));
      const client = await V2_2026.connect(context, V2_2026.http(url + path));
      await client.listTools();
      const result = await V2_2026.call(client, DEPLOY_NAME, WRITTEN);
      assert.deepEqual(JSON.parse(textOf(result)), RECEIVED);
    });

    test("each caller is judged by its own list, and a stranger by none", async () => {
      const calls = [];
      const server = small + serve(boundedServer(calls));
      const callers = Array.from({ length: 20 }, (_, index) => (index % 2 ? "10" : "5"));
      for (const _ of ["cold", "warm"]) {
        const answers = callers.map(async (most) => (await count(server, 7, most)).json());
        const refused = (await Promise.all(answers)).map(({ result }) => result.isError === true);
        assert.deepEqual(
          refused,
          callers.map((most) => most === "5"),
        );
      }
      const stranger = await count(server, 1);
      assert.deepEqual(
        [stranger.status, stranger.headers.get("www-authenticate")],
        [401, "Bearer"],
      );
      assert.equal(calls.length, callers.length);
    });

    if (holdsHeaders) {
      test("of a refused call, not even the headers reach the server", async () => {
        const [listener, lengths] = [boundedServer([]), []];
        const path = serve((incoming, response) => {
          lengths.push(incoming.headers["content-length"]);
          return listener(incoming, response);
        });
        assert.equal((await (await count(url + path, 7, "5")).json()).result.isError, true);
        assert.equal(lengths.length, 1);
      });
    }

    test("a request that cannot be checked is not sent on", async () => {
      const calls = [];
      const server = small + serve(scriptedServer(calls));
      const long = call(1, "echo", `{"id":1,"note":"${"x".repeat(60_000)}"}`);
      for (const [status, body, headers] of [
        [415, gzipSync(call(1, "echo", "{}")), { "content-encoding": "gzip" }],
        [413, long],
        [400, Buffer.from([0xff])],
        [400, ""],
        [400, `[${call(1, "echo", "{}")}]`],
      ]) {
        const response = await post(server, body, headers);
        assert.equal(response.status, status);
        assert.match(await response.text(), /"error":\{"code":-32/);
      }
      assert.deepEqual(calls, []);
    });

    test("a request that comes in pieces is judged whole", async () => {
      const calls = [];
      const server = url + serve(scriptedServer(calls));
      async function* pieces() {
        for (const piece of call(1, "echo", '{"id":"5"}').match(/.{1,30}/g)) {
          yield Buffer.from(piece);
          await new Promise((resolve) => setTimeout(resolve, 5));
        }
      }
      await (await post(server, ReadableStream.from(pieces()))).text();
      assert.deepEqual(calls, [call(1, "echo", '{"id":5}')]);
    });

    test("a reply is asked for plain, and one that is compressed or too long is an error", async () => {
      const [json, asked] = [{ "content-type": "application/json" }, []];
      let path = serve(async (incoming, response) => {
        await text(incoming);
        asked.push(incoming.headers["accept-encoding"]);
        response.writeHead(200, { ...json, "content-encoding": "gzip" }).end(gzipSync("{}"));
      });
      const compressed = await post(small + path, list(1), { "accept-encoding": "gzip" });
      assert.deepEqual([compressed.status, asked], [502, ["identity"]]);
      assert.match((await compressed.json()).error.message, /compressed/);

      path = serve(async (incoming, response) => {
        await text(incoming);
        response.writeHead(200, json).end(JSON.stringify({ result: "x".repeat(200_000) }));
      });
      const { id, error } = await (await post(small + path, list(1))).json();
      assert.deepEqual([id, error.code], [1, -32603]);
    });

    test("when the server hangs up on the list, the call gets an error", async () => {
      const path = serve((incoming) => text(incoming).then(() => incoming.socket.destroy()));
      const response = await count(url + path, 1);
      assert.ok([502, 503].includes(response.status));
      assert.equal((await response.json()).id, 1);
    });

    for (const method of ["GET", "POST"]) {
      test(
        `when a client leaves the silent stream of a ${method}, so does the gateway`,
        TIMEOUT,
        async () => {
          const [listener, closed] = [boundedServer([]), signal()];
          const path = serve(async (incoming, response) => {
            if (method === "POST" && !incoming.headers["idempotency-key"])
              return listener(incoming, response);
            await text(incoming);
            response.on("close", closed.resolve).writeHead(200, EVENTS).write(": open\n\n");
          });
          // The gateway's own request for the list has no such key.
          const headers = { "x-most": "5", "idempotency-key": "k" };
          const body = method === "POST" ? call(1, "count", "{}") : undefined;
          const request = httpRequest(url + path, { method, headers }).end(body);
          const [response] = await once(request, "response");
          await once(response, "data");
          request.destroy();
          await closed;
        },
      );
    }

    test("a server may open its stream before it has the request's body", TIMEOUT, async () => {
      const calls = [];
      const path = serve(async (incoming, response) => {
        response.writeHead(200, EVENTS).flushHeaders();
        const { id, method } = JSON.parse(await text(incoming));
        if (method === "tools/call") calls.push(id);
        await sleep(20);
        response.end(event(id, method === "tools/list" ? { tools: TOOLS } : { content: "done" }));
      });
      const answer = async (message) => JSON.parse((await overHttp(url + path, [message]))[0]);
      const passed = await answer(call(1, "echo", '{"id":1}'));
      assert.deepEqual(passed.result.content, [{ type: "text", text: "done" }]);
      assert.equal((await answer(call(2, "echo", '{"id":0}'))).result.isError, true);
      assert.deepEqual(calls, [1]);
    });

    test("a request without a body goes on without one", async () => {
      serve(({ headers }, response) => response.end(headers["transfer-encoding"] ?? "none"));
      assert.equal(await (await fetch(`${url}/mcp`, { method: "DELETE" })).text(), "none");
    });

    test("other routes and methods pass untouched", async () => {
      serve(async (incoming, response) => {
        const { method, url, headers } = incoming;
        const seen = [method, url, headers["accept-encoding"], await text(incoming)];
        response.writeHead(207, { "content-encoding": "gzip" }).end(gzipSync(JSON.stringify(seen)));
      });
      const long = call(1, "echo", `"${"x".repeat(200_000)}"`);
      for (const [method, path, body] of [
        ["POST", "/upload?a=%20", long],
        ["PUT", "/mcp", "{"],
        ["DELETE", "/mcp"],
        ["GET", "/mcp"],
      ]) {
        const headers = { "accept-encoding": "gzip" };
        const response = await fetch(small + path, { method, body, headers });
        assert.equal(response.status, 207);
        assert.deepEqual(await response.json(), [method, path, "gzip", body ?? ""]);
      }
    });

    const tools = [LABEL, WEATHER];
    for (const [format, connect] of Object.entries(CLIENTS)) {
      // Gemini has no `strict`, so its maps need restoring only under the target `gemini`.
      const ask = connect(format === "gemini" ? url : small, fetch);
      for (const stream of [false, true]) {
        const title = `${format}${stream ? ", streamed" : ""}`;
        test(`${title}: a refused call is retried, and the next is restored`, async (context) => {
          const script = [{ calls: [written(0)] }, { calls: [written(1), weather(2)] }];
          const requests = await serveVendor(context, script);
          assert.deepEqual((await ask({ tools, stream })).calls, [meant(1), weather(2)]);
          assert.match(requests[1].results[0].text, /\$\.id: must be greater/);
        });

        test(`${title}: a call that stays refused fails the reply`, async (context) => {
          const requests = await serveVendor(context, () => ({ calls: [written(0)] }));
          // Where the status has gone, or a client reads no errors in a stream, it finds no turn.
          const isNamed = stream ? format !== "gemini" : holdsHeaders;
          await assert.rejects(
            ask({ tools, stream }),
            isNamed ? /toolshape refused.*\$\.id/ : Error,
          );
          assert.equal(requests.length, 3);
        });
      }
    }

    test("a model's text streams on at once", async (context) => {
      const seen = signal();
      await serveVendor(context, [{ text: "On it.", pauseAt: /On it/, until: seen }]);
      const onEvent = (event) => /On it/.test(event) && seen.resolve();
      const answer = await CLIENTS.chat(small, fetch)({ tools, stream: true, onEvent });
      assert.equal(answer.text, "On it.");
    });
  });
}

describe("only in Envoy", { timeout: 300_000 }, () => {
  test("tools and calls are counted", async () => {
    const server = envoy.urls.toolshape + serve(boundedServer([]));
    const before = await envoy.counts();
    await (await post(server, list(1), { "x-most": "5" })).text();
    for (const n of [1, 2, 3, "4", "5", 6]) await (await count(server, n, "5")).text();
    await (await post(server, "", { "content-encoding": "gzip" })).text();
    await (await post(server, `[${call(1, "count", "{}")}]`)).text();
    const counts = Object.entries(await envoy.counts()).map(([it, n]) => [it, n - before[it]]);
    const { lists_fetched, ...rest } = Object.fromEntries(counts);
    assert.deepEqual(rest, {
      tools_fitted: 1,
      calls_passed: 3,
      calls_repaired: 2,
      calls_refused: 3,
    });
    assert.ok(lists_fetched >= 1);
  });

  test("the filter's own request has the configured headers", async () => {
    const [listener, seen] = [boundedServer([]), []];
    const path = serve(async (incoming, response) => {
      await listener(incoming, response);
      seen.push([incoming.url, incoming.headers["x-key"]]);
    });
    await (await count(envoy.urls.rewriting + path, 7, "5")).text();
    assert.deepEqual(seen, [["/inner", "k"]]);
  });

  test("a cluster that does not exist is named in the call's error", async () => {
    const response = await count(envoy.urls.lost + serve(boundedServer([])), 1, "5");
    const { id, error } = await response.json();
    assert.deepEqual([response.status, id], [502, 1]);
    assert.match(error.message, /"nowhere".*envoy\.cluster/);
  });

  test("trailers do not release a request unchecked", async (context) => {
    const calls = [];
    const path = serve(boundedServer(calls));
    const session = connectHttp2(envoy.urls.toolshape);
    context.after(() => session.destroy());
    const head = { ":method": "POST", ":path": path, "x-most": "5" };
    const stream = session.request(head, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "x-end": "1" }));
    const [headers] = await once(stream.end(call(1, "count", '{"n":7}')), "response");
    assert.deepEqual([headers[":status"], calls], [400, []]);
  });

  test("after a trap the request gets 503, and is not sent on", async () => {
    const calls = [];
    const response = await count(envoy.urls.trapping + serve(boundedServer(calls)), 1, "5");
    assert.deepEqual([response.status, calls], [503, []]);
    await envoy.logged(/proxy_on_request_body failed/);
  });

  test("a mistake in the configuration stops Envoy, and is named", async () => {
    const edit = (config) => config.replace("gemini", "gemeni");
    const starting = startEnvoy(port, [], { edit }).then((it) => it.stop());
    await assert.rejects(starting, /toolshape: .*gemeni.*gemini/);
  });
});

describe("only in wasmtime serve", { timeout: 300_000 }, () => {
  test("a list counts though its stream stays open", TIMEOUT, async () => {
    const path = serve(async (incoming, response) => {
      const { id, method } = JSON.parse(await text(incoming));
      assert.equal(method, "tools/list");
      response.writeHead(200, EVENTS).write(event(id, { tools: TOOLS }));
    });
    const response = await post(fresh.url + path, call(1, "echo", '{"id":0}'));
    assert.equal((await response.json()).result.isError, true);
  });

  test("a client is not shown the host's backtrace", async () => {
    const path = serve(async (incoming, response) => {
      await text(incoming);
      response.writeHead(200, EVENTS).write("data: {", () => incoming.socket.end());
    });
    const { error } = await (await count(fresh.url + path, 1)).json();
    assert.match(error.message, /^a body broke off: .*$/);
  });

  for (const [title, config, flags, words] of [
    ["a mistake in the configuration", { target: "gemeni" }, [], /toolshape: .*gemeni.*gemini/],
    ["a trap", {}, ["-W", `max-memory-size=${16 << 20}`], /wasm trap/],
  ]) {
    test(`after ${title} the request gets 500, and is not sent on`, async (context) => {
      const host = await startWasmtime(port, config, flags);
      context.after(host.stop);
      const calls = [];
      const padded = call(1, "echo", `{"id":1${" ".repeat(flags.length > 0 ? 7 << 20 : 0)}}`);
      const response = await post(host.url + serve(scriptedServer(calls)), padded);
      assert.deepEqual([response.status, calls], [500, []]);
      await host.logged(words);
    });
  }
});
