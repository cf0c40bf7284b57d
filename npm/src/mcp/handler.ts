// The adapter for v2's `createMcpHandler`. It stands in front of `fetch`, because the handler reads
// a call's name and headers before any middleware of the server sees it.

import type { Filter } from "../filter.js";
import { type AdapterOptions, openFilter, report } from "./options.js";
import { editMessages, readAnswer } from "./responses.js";
import {
  errorResponse,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  LIST,
  peek,
  type RpcMessage,
} from "./rpc.js";

/** What `createMcpHandler` returns. */
export interface HttpHandler {
  fetch(request: Request, options?: never): Promise<Response>;
}

/** `fetch`'s second argument. All of it is handed on, `authInfo` included. */
interface RequestOptions {
  parsedBody?: unknown;
}

type Fetch = (request: Request, options?: RequestOptions) => Promise<Response>;

const MAX_REQUEST_BODY_SIZE = 4 * 1024 * 1024;
const RESTARTED = "toolshape had to restart; try again";
const LIST_CHANGED = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };

/** In Node, a request that has been collected no longer passes an abort on to its copies. */
const originals = new WeakMap<Request, Request>();

export function wrapHandler<T extends HttpHandler>(handler: T, options: AdapterOptions): T {
  const shared = openFilter(options);
  const next: Fetch = (request, given) => (handler.fetch as Fetch)(request, given);
  const { maxRequestBodySize = MAX_REQUEST_BODY_SIZE } = options;

  const fetch: Fetch = async (request, given) => {
    if (request.method !== "POST") return next(request, given);
    let body = given?.parsedBody;
    if (body === undefined) {
      const text = await readBody(request, maxRequestBodySize);
      if (typeof text !== "string") return text;
      try {
        body = JSON.parse(text);
      } catch {
        return next(copy(request, text), given);
      }
    }
    const forward: Forward = (message, headers) =>
      next(copy(request, JSON.stringify(message), headers), { ...given, parsedBody: message });
    return new Exchange(request, forward, shared.fork(), options).answer(body as RpcMessage);
  };
  return { ...handler, fetch };
}

type Forward = (message: RpcMessage, headers?: Record<string, string>) => Promise<Response>;

/** One HTTP request, and the lists that the filter asks for on its behalf. */
class Exchange {
  readonly #request: Request;
  readonly #forward: Forward;
  readonly #filter: Filter;
  readonly #options: AdapterOptions;

  constructor(request: Request, forward: Forward, filter: Filter, options: AdapterOptions) {
    this.#request = request;
    this.#forward = forward;
    this.#filter = filter;
    this.#options = options;
  }

  async answer(body: RpcMessage): Promise<Response> {
    let isListing = false;
    try {
      const last = await this.#settle(body);
      if (!("message" in last)) return last;
      const response = await this.#forward(last.message, last.headers);
      isListing = body?.method === LIST && response.status === 200;
      return isListing ? await editMessages(response, (text) => this.#fit(text)) : response;
    } finally {
      if (!isListing) this.#filter.close();
    }
  }

  /** What to hand to the server in the end, or the answer that the client gets instead. */
  async #settle(
    body: RpcMessage,
  ): Promise<Response | { message: RpcMessage; headers?: Record<string, string> }> {
    // The handler's own checks have the right words for a body that is no object.
    if (typeof body !== "object" || body === null) return { message: body };
    // Each request gets a new server, whose tools may depend on the caller. So the filter reads the
    // list again, and fits it again only if it differs.
    if (this.#options.filter === undefined) this.#filter.serverSent(LIST_CHANGED);

    let outcome = this.#filter.clientSent(body, { headers: this.#request.headers });
    let refused: Response | undefined;
    while (outcome !== null) {
      report(outcome, this.#options);
      const [delivery] = outcome.deliveries;
      if (delivery === undefined) return new Response(null, { status: 202 });
      const { to, message, headers, status = refused?.status ?? 200 } = delivery;
      if (to === "client") return Response.json(message, { status, headers: challenge(refused) });
      if (message.id === body.id) return { message, headers };

      const response = await this.#forward(message, headers);
      if (!response.ok) refused = response;
      const cause = `the server answered tools/list with HTTP ${response.status} and no result`;
      const answer = (await readAnswer(response)) ?? errorResponse(null, INTERNAL_ERROR, cause);
      outcome = this.#filter.serverSent<RpcMessage>({ ...answer, id: message.id ?? null });
      // After a trap the filter has forgotten the call, which must not go on unchecked.
      if (outcome === null) return Response.json(errorResponse(body.id, INTERNAL_ERROR, RESTARTED));
    }
    return { message: body };
  }

  #fit(text: string): string[] {
    if (peek(text).method !== undefined) return [text];
    const outcome = this.#filter.serverSent(text);
    this.#filter.close();
    if (outcome === null) return [text];
    report(outcome, this.#options);
    return outcome.deliveries.map(({ message }) => message);
  }
}

/** A client that was refused the list must still learn how to authorise. */
function challenge(refused: Response | undefined): Record<string, string> {
  const value = refused?.headers.get("www-authenticate");
  return value ? { "www-authenticate": value } : {};
}

/** `request` with another body, and with the filter's `routing` headers over its own. */
function copy(request: Request, body: string, routing?: Record<string, string>): Request {
  const headers = new Headers(request.headers);
  headers.delete("content-length");
  if (routing?.["Mcp-Method"] !== undefined) headers.delete("mcp-name");
  for (const [name, value] of Object.entries(routing ?? {})) headers.set(name, value);
  const { url, method, signal } = request;
  const made = new Request(url, { method, headers, body, signal });
  originals.set(made, request);
  return made;
}

/** The body's text, or the answer to a body that is too large or breaks off. */
async function readBody(request: Request, maxBytes: number): Promise<string | Response> {
  let bytes = 0;
  const counted = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      bytes += chunk.byteLength;
      if (bytes > maxBytes) output.terminate();
      else output.enqueue(chunk);
    },
  });
  const refusal = (status: number, cause: string): Response =>
    Response.json(errorResponse(null, INVALID_REQUEST, cause), { status });
  try {
    const text = await new Response(request.body?.pipeThrough(counted)).text();
    if (bytes <= maxBytes) return text;
    return refusal(413, `the request is larger than maxRequestBodySize, ${maxBytes} bytes`);
  } catch {
    return refusal(400, "the request's body could not be read");
  }
}
