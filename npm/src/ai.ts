// Middleware for the AI SDK. docs/clients.md describes it.
//
// Parameters and parts may hold files, dates and signals. So the core gets only the members that
// it reads, and what it gives back is laid over the originals.

import { stringify } from "./json.js";
import { knownOptions } from "./option-names.js";
import { type Exchange, VendorFilter } from "./vendors/filter.js";
import { VENDOR_OPTIONS, type VendorOptions } from "./vendors/options.js";
import { RefusalError } from "./vendors/refusal.js";
import { relay } from "./vendors/relay.js";

export { RefusalError, type VendorOptions };

/** Fits `LanguageModelMiddleware` of `ai` 6 and 7, without importing either. */
export interface ToolshapeMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Result>(call: {
    doGenerate(): PromiseLike<Result>;
    params: object;
    model: object;
  }): Promise<Result>;
  wrapStream<Result>(call: {
    doStream(): PromiseLike<Result>;
    params: object;
    model: object;
  }): Promise<Result>;
}

type Part = Record<string, unknown>;

interface Message extends Part {
  content: string | Part[];
}

interface Params extends Part {
  prompt: Message[];
}

interface Generated extends Part {
  content: Part[];
}

interface Model {
  provider: string;
  doGenerate(params: Params): PromiseLike<Generated>;
  doStream(params: Params): PromiseLike<{ stream: ReadableStream<Part> }>;
}

const SETTINGS = ["tools", "toolChoice", "responseFormat"];
const CALL = ["type", "toolCallId", "toolName", "input", "providerExecuted"];
const REPLY = [...CALL, "id", "text", "delta", "providerMetadata"];
const FINISH = ["finishReason", "usage", "structuredOutputText"];

const encoder = new TextEncoder();

/**
 * Makes a middleware for `wrapLanguageModel` that fits tools and the output schema to the model's
 * provider, and restores and validates what the model writes.
 *
 * @throws {ToolshapeError} If an option is unknown.
 */
export function toolshapeMiddleware<Given extends string = never>(
  options: VendorOptions<Given> = {},
): ToolshapeMiddleware {
  const filter = new VendorFilter(knownOptions(options, VENDOR_OPTIONS));

  async function run<Result>(
    call: { params: object; model: object },
    plainly: () => PromiseLike<Result>,
    fitted: (exchange: Exchange, params: Params, model: Model) => Promise<unknown>,
  ): Promise<Result> {
    const [params, model] = [call.params as Params, call.model as Model];
    const exchange = filter.request(`ai-sdk:${model.provider}`, requestText(params));
    if (!exchange) return plainly();
    try {
      return (await fitted(exchange, params, model)) as Result;
    } catch (error) {
      exchange.close();
      throw error;
    }
  }
  return {
    specificationVersion: "v3",
    wrapGenerate: (call) => run(call, call.doGenerate, generate),
    wrapStream: (call) => run(call, call.doStream, stream),
  };
}

async function generate(exchange: Exchange, params: Params, model: Model): Promise<Generated> {
  for (;;) {
    const result = await model.doGenerate(fittedParams(params, exchange.request()));
    const content = result.content.map((part) => pick(part, REPLY));
    exchange.push(encoder.encode(stringify({ ...pick(result, FINISH), content }, "the result")));
    const { rest, next, refusals } = exchange.end();
    if (next === "refuse") throw new RefusalError(refusals);
    if (next === "done") {
      exchange.close();
      const restored: Generated = JSON.parse(rest);
      return { ...result, ...restored, content: overlay(result.content, restored.content) };
    }
  }
}

async function stream(exchange: Exchange, params: Params, model: Model): Promise<object> {
  const start = (request: string) => model.doStream(fittedParams(params, request));
  const result = await start(exchange.request());
  const originals = new Map<number, Part>();
  let count = 0;
  const restored = relay(exchange, result.stream, {
    encode(part) {
      originals.set(++count, part);
      const event = { ...pick(part, REPLY), ...pick(part, FINISH), number: count };
      return encoder.encode(`data: ${stringify(event, "the stream part")}\n\n`);
    },
    decode: (text) =>
      Array.from(text.matchAll(/data: ([^\n]*)/g), ([, data]) => {
        const { number, ...changed } = JSON.parse(data as string);
        const original = originals.get(number);
        originals.delete(number);
        return { ...original, ...changed };
      }),
    retry: async (request) => (await start(request)).stream,
    refuse(error) {
      const finish = [...originals.values()].findLast(({ type }) => type === "finish");
      const finishReason = { unified: "error", raw: undefined };
      return [{ type: "error", error }, ...(finish ? [{ ...finish, finishReason }] : [])];
    },
  });
  return { ...result, stream: restored };
}

function requestText(params: Params): string {
  const prompt = params.prompt.map(({ role, content }) => {
    const keys = role === "assistant" ? [...CALL, "text"] : ["type", "toolName"];
    return { role, content: Array.isArray(content) ? content.map((it) => pick(it, keys)) : [] };
  });
  return stringify({ ...pick(params, SETTINGS), prompt }, "the parameters");
}

/** `params` as the core has rewritten them. A retry has more messages than they do. */
function fittedParams(params: Params, request: string): Params {
  const fitted: Params = JSON.parse(request);
  const prompt = fitted.prompt.map((message, index) => {
    const original = params.prompt[index] ?? message;
    if (!Array.isArray(original.content)) return original;
    return { ...original, content: overlay(original.content, message.content as Part[]) };
  });
  return { ...params, ...fitted, prompt };
}

function pick(from: Part, keys: string[]): Part {
  return Object.fromEntries(keys.filter((key) => key in from).map((key) => [key, from[key]]));
}

function overlay(originals: Part[], changed: Part[]): Part[] {
  return originals.map((part, index) => ({ ...part, ...changed[index] }));
}
