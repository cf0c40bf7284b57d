// One task, put to a model with its tool as written, or through `fitFetch`.

import { fitFetch, RefusalError } from "toolshape/fetch";
import { validator } from "../../npm/test/targets/promises.mjs";
import { isObject } from "../../npm/test/targets/walk.mjs";
import { REFUSALS } from "./endpoint.mjs";
import { isRight } from "./tasks.mjs";

/** `fitFetch` tells the format from the path. The endpoint knows the host. */
const PATH = "http://model.invalid/v1/chat/completions";

export function requestFor({ tool, request }, { model, maxTokens, body }) {
  const { name, description, inputSchema: parameters } = tool;
  return {
    model,
    messages: [{ role: "user", content: request }],
    tools: [{ type: "function", function: { name, description, parameters } }],
    tool_choice: "required",
    parallel_tool_calls: false,
    temperature: 0,
    max_tokens: maxTokens,
    ...body,
  };
}

/** A setting that is null is left out. */
export function send(fetch, request) {
  const settings = Object.entries(request).filter(([, value]) => value !== null);
  return fetch(PATH, { method: "POST", body: JSON.stringify(Object.fromEntries(settings)) });
}

/** Both ways are judged alike, by Ajv and the source schema. `errors` is set for an invalid call. */
export function judge(task, reply) {
  const call = reply.choices?.[0]?.message?.tool_calls?.[0]?.function;
  if (call?.name !== task.tool.name) return { verdict: "no call" };
  let args;
  try {
    args = JSON.parse(call.arguments);
  } catch {
    return { verdict: "invalid", errors: "the arguments are not JSON" };
  }
  const isValid = validator(task.tool.inputSchema, { messages: true, allErrors: true });
  if (isObject(args) && isValid(args)) {
    return { verdict: isRight(task, args) ? "right" : "wrong", args };
  }
  const errors = (isValid.errors ?? []).map((it) => `data${it.instancePath} ${it.message}`);
  return { verdict: "invalid", args, errors: errors.join(", ") || "data must be object" };
}

/** As an MCP server without toolshape would, it answers an invalid call with its validator's words. */
export async function asWritten(task, fetch, options) {
  const request = requestFor(task, options);
  const response = await send(fetch, request);
  if (!response.ok) return failed(response);
  const reply = await response.json();
  const first = judge(task, reply);
  const { message, finish_reason: ending } = reply.choices?.[0] ?? {};
  if (first.verdict !== "invalid" || ending === "length") return { first, last: first };
  const content = `Input validation error: ${first.errors}`;
  const results = message.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content }));
  const messages = [...request.messages, message, ...results];
  const second = await send(fetch, { ...request, messages });
  return second.ok ? { first, last: judge(task, await second.json()) } : failed(second, first);
}

export async function throughToolshape(task, fetch, options) {
  const refusals = [];
  const onRefusal = ({ errors }) => refusals.push({ verdict: "invalid", errors });
  const fitted = fitFetch({ target: options.target, fetch, retries: 1, onRefusal });
  const response = await send(fitted, requestFor(task, options));
  if (!response.ok) return failed(response, refusals[0]);
  const last = await response.json().then(
    (reply) => judge(task, reply),
    (error) => (error instanceof RefusalError ? refusals.at(-1) : Promise.reject(error)),
  );
  return { first: refusals[0] ?? last, last };
}

async function failed(response, first) {
  const verdict = REFUSALS.includes(response.status) ? "refused" : "no call";
  const last = { verdict, errors: await response.text() };
  return { first: first ?? last, last };
}
