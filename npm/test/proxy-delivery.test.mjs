// Every call through the stdio proxy gets its answer. These tests mostly wait, so they wait together.

import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { path, request, start, textOf } from "./mcp/support.mjs";

const PROXY = ["proxy", "--", process.execPath, path("unruly-server.mjs")];
/** Longer than the proxy waits for a server that should be ending. */
const PAUSE_MS = 13_000;
const IDS = Array.from({ length: 50 }, (_, index) => index + 1);

const call = (id, name) => request(id, "tools/call", { name, arguments: {} });
const next = async (running) => JSON.parse(await running.read());

describe("the proxy", { concurrency: true, timeout: 180_000 }, () => {
  for (const [when, end, last] of [
    ["the client has closed its input", (running) => running.child.stdin.end(), []],
    ["the server has exited", (running) => running.write(call(51, "exit")), [51]],
  ]) {
    test(`waits for a slow reader after ${when}`, async (context) => {
      const running = start(context, PROXY);
      // The first answer fills the pipe to the client, and the rest wait in the pipe from the server.
      for (const id of IDS) running.write(call(id, id === 1 ? "large" : "small"));
      end(running);
      await once(running.child.stdout, "readable");
      await delay(PAUSE_MS);
      const answers = (await text(running.child.stdout)).trimEnd().split("\n").map(JSON.parse);
      assert.deepEqual(
        answers.map(({ id, result }) => [id, result.isError]),
        [...IDS, ...last].map((id) => [id, undefined]),
      );
      assert.equal(await running.exited, 0);
    });
  }

  test("ends on a signal while its output is full", async (context) => {
    const running = start(context, PROXY);
    running.write(call(1, "large"));
    await once(running.child.stdout, "readable");
    running.child.kill("SIGTERM");
    assert.deepEqual(await once(running.child, "exit"), [143, null]);
  });

  test("finds a message that junk without a newline has joined", async (context) => {
    const running = start(context, [...PROXY, "Loading..."]);
    for (const [id, name, expected] of [
      [1, "before", /^\}"\{$/],
      [2, "after", /^after$/],
      [3, "logged", /^real$/],
      [4, "inside", /not valid JSON; the call may still have taken effect/],
      [6, "indented", /^indented$/],
      [7, "marked", /^marked$/],
      [8, "unset", /^unset$/],
      [5, "rows", /^rows$/],
    ]) {
      running.write(call(id, name));
      const answer = await next(running);
      assert.deepEqual([answer.id, answer.error], [id, undefined]);
      assert.match(textOf(answer.result), expected);
    }
    for (const [name, method] of Object.entries({ asks: "roots/list", pings: "ping" })) {
      running.write(call(name, name));
      assert.equal((await next(running)).method, method);
      running.write({ jsonrpc: "2.0", id: "roots", result: { roots: [] } });
      assert.equal(textOf((await next(running)).result), "asked");
    }
    running.child.stdin.end();
    assert.equal(await running.read(), undefined);
  });

  for (const [name, status] of [
    ["crash", 7],
    ["silent", 1],
    ["endless", 1],
  ]) {
    test(`answers for a server that is ${name}, and exits with ${status}`, async (context) => {
      const running = start(context, PROXY);
      running.write(JSON.stringify(call("@", name)).replace('"@"', "9007199254740993"));
      if (name === "silent") running.child.stdin.end();
      const answer = await running.read();
      assert.match(answer, /"id":9007199254740993,.*ended without an answer.*"isError":true/);
      assert.equal(await running.exited, status);
    });
  }

  test("ends although a daemon keeps the server's output open", async (context) => {
    const running = start(context, PROXY);
    running.write(call(1, "daemon"));
    const daemon = Number(textOf((await next(running)).result));
    context.after(() => process.kill(daemon));
    assert.equal(await running.exited, 0);
    assert.equal(process.kill(daemon, 0), true);
  });
});
