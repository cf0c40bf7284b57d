// The vendors' own clients behind one function. A stream is put together by the client's own helper.
//
// `ask` takes { tools, history, choice, output, stream, onEvent, signal } and gives
// { text, calls, inputTokens, history }, where the history goes on with the turn and its results.

import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const QUESTION = { role: "user", content: "Go." };
const asFunction = ({ name, description, inputSchema, strict }) => ({
  name,
  description,
  parameters: inputSchema,
  strict,
});

async function drain(stream, onEvent) {
  const events = [];
  for await (const event of stream) {
    events.push(event);
    onEvent?.(JSON.stringify(event));
  }
  return events;
}

function chat(url, fetch) {
  const { completions } = new OpenAI({ baseURL: url, apiKey: "test", fetch }).chat;
  return async ({ tools, history = [QUESTION], choice, output, stream, onEvent, signal }) => {
    const body = {
      model: "m",
      messages: history,
      tools: tools?.map((tool) => ({ type: "function", function: asFunction(tool) })),
      tool_choice: choice && { type: "function", function: { name: choice } },
      response_format: output && {
        type: "json_schema",
        json_schema: { name: "answer", schema: output, strict: true },
      },
    };
    const pending = completions[stream ? "stream" : "create"](body, { signal });
    if (stream) await drain(pending, onEvent);
    const { choices, usage } = await (stream ? pending.finalChatCompletion() : pending);
    const { message } = choices[0];
    const calls = message.tool_calls ?? [];
    const results = calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "done" }));
    return {
      text: message.content ?? "",
      calls: calls.map(({ function: it }) => ({ name: it.name, args: JSON.parse(it.arguments) })),
      inputTokens: usage.prompt_tokens,
      history: [...history, message, ...results],
    };
  };
}

function responses(url, fetch) {
  const client = new OpenAI({ baseURL: url, apiKey: "test", fetch }).responses;
  return async ({ tools, history = [QUESTION], choice, output, stream, onEvent, signal }) => {
    const body = {
      model: "m",
      input: history,
      tools: tools?.map((tool) => ({ type: "function", ...asFunction(tool) })),
      tool_choice: choice && { type: "function", name: choice },
      text: output && {
        format: { type: "json_schema", name: "answer", schema: output, strict: true },
      },
    };
    const pending = client[stream ? "stream" : "create"](body, { signal });
    const events = stream ? await drain(pending, onEvent) : [];
    const response = await (stream ? pending.finalResponse() : pending);
    const calls = response.output.filter(({ type }) => type === "function_call");
    const joined = (type, index) =>
      events
        .filter(
          (it) => it.type === `response.${type}.delta` && (index ?? it.item_id) === it.item_id,
        )
        .reduce((all, { delta }) => all + delta, "");
    // Some clients read only the deltas, and some only the end.
    if (
      stream &&
      (joined("output_text") !== response.output_text ||
        calls.some((it) => joined("function_call_arguments", it.id) !== it.arguments))
    ) {
      throw new Error("the deltas differ from the response");
    }
    const results = calls.map(({ call_id }) => ({
      type: "function_call_output",
      call_id,
      output: "done",
    }));
    return {
      text: response.output_text,
      calls: calls.map((it) => ({ name: it.name, args: JSON.parse(it.arguments) })),
      inputTokens: response.usage.input_tokens,
      history: [...history, ...response.output, ...results],
    };
  };
}

function anthropic(url, fetch) {
  const { messages } = new Anthropic({ baseURL: url, apiKey: "test", fetch });
  return async ({ tools, history = [QUESTION], choice, output, stream, onEvent, signal }) => {
    const body = {
      model: "m",
      max_tokens: 100,
      messages: history,
      tools: tools?.map(({ name, description, inputSchema, strict }) => ({
        name,
        description,
        input_schema: inputSchema,
        strict,
      })),
      tool_choice: choice && { type: "tool", name: choice },
      output_config: output && { format: { type: "json_schema", schema: output } },
    };
    const pending = messages[stream ? "stream" : "create"](body, { signal });
    if (stream) await drain(pending, onEvent);
    const { content, usage } = await (stream ? pending.finalMessage() : pending);
    const calls = content.filter(({ type }) => type === "tool_use");
    const results = calls.map(({ id }) => ({
      type: "tool_result",
      tool_use_id: id,
      content: "done",
    }));
    return {
      text: content.reduce((all, { text = "" }) => all + text, ""),
      calls: calls.map(({ name, input }) => ({ name, args: input })),
      inputTokens: usage.input_tokens,
      history: [...history, { role: "assistant", content }, { role: "user", content: results }],
    };
  };
}

function gemini(baseUrl, fetch) {
  const { models } = new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl, fetch } });
  const question = { role: "user", parts: [{ text: "Go." }] };
  return async ({ tools, history = [question], choice, output, stream, onEvent, signal }) => {
    const functionDeclarations = tools?.map(({ name, description, inputSchema }) => ({
      name,
      description,
      parametersJsonSchema: inputSchema,
    }));
    const config = {
      tools: tools && [{ functionDeclarations }],
      toolConfig: choice && {
        functionCallingConfig: { mode: "ANY", allowedFunctionNames: [choice] },
      },
      ...(output && { responseMimeType: "application/json", responseJsonSchema: output }),
      abortSignal: signal,
    };
    const request = { model: "m", contents: history, config };
    const chunks = stream
      ? await drain(await models.generateContentStream(request), onEvent)
      : [await models.generateContent(request)];
    const parts = chunks.flatMap(({ candidates }) => candidates[0].content.parts);
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
    const results = calls.map(({ name }) => ({ functionResponse: { name, response: { ok: 1 } } }));
    const answer = { role: "user", parts: results.length > 0 ? results : question.parts };
    return {
      text: parts.reduce((all, { text = "" }) => all + text, ""),
      calls,
      inputTokens: chunks.at(-1).usageMetadata.promptTokenCount,
      history: [...history, { role: "model", parts }, answer],
    };
  };
}

export const CLIENTS = { chat, responses, anthropic, gemini };
