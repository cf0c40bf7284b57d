// `proxy --url` through outages, lost sessions and broken streams.

import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import {
  answerOf,
  eventOf,
  httpServer,
  openStream,
  resultOf,
  sendJson,
} from "./mcp/http-server.mjs";
import { request, signal, start, textOf } from "./mcp/support.mjs";

const INITIALIZE = request(0, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
});
const notification = (method, params) => ({ jsonrpc: "2.0", method, params });
const call = (id) => request(id, "tools/call", { name: "work", arguments: {} });

/** A proxy that has begun its handshake. `until` skips messages up to one with this id or method. */
function proxyTo(context, server) {
  const running = start(context, ["proxy", "--url", server.url]);
  running.write(INITIALIZE);
  running.write(notification("notifications/initialized"));
  async function until(wanted) {
    for (;;) {
      const message = JSON.parse(await running.read());
      if ((message.method ?? message.id) === wanted) return message;
    }
  }
  async function work(id) {
    running.write(call(id));
    return textOf((await until(id)).result);
  }
  return { ...running, until, work };
}

describe("proxy --url", { concurrency: 4, timeout: 180_000 }, () => {
  test("opens the GET stream again after an outage, and says so", async (context) => {
    const server = await httpServer(context, {
      GET: (_, response) => openStream(response).write(`id: 7\n${eventOf(notification("hello"))}`),
    });
    const proxy = proxyTo(context, server);
    await proxy.until("hello");
    server.goDown();
    await delay(3500);
    server.comeBack();
    await proxy.until("hello");
    assert.equal(server.all("GET")[1].headers["last-event-id"], "7");
    await proxy.logged(/event stream is down.*open again/s);
    assert.equal(await proxy.work(1), "in 1");
  });

  for (const status of [404, 400]) {
    test(`starts a new session when a POST gets ${status}, and runs each call once`, async (context) => {
      const server = await httpServer(context, {}, status);
      const proxy = proxyTo(context, server);
      proxy.write(request("a", "resources/subscribe", { uri: "file:///a" }));
      assert.equal(await proxy.work(1), "in 1");
      server.session = 2;
      proxy.write(call(2));
      assert.equal(await proxy.work(3), "in 2");
      assert.deepEqual(
        server.all("tools/call").map(({ id }) => id),
        [1, 2, 3],
      );
      for (const name of ["initialize", "notifications/initialized", "resources/subscribe"]) {
        const [first, ...again] = server.all(name).map(({ params }) => params);
        assert.deepEqual(again, [first]);
      }
      await proxy.logged(/lost the session/);
    });

    test(`starts a new session when the GET gets ${status}`, async (context) => {
      const server = await httpServer(context, { GET: (_, it) => openStream(it) }, status);
      const opened = once(server, "GET");
      const proxy = proxyTo(context, server);
      const [stream] = await opened;
      server.session = 2;
      stream.end();
      await once(server, "GET");
      assert.equal(server.all("GET")[1].headers["mcp-session-id"], "2");
      await proxy.until("notifications/tools/list_changed");
    });

    test(`keeps its session when ${status} has another cause`, async (context) => {
      const refuse = (_, response) => response.writeHead(status).end("bad session_name");
      const server = await httpServer(context, { GET: refuse, "tools/call": refuse });
      const proxy = proxyTo(context, server);
      assert.match(await proxy.work(1), new RegExp(`HTTP ${status}`));
      await proxy.logged(/offers no event stream/);
      assert.deepEqual([server.all("initialize").length, server.all("tools/call").length], [1, 1]);
    });
  }

  test("never repeats a call that may have run", async (context) => {
    const failures = [
      (response) => response.destroy(),
      (response) => response.writeHead(504).end(),
      (response) => openStream(response).end(),
      (response) => openStream(response).end("id: 1\ndata:\n\n", () => server.session++),
    ];
    const server = await httpServer(context, {
      "tools/call": ({ id }, it) => failures[id - 1](it),
    });
    const proxy = proxyTo(context, server);
    for (const id of [1, 2, 3, 4])
      assert.match(await proxy.work(id), /may still have taken effect/);
    assert.equal(server.all("tools/call").length, 4);
  });

  test("resumes an answer's stream through empty streams and an outage", async (context) => {
    const resumptions = [
      (response) => openStream(response).end(),
      (response) => response.writeHead(503).end(),
      (response) => response.destroy(),
      (response) => openStream(response).end(": nothing\n\n"),
      (response) => openStream(response).write(eventOf(answerOf(1, "at last"))),
    ];
    const server = await httpServer(context, {
      "tools/call": (_, response) =>
        openStream(response).write("retry: 50\r\nid: e1\r\n\r\n", () => response.destroy()),
      GET: ({ headers }, response) =>
        headers["last-event-id"] === "e1"
          ? resumptions.shift()(response)
          : response.writeHead(405).end(),
    });
    assert.equal(await proxyTo(context, server).work(1), "at last");
    assert.equal(server.all("tools/call").length, 1);
  });

  test("waits as long as a lone retry field says", async (context) => {
    const times = [];
    const server = await httpServer(context, {
      GET(_, response) {
        times.push(performance.now());
        openStream(response).end("retry: 3000\n\n");
      },
    });
    proxyTo(context, server);
    while (times.length < 2) await once(server, "GET");
    assert.ok(times[1] - times[0] > 2900, String(times));
  });

  test("lets the client answer a ping during each handshake", async (context) => {
    const server = await httpServer(context, {
      async initialize({ id }, response) {
        openStream(response).write(eventOf(request("p", "ping")));
        await once(server, "response");
        response.end(eventOf(resultOf(id, server.offer)));
      },
    });
    const proxy = proxyTo(context, server);
    for (const session of [1, 2]) {
      server.session = session;
      proxy.write(call(session));
      await proxy.until("ping");
      proxy.write(resultOf("p", {}));
      assert.equal(textOf((await proxy.until(session)).result), `in ${session}`);
    }
  });

  test("keeps the client's order, without waiting for a slow call", async (context) => {
    const all = signal();
    const server = await httpServer(context, {
      "tools/call": ({ id }, response) => all.then(() => sendJson(response, answerOf(id, "done"))),
      last(_, response) {
        response.writeHead(202).end();
        all.resolve();
      },
    });
    const proxy = proxyTo(context, server);
    proxy.write(request("list", "tools/list"));
    await proxy.until("list");
    const sent = [1, 2, 3, 4, 5].flatMap((id) => [call(id), notification(`after-${id}`)]);
    // A long body takes longer to arrive.
    for (const message of sent)
      message.params &&= { ...message.params, _meta: { pad: "x".repeat(200_000) } };
    for (const message of [...sent, notification("last")]) proxy.write(message);
    await proxy.until(5);
    const names = (messages) => messages.map(({ id, method }) => id ?? method);
    const posted = server.seen.filter(({ method }) => method);
    assert.deepEqual(names(posted.slice(-sent.length - 1, -1)), names(sent));
  });
});
