// The vendors' own clients through `fitFetch`, against the mock.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fitFetch, RefusalError } from "toolshape/fetch";
import { startVendor } from "./mock/server.mjs";
import { LABEL, meant, SCORE_LIST, scoresWritten, WEATHER, weather, written } from "./samples.mjs";
import { CLIENTS } from "./vendor-clients.mjs";

const tools = [LABEL, WEATHER];
const asSent = ({ name, args }) => ({ name, args: JSON.stringify(args) });
const withoutIds = (calls) => calls.map(({ name, args }) => ({ name, args }));

/** The clients' stream helpers give the error as the cause of their own. */
const refusedFor = (tool, keyword) => (thrown) => {
  const error = thrown instanceof RefusalError ? thrown : thrown.cause;
  assert.ok(error instanceof RefusalError, thrown);
  assert.deepEqual([error.refusals[0].tool, error.refusals[0].errors[0].keyword], [tool, keyword]);
  return true;
};

/** A turn's pause, which ends when the client has seen an event that matches `pattern`. */
function pauseUntilSeen(pattern) {
  const { promise, resolve } = Promise.withResolvers();
  return [{ pauseAt: pattern, until: promise }, (event) => pattern.test(event) && resolve()];
}

for (const [format, connect] of Object.entries(CLIENTS)) {
  // Gemini has no `strict`. Told this target, it gets `parameters`, where maps need restoring too.
  const usual = format === "gemini" ? { target: "gemini" } : {};
  async function start(context, script, options, cuts) {
    const { url, requests } = await startVendor(context, script, cuts);
    return { ask: connect(url, fitFetch({ ...usual, ...options })), requests };
  }

  for (const stream of [false, true]) {
    describe(`${format}${stream ? ", streamed" : ""}`, {
      concurrency: true,
      timeout: 60_000,
    }, () => {
      test("parallel calls are restored, and return to the model as it wrote them", async (context) => {
        const calls = [written(1), weather(2), written(3)];
        const script = [{ thought: "Hm.", text: "On it.", calls }, { text: "Done." }];
        const { ask, requests } = await start(context, script, {}, { pieceBytes: 1 });
        const first = await ask({ tools, choice: LABEL.name, stream });
        assert.deepEqual([first.text, first.calls], ["On it.", [meant(1), weather(2), meant(3)]]);
        assert.equal(requests[0].choice, "issues_label");

        assert.equal((await ask({ tools, history: first.history, stream })).text, "Done.");
        assert.deepEqual(withoutIds(requests[1].calls), calls.map(asSent));
        assert.deepEqual(requests[1].body.tools, requests[0].body.tools);
        if (format !== "chat") assert.match(requests[1].raw, /"signed-1"/);
      });

      test("the model is told of a refusal, and tries again", async (context) => {
        const refusals = [];
        const script = [
          { thought: "Hm.", calls: [written(1), written(0)] },
          { thought: "Oh.", calls: [written(1), written(2)] },
        ];
        const { ask, requests } = await start(context, script, {
          onRefusal: (it) => refusals.push(it),
        });
        const { calls, inputTokens } = await ask({ tools, stream });
        assert.deepEqual([calls, inputTokens], [[meant(1), meant(2)], 20]);
        assert.deepEqual(withoutIds(requests[1].calls), script[0].calls.map(asSent));
        assert.match(requests[1].results[0].text, /^Not run/);
        assert.match(requests[1].results[1].text, /\$\.id: must be greater than or equal to 1/);
        if (format !== "chat") assert.match(requests[1].raw, /"signed-1"/);
        assert.deepEqual(
          refusals.map(({ tool }) => tool),
          [LABEL.name],
        );
      });

      test("after the last retry the caller gets the refusal, and the client adds none", async (context) => {
        const { ask, requests } = await start(context, () => ({ calls: [written(0)] }), {
          retries: 1,
        });
        const events = [];
        const asking = ask({ tools, stream, onEvent: (event) => events.push(event) });
        await assert.rejects(asking, refusedFor(LABEL.name, "minimum"));
        assert.equal(requests.length, 2);
        assert.doesNotMatch(events.join(), /issues.label/);
      });

      test("a tool that was never declared is refused", async (context) => {
        const script = [{ calls: [{ name: "erase", args: {} }] }, { calls: [written(1)] }];
        const { ask, requests } = await start(context, script);
        assert.deepEqual((await ask({ tools, stream })).calls, [meant(1)]);
        assert.match(requests[1].results[0].text, /unknown tool.*issues_label/);
      });

      test("an output with any root is restored, and retried if it is invalid", async (context) => {
        const script = [-1, 3, 4].map((score) => ({ text: scoresWritten(score) }));
        const { ask, requests } = await start(context, script);
        const { text, history } = await ask({ output: SCORE_LIST, stream });
        assert.deepEqual(JSON.parse(text), [{ ana: 3 }]);
        assert.match(requests[1].texts.at(-1), /must be greater than or equal to 0/);
        await ask({ output: SCORE_LIST, history, stream });
        assert.equal(requests[2].texts[1], scoresWritten(3));
      });
    });
  }

  describe(format, { concurrency: true, timeout: 60_000 }, () => {
    test("without toolshape the vendor refuses the tools", async (context) => {
      const { url } = await startVendor(context, [{ text: "Hi." }]);
      await assert.rejects(connect(url, fetch)({ tools }), /invalid name/);
    });

    test("the tools may change in mid-conversation", async (context) => {
      const script = [{ calls: [written(1)] }, ...Array(3).fill({ text: "Done." })];
      const { ask, requests } = await start(context, script);
      const { history } = await ask({ tools });
      await ask({ tools: [WEATHER], history });
      await ask({ history });
      assert.deepEqual(withoutIds(requests[1].calls), [asSent(written(1))]);
      assert.deepEqual(requests[2].calls, requests[1].calls);

      const labels = {
        type: "object",
        properties: { team: { type: "string" } },
        required: ["team"],
      };
      const properties = { ...LABEL.inputSchema.properties, labels };
      await ask({
        tools: [{ ...LABEL, inputSchema: { ...LABEL.inputSchema, properties } }],
        history,
      });
      assert.deepEqual(JSON.parse(requests[3].calls[0].args), meant(1).args);
    });

    test("another process spells the history as the model would", async (context) => {
      const { history } = await (await start(context, [{ calls: [written(1)] }])).ask({ tools });
      const { ask, requests } = await start(context, [{ text: "Done." }]);
      await ask({ tools, history });
      assert.deepEqual(JSON.parse(requests[0].calls[0].args), written(1).args);
    });

    test("text streams on at once, and a retry continues it", async (context) => {
      const [pause, onEvent] = pauseUntilSeen(/On it/);
      const script = [
        { text: "On it.", calls: [written(0)], ...pause },
        { text: " Again.", calls: [written(1)] },
      ];
      const { ask, requests } = await start(context, script);
      const asking = ask({ tools, stream: true, onEvent });
      // A response has one id, so one that has shown text cannot be continued by another.
      if (format === "responses") return assert.rejects(asking, refusedFor(LABEL.name, "minimum"));
      const { text, calls } = await asking;
      assert.deepEqual([text, calls], ["On it. Again.", [meant(1)]]);
      assert.equal(requests[1].texts[1], "On it.");
    });

    test("an output that needs no restoring streams on, and is still judged", async (context) => {
      const [pause, onEvent] = pauseUntilSeen(/city/);
      const output = {
        ...WEATHER.inputSchema,
        required: ["city", "days"],
        additionalProperties: false,
      };
      const [good, bad] = [7, 8].map((days) => JSON.stringify(weather(days).args));
      const { ask } = await start(context, [{ text: good, ...pause }, { text: bad }]);
      assert.equal((await ask({ output, stream: true, onEvent })).text, good);
      await assert.rejects(ask({ output, stream: true }), refusedFor("", "maximum"));
    });

    test("words before a call are not taken for the output", async (context) => {
      // OpenAI's stream helpers parse any text, so it is JSON too.
      const remark = '"On it."';
      const { ask } = await start(context, () => ({ text: remark, calls: [written(1)] }));
      for (const stream of [false, true]) {
        const { text, calls } = await ask({ tools, output: SCORE_LIST, stream });
        assert.deepEqual([text, calls], [remark, [meant(1)]]);
      }
    });

    test("an abort reaches the vendor", async (context) => {
      const [controller, until] = [new AbortController(), new Promise(() => {})];
      const { ask, requests } = await start(context, [{ text: "On it.", pauseAt: /On it/, until }]);
      const onEvent = (event) => /On it/.test(event) && controller.abort();
      await assert.rejects(
        ask({ tools, stream: true, onEvent, signal: controller.signal }),
        /abort/i,
      );
      await requests[0].closed;
    });

    test("the vendor's error passes, even that to a retry", async (context) => {
      const { ask } = await start(context, [{ calls: [written(0)] }, { status: 403 }]);
      await assert.rejects(ask({ tools }), { status: 403 });
    });

    test("a reply that was cut short is not retried", async (context) => {
      const { ask, requests } = await start(context, [{ calls: [written(0)], isCutShort: true }]);
      await assert.rejects(ask({ tools, stream: true }), refusedFor(LABEL.name, "minimum"));
      assert.equal(requests.length, 1);
    });

    // Gemini sends each call in one piece.
    if (format === "gemini") return;

    test("a stream that ends inside a call is an error", async (context) => {
      const { ask } = await start(context, [{ calls: [written(1)], endAt: /labels/ }]);
      await assert.rejects(ask({ tools, stream: true }), refusedFor(LABEL.name, "incomplete"));
    });

    test("arguments that need no restoring stream on, but never become whole if refused", async (context) => {
      const [[pause, onPiece], events] = [pauseUntilSeen(/city/), []];
      const { ask } = await start(context, [{ calls: [weather(99)], ...pause }]);
      const onEvent = (event) => events.push(event) && onPiece(event);
      await assert.rejects(ask({ tools, stream: true, onEvent }), refusedFor("weather", "maximum"));
      assert.doesNotMatch(events.join(), /\}"/);
    });

    test("with holdAll, those are retried and repaired too", async (context) => {
      const repairs = [];
      const onFinding = ({ code, pointer }) => code.startsWith("repair") && repairs.push(pointer);
      const script = [{ calls: [weather(99)] }, { calls: [weather("3")] }];
      const { ask } = await start(context, script, { holdAll: true, onFinding });
      assert.deepEqual((await ask({ tools, stream: true })).calls, [weather(3)]);
      assert.deepEqual(repairs, ["/days"]);
    });
  });
}
