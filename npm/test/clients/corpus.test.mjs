// The tools of real servers through each wire format: out to the mock, back as calls, and out again.
// With the unoptimised wasm only every twentieth server goes, unless CORPUS_STEP says otherwise.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { before, describe, test } from "node:test";
import { fit } from "toolshape";
import { fitFetch } from "toolshape/fetch";
import { corpusIsMissing, readServers } from "../targets/corpus.mjs";
import { withCalls } from "../targets/promises.mjs";
import { startVendor } from "./mock/server.mjs";
import { CLIENTS } from "./vendor-clients.mjs";

const isOptimised = existsSync(new URL("../../wasm/.optimised", import.meta.url));
const step = Number(process.env.CORPUS_STEP ?? (isOptimised ? 1 : 20));

/** For each format, the target that re-encodes most, and so has most to restore. */
const TARGETS = {
  chat: "openai-strict",
  responses: "openai-strict",
  anthropic: "anthropic-strict",
  gemini: "gemini",
};

describe("the tools of real servers", { skip: corpusIsMissing }, () => {
  let servers;
  before(() => {
    const chosen = readServers().filter((_, index) => index % step === 0);
    servers = chosen.map(({ file, tools }) => {
      // One that no target can use, as with a dangling reference, cannot be sampled either.
      const usable = new Set(fit(tools, { target: "mcp" }).tools.map(({ name }) => name));
      const sound = tools.filter(({ name }) => usable.delete(name));
      const calls = sound.flatMap((tool) =>
        withCalls(tool)
          .calls.slice(0, 1)
          .map((args) => ({ name: tool.name, args })),
      );
      return { file, tools: sound, calls };
    });
  });

  for (const [format, target] of Object.entries(TARGETS)) {
    test(`make a round trip through ${format}`, async (context) => {
      let turn;
      const { url, requests } = await startVendor(context, () => turn, { pieceBytes: 4096 });
      let count = 0;
      for (const { file, tools, calls } of servers) {
        const ask = CLIENTS[format](url, fitFetch({ target, retries: 0 }));
        const toolset = fit(tools, { target });
        const written = calls.map(({ name, args }) => toolset.express(name, args));
        turn = { calls: written.map(({ name, arguments: args }) => ({ name, args })) };
        const first = await ask({ tools }).catch((error) => assert.fail(`${file}: ${error}`));
        assert.deepEqual(first.calls, calls, file);

        turn = { text: "Done." };
        await ask({ tools, history: first.history });
        const seen = requests.splice(0)[1].calls;
        const again = seen.map(({ name, args }) => ({ name, arguments: JSON.parse(args) }));
        assert.deepEqual(again, written, file);
        count += calls.length;
      }
      assert.ok(count > servers.length);
      context.diagnostic(`${count} calls of ${servers.length} servers`);
    });
  }
});
