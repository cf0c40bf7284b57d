// A `fetch` for model clients. docs/clients.md describes it.

import { knownOptions, type OptionKinds } from "./option-names.js";
import { type Exchange, VendorFilter } from "./vendors/filter.js";
import { VENDOR_OPTIONS, type VendorOptions } from "./vendors/options.js";
import { RefusalError } from "./vendors/refusal.js";
import { relay } from "./vendors/relay.js";

export { RefusalError, type VendorOptions };

export interface FetchOptions<Given extends string = never> extends VendorOptions<Given> {
  /** The `fetch` to wrap. Default: the global one at the time of the request. */
  fetch?: typeof fetch | undefined;
}

const OPTIONS: OptionKinds<FetchOptions> = { ...VENDOR_OPTIONS, fetch: "function" };

type Input = Parameters<typeof fetch>[0];
type Send = (body: string) => Promise<Response>;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/**
 * Makes a `fetch` that fits the tools and the output schema of each request to a model, and
 * restores and validates the calls in its reply. Any other request passes as it is.
 *
 * @throws {ToolshapeError} If an option is unknown.
 */
export function fitFetch<Given extends string = never>(
  options: FetchOptions<Given> = {},
): typeof fetch {
  const { fetch: inner = (input, init) => fetch(input, init), ...rest } = knownOptions<
    FetchOptions<Given>
  >(options, OPTIONS);
  const filter = new VendorFilter(rest);

  return async (input, init) => {
    const request = typeof input === "object" && "url" in input ? input : undefined;
    const url = request?.url ?? String(input);
    const isPost = (init?.method ?? request?.method)?.toUpperCase() === "POST";
    if (!isPost || !filter.watches(url)) return inner(input, init);
    const headers = new Headers(init?.headers ?? request?.headers);
    // The signature covers the body.
    if (headers.get("authorization")?.startsWith("AWS4-")) return inner(input, init);

    const [text, intact] =
      typeof init?.body === "string" ? [init.body, init] : await readBody(request, init);
    let exchange: Exchange | undefined;
    try {
      exchange = filter.request(url, text);
    } catch (error) {
      return new Response(failing(error));
    }
    if (!exchange) return inner(input, intact);
    const hasLength = headers.has("content-length");
    headers.delete("content-length");
    const key = headers.get("idempotency-key");
    let attempts = 0;
    const send: Send = (body) => {
      // Under the same key, a retry would get the refused reply again.
      const isRekeyed = attempts++ > 0 && key !== null;
      if (isRekeyed) headers.set("idempotency-key", `${key}-${attempts}`);
      const changed = (hasLength || isRekeyed) && { headers: new Headers(headers) };
      return inner(input, { ...init, ...changed, body });
    };
    try {
      return await answer(exchange, send);
    } catch (error) {
      exchange.close();
      throw error;
    }
  };
}

/** The body as text, and an `init` that still has it. */
async function readBody(
  request: Extract<Input, { url: string }> | undefined,
  init: RequestInit | undefined,
): Promise<[string, RequestInit | undefined]> {
  const body = init?.body;
  if (body === undefined || body === null) return [(await request?.clone().text()) ?? "", init];
  if (body instanceof FormData || body instanceof URLSearchParams) return ["", init];
  const bytes = await new Response(body).arrayBuffer();
  return [decoder.decode(bytes), body instanceof Blob ? init : { ...init, body: bytes }];
}

async function answer(exchange: Exchange, send: Send): Promise<Response> {
  for (;;) {
    const response = await send(exchange.request());
    if (!response.ok || !response.body) {
      exchange.close();
      return response;
    }
    if (!/\bjson\b/i.test(response.headers.get("content-type") ?? "")) {
      return withBody(response, streamed(exchange, response.body, send));
    }
    const start = exchange.push(new Uint8Array(await response.arrayBuffer()));
    const { rest, next, refusals } = exchange.end();
    // Events under the wrong type have a start, and are all here by now.
    if (next === "retry" && start === "") continue;
    exchange.close();
    if (next === "done") return withBody(response, start + rest);
    return withBody(response, failing(new RefusalError(refusals)));
  }
}

/** A client takes a `fetch` that rejects for a bad connection: it hides the error and retries. */
function failing(error: unknown): ReadableStream<Uint8Array> {
  return new ReadableStream({ start: (body) => body.error(error) });
}

function streamed(
  exchange: Exchange,
  first: ReadableStream<Uint8Array>,
  send: Send,
): ReadableStream<Uint8Array> {
  return relay(exchange, first, {
    encode: (bytes) => bytes,
    decode: (text) => (text === "" ? [] : [encoder.encode(text)]),
    async retry(request, refusals) {
      const response = await send(request);
      if (response.ok && response.body) return response.body;
      const cause = new Error(`the retry got status ${response.status}: ${await response.text()}`);
      throw new RefusalError(refusals, { cause });
    },
  });
}

function withBody(response: Response, body: string | ReadableStream<Uint8Array>): Response {
  const { status, statusText, url, redirected } = response;
  const changed = new Response(body, { status, statusText, headers: response.headers });
  // These described the bytes that came.
  changed.headers.delete("content-length");
  changed.headers.delete("content-encoding");
  return Object.defineProperties(changed, {
    url: { value: url },
    redirected: { value: redirected },
  });
}
