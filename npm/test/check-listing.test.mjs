// `check` is green only when it has seen every tool, and at least one.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { httpServer, resultOf, sendJson, TOOL } from "./mcp/http-server.mjs";
import { run } from "./mcp/support.mjs";

const page = (name, nextCursor) => ({ tools: [{ ...TOOL, name }], nextCursor });

/** `pages` is by cursor, with the first as `first`. Any other cursor is refused. */
async function check(context, pages) {
  const { url } = await httpServer(context, {
    "tools/list"({ id, params }, response) {
      const found = pages[params?.cursor ?? "first"];
      const error = { code: -32602, message: "Invalid cursor" };
      sendJson(response, found ? resultOf(id, found) : { jsonrpc: "2.0", id, error });
    },
  });
  const { status, stdout, stderr } = await run(context, ["check", "-t", "mcp", "--url", url]);
  return { status, stderr, rows: stdout.match(/^\w+(?= +ok )/gm) };
}

describe("check", { concurrency: 3, timeout: 180_000 }, () => {
  test("follows an empty cursor", async (context) => {
    const { status, rows } = await check(context, { first: page("a", ""), "": page("b") });
    assert.deepEqual([status, rows], [0, ["a", "b"]]);
  });

  test("ends the list where an empty cursor starts it again, or is refused", async (context) => {
    const pages = { first: page("a", "2"), 2: page("b", "") };
    for (const more of [{ "": pages.first }, { "": pages[2] }, {}]) {
      const { status, rows, stderr } = await check(context, { ...pages, ...more });
      assert.deepEqual([status, rows], [0, ["a", "b"]]);
      assert.match(stderr, /warning: .*empty `nextCursor`/);
    }
  });

  test("fails on an empty list, live or saved, and on a saved first page", async (context) => {
    assert.equal((await check(context, { first: { tools: [] } })).status, 1);
    for (const [saved, status] of [
      [[], 1],
      [page("a", "2"), 1],
      [page("a", ""), 1],
      [page("a"), 0],
    ]) {
      const input = JSON.stringify(saved);
      assert.equal(
        (await run(context, ["check", "-", "-t", "mcp"], { input })).status,
        status,
        input,
      );
    }
  });

  test("fails on a first page that has been through fit", async (context) => {
    const input = JSON.stringify(resultOf(1, page("a", "2")));
    const { stdout } = await run(context, ["fit", "-"], { input });
    const { status, stderr } = await run(context, ["check", "-"], { input: stdout });
    assert.equal(status, 1);
    assert.match(stderr, /list-incomplete/);
  });

  test("fails on a list that never ends", async (context) => {
    const { status, stderr } = await check(context, { first: page("a", "2"), 2: page("b", "2") });
    assert.equal(status, 2);
    assert.match(stderr, /repeats a page/);
  });
});
