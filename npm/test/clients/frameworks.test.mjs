// OpenAI Agents and LangChain through `fitFetch`, and the examples in the manual.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import {
  Agent,
  OpenAIResponsesModel,
  Runner,
  setTraceProcessors,
  setTracingDisabled,
  tool,
} from "@openai/agents";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import OpenAI from "openai";
import { fitOutput } from "toolshape";
import { fitFetch } from "toolshape/fetch";
import * as v from "valibot";
import { importExamples } from "../manual/javascript.mjs";
import { startVendor } from "./mock/server.mjs";
import { LABEL, meant, written } from "./samples.mjs";

// The framework would send traces to its vendor.
setTracingDisabled(true);
setTraceProcessors([]);

const resolve = (specifier) => import.meta.resolve(specifier);
const SCRIPT = [{ calls: [written(0)] }, { calls: [written(1)] }, { text: "Done." }];

for (const stream of [false, true]) {
  const how = stream ? ", streamed" : "";

  test(`OpenAI Agents${how}`, async (context) => {
    const { url, requests } = await startVendor(context, SCRIPT);
    const client = new OpenAI({
      baseURL: url,
      apiKey: "test",
      fetch: fitFetch({ target: "openai-strict" }),
    });
    const executed = [];
    const execute = (args) => executed.push(args);
    const label = tool({ ...LABEL, parameters: LABEL.inputSchema, strict: false, execute });
    const agent = new Agent({
      name: "triage",
      model: new OpenAIResponsesModel(client, "m"),
      tools: [label],
    });
    const result = await new Runner({ tracingDisabled: true }).run(agent, "Go.", { stream });
    if (stream) await Array.fromAsync(result);
    assert.deepEqual([executed, result.finalOutput], [[meant(1).args], "Done."]);
    assert.equal(requests[2].calls[0].args, JSON.stringify(written(1).args));
  });

  const MODELS = {
    "OpenAI Chat": (baseURL, fetch) =>
      new ChatOpenAI({ model: "m", apiKey: "test", configuration: { baseURL, fetch } }),
    "OpenAI Responses": (baseURL, fetch) =>
      new ChatOpenAI({
        model: "m",
        apiKey: "test",
        useResponsesApi: true,
        configuration: { baseURL, fetch },
      }),
    Anthropic: (baseURL, fetch) =>
      new ChatAnthropic({ model: "m", apiKey: "test", clientOptions: { baseURL, fetch } }),
  };
  for (const [name, connect] of Object.entries(MODELS)) {
    test(`LangChain, ${name}${how}`, async (context) => {
      const { url, requests } = await startVendor(context, SCRIPT);
      const declared = {
        name: LABEL.name,
        description: LABEL.description,
        schema: LABEL.inputSchema,
      };
      const model = connect(url, fitFetch()).bindTools([declared], { strict: true });
      const ask = async (messages) =>
        stream
          ? (await Array.fromAsync(await model.stream(messages))).reduce((all, it) =>
              all.concat(it),
            )
          : model.invoke(messages);
      const turn = await ask(["Go."]);
      const [{ id, name, args }, ...others] = turn.tool_calls;
      assert.deepEqual([{ name, args }, ...others], [meant(1)]);
      const answer = await ask(["Go.", turn, { role: "tool", tool_call_id: id, content: "done" }]);
      assert.equal(answer.text, "Done.");
      assert.equal(requests[2].calls[0].args, JSON.stringify(written(1).args));
    });
  }
}

test("the examples in clients.md hold", async (context) => {
  /** It writes a map as a list of entries if that is what it was shown. */
  const model = ({ tools: [first] }) => {
    const isList = JSON.stringify(first.schema.properties.labels).includes('"array"');
    const labels = isList ? [{ key: "team", value: "web" }] : { team: "web" };
    return { calls: [{ name: first.name, args: { id: 7, labels } }] };
  };
  const { url } = await startVendor(context, model);
  Object.assign(process.env, { OPENAI_BASE_URL: url, OPENAI_API_KEY: "test" });
  await importExamples("docs/clients.md", resolve);
});

test("fitOutput takes a Valibot schema", () => {
  const output = fitOutput(toStandardJsonSchema(v.array(v.pipe(v.number(), v.minValue(1)))));
  assert.deepEqual(output.parse('{"value":[2]}').value, [2]);
  assert.equal(output.parse('{"value":[0]}').errors[0].keyword, "minimum");
});
