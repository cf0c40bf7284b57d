// The AI SDK, versions 6 and 7, with its real providers against the mock.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import * as ai7 from "ai";
import * as ai6 from "ai-6";
import { createGoogleGenerativeAI as createGoogle6 } from "ai-6-google";
import { createOpenAI as createOpenAI6 } from "ai-6-openai";
import { RefusalError, toolshapeMiddleware } from "toolshape/ai";
import { fitFetch } from "toolshape/fetch";
import { startVendor } from "./mock/server.mjs";
import { LABEL, meant, SCORES, WEATHER, weather, written } from "./samples.mjs";

const SETUPS = {
  "7, OpenAI Responses": [ai7, (options) => createOpenAI(options)("gpt-5")],
  "7, OpenAI Chat": [ai7, (options) => createOpenAI(options).chat("gpt-5")],
  "7, Anthropic": [ai7, (options) => createAnthropic(options)("claude-sonnet-4-5")],
  "7, Google": [ai7, (options) => createGoogleGenerativeAI(options)("gemini-2.5-pro")],
  "6, OpenAI Chat": [ai6, (options) => createOpenAI6(options).chat("gpt-5")],
  "6, Google": [ai6, (options) => createGoogle6(options)("gemini-2.5-pro")],
};

/** Runs the model to its end, and gives what the tools were called with too. */
async function run(ai, model, stream, settings) {
  const [executed, errors] = [[], []];
  const declared = [LABEL, WEATHER].map(({ name, inputSchema, strict }) => {
    const execute = (args) => executed.push({ name, args });
    return [name, ai.tool({ inputSchema: ai.jsonSchema(inputSchema), strict, execute })];
  });
  const common = {
    model,
    prompt: "Go.",
    tools: Object.fromEntries(declared),
    stopWhen: ai.stepCountIs(3),
  };
  if (!stream) return { executed, result: await ai.generateText({ ...common, ...settings }) };
  const result = ai.streamText({
    ...common,
    ...settings,
    onError: ({ error }) => errors.push(error),
  });
  await result.consumeStream();
  if (errors.length > 0) throw Object.assign(errors[0], { executed });
  return { executed, result };
}

for (const [title, [ai, provide]] of Object.entries(SETUPS)) {
  async function start(context, script, options) {
    const { url, requests } = await startVendor(context, script);
    const model = provide({ baseURL: url, apiKey: "test" });
    return {
      model: ai.wrapLanguageModel({ model, middleware: toolshapeMiddleware(options) }),
      requests,
    };
  }

  for (const stream of [false, true]) {
    describe(`AI SDK ${title}, ${stream ? "streamText" : "generateText"}`, {
      timeout: 60_000,
    }, () => {
      test("several steps, with parallel calls", async (context) => {
        const script = [{ text: "On it.", calls: [written(1), weather(2)] }, { text: "Done." }];
        const { model, requests } = await start(context, script);
        const prepareStep = ({ stepNumber }) =>
          stepNumber === 0 ? { toolChoice: { type: "tool", toolName: LABEL.name } } : {};
        const { executed, result } = await run(ai, model, stream, { prepareStep });
        assert.deepEqual([executed, await result.text], [[meant(1), weather(2)], "Done."]);
        assert.equal(requests[0].choice, "issues_label");
        assert.equal(requests[1].calls[0].args, JSON.stringify(written(1).args));
      });

      test("a refused call is retried, and only the good one runs", async (context) => {
        const script = [
          { text: "On it.", calls: [written(0), weather(99)] },
          { calls: [written(1), weather("2")] },
          { text: "Done." },
        ];
        const { model, requests } = await start(context, script);
        const { executed, result } = await run(ai, model, stream);
        assert.deepEqual(executed, [meant(1), weather(2)]);
        assert.match(requests[1].results[0].text, /\$\.id: must be greater/);
        assert.equal((await result.totalUsage).inputTokens, 30);
      });

      test("without retries the caller gets the refusal", async (context) => {
        const { model, requests } = await start(context, [{ calls: [written(0)] }], { retries: 0 });
        await assert.rejects(run(ai, model, stream), (error) => {
          assert.ok(error instanceof RefusalError, error);
          assert.deepEqual([error.executed ?? [], requests.length], [[], 1]);
          return true;
        });
      });

      test("structured output", async (context) => {
        const schema = { type: "object", properties: { scores: SCORES }, required: ["scores"] };
        const answer = (value) => ({ text: JSON.stringify({ scores: [{ key: "ana", value }] }) });
        const { model } = await start(context, [answer(-1), answer(3)]);
        const output = ai.Output.object({ schema: ai.jsonSchema(schema) });
        const { result } = await run(ai, model, stream, { output, tools: undefined });
        assert.deepEqual(await result.output, { scores: { ana: 3 } });
      });
    });
  }
}

test("files and provider options reach the provider as they are", async (context) => {
  const { url, requests } = await startVendor(context, [{ text: "A dot." }]);
  const model = createAnthropic({ baseURL: url, apiKey: "test" })("claude-sonnet-4-5");
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const file = {
    type: "file",
    data: Uint8Array.of(1, 2, 3),
    mediaType: "image/png",
    providerOptions,
  };
  const messages = [{ role: "user", content: [{ type: "text", text: "What is it?" }, file] }];
  const wrapped = ai7.wrapLanguageModel({ model, middleware: toolshapeMiddleware() });
  await run(ai7, wrapped, false, { prompt: undefined, messages });
  const [{ text }, { source, cache_control }] = requests[0].body.messages[0].content;
  assert.deepEqual(
    [text, source.data, cache_control],
    ["What is it?", "AQID", { type: "ephemeral" }],
  );
});

test("a provider takes fitFetch too, and Vertex AI's partial arguments are joined", async (context) => {
  const script = [
    { thought: "Hm.", calls: [written(0)] },
    { thought: "Oh.", calls: [written(1), weather(2)] },
    { text: "Done." },
  ];
  const { url, requests } = await startVendor(context, script);
  const fitted = fitFetch({ target: "vertex" });
  // Only the provider for Vertex AI asks for them, and it needs a cloud account.
  const toolConfig = { functionCallingConfig: { streamFunctionCallArguments: true } };
  const fetch = (input, init) =>
    fitted(input, { ...init, body: JSON.stringify({ ...JSON.parse(init.body), toolConfig }) });
  const model = createGoogleGenerativeAI({ baseURL: url, apiKey: "test", fetch })("gemini-2.5-pro");
  assert.deepEqual((await run(ai7, model, true)).executed, [meant(1), weather(2)]);
  assert.equal(requests[1].calls[0].args, JSON.stringify(written(0).args));
  assert.match(requests[2].raw, /"signed-2"/);
});
