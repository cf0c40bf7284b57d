// The adapter for v2's `createMcpHandler`. It stands in front of `fetch`, because the handler reads
// a call's name and headers before any middleware of the server sees it.

import type { Delivery, Filter, FilterOutcome, ServerValidator } from "../filter.js";
import { documentText } from "../json.js";
import { type AdapterOptions, openFilter, report, reportFindings } from "./options.js";
import { editMessages, peekAnswer, readAnswer } from "./responses.js";
import {
  CALL,
  errorResponse,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  LIST,
  peek,
  type RpcMessage,
} from "./rpc.js";
import { sharedValidators, validatorOfHandler } from "./validator.js";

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

/** In Node, a request that has been collected no longer passes an abort on to its copies. */
const originals = new WeakMap<Request, Request>();

export function wrapHandler<T extends HttpHandler>(handler: T, options: AdapterOptions<string>): T {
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

type Outcome = FilterOutcome<RpcMessage> | null;

/** One HTTP request, and the requests that the filter makes on its behalf. */
class Exchange {
  readonly #request: Request;
  readonly #forward: Forward;
  readonly #filter: Filter;
  readonly #options: AdapterOptions<string>;
  /** The server's last refusal of a request of the filter's own. */
  #refused: Response | undefined;
  /** What the filter made of the server's answer, if it has seen that before the client does. */
  #verdict: Outcome | undefined;

  constructor(request: Request, forward: Forward, filter: Filter, options: AdapterOptions<string>) {
    this.#request = request;
    this.#forward = forward;
    this.#filter = filter;
    this.#options = options;
  }

  async answer(body: RpcMessage): Promise<Response> {
    let isFitting = false;
    try {
      // The handler's own checks have the right words for a body that is no object.
      if (typeof body !== "object" || body === null) return await this.#forward(body);
      const outcome = await (body.method === CALL ? this.#judgeCall(body) : this.#judge(body));
      const response = await (outcome === null ? this.#forward(body) : this.#carryOut(outcome));
      isFitting = (body.method === LIST || body.method === CALL) && response.status === 200;
      return isFitting ? await editMessages(response, (text) => this.#fit(text)) : response;
    } finally {
      if (!isFitting) this.#filter.close();
    }
  }

  /** Finding the server's validator takes a request, so it waits until the schema objects. */
  async #judgeCall(call: RpcMessage): Promise<Outcome> {
    const { filter: shared } = this.#options;
    const known = shared && (sharedValidators.get(shared) ?? (await this.#findValidator()));
    this.#filter.setServerValidator(known ?? "absent");
    const outcome = await this.#judge(call);
    if (shared || !outcome?.deliveries.some(objectsToArguments)) return outcome;
    if ((await this.#findValidator()) !== "sdk") return outcome;
    this.#filter.setServerValidator("sdk");
    return this.#judge(call);
  }

  async #findValidator(): Promise<ServerValidator | undefined> {
    const validator = await validatorOfHandler(this.#forward);
    if (validator && this.#options.filter) sharedValidators.set(this.#options.filter, validator);
    return validator;
  }

  /** The filter's outcome for `body`, once it has the lists that it asks for. */
  async #judge(body: RpcMessage): Promise<Outcome> {
    // Each request gets a new server, whose tools may depend on the caller. So the filter reads the
    // list again, and fits it again only if it differs.
    if (this.#options.filter === undefined) this.#filter.invalidate();
    let outcome = this.#filter.clientSent(body, { headers: this.#request.headers });
    while (outcome !== null) {
      reportFindings(outcome.findings.splice(0), this.#options);
      const [delivery] = outcome.deliveries;
      if (!delivery?.isOwnRequest) break;

      const response = await this.#forward(delivery.message, delivery.headers);
      if (!response.ok) this.#refused = response;
      const cause = `the server answered tools/list with HTTP ${response.status} and no result`;
      const answer = (await readAnswer(response)) ?? errorResponse(null, INTERNAL_ERROR, cause);
      const id = delivery.message.id ?? null;
      // After a trap the filter has forgotten the call, which must not go on unchecked.
      outcome = this.#filter.serverSent<RpcMessage>({ ...answer, id }) ?? restarted(body);
    }
    return outcome;
  }

  async #carryOut(outcome: FilterOutcome<RpcMessage>): Promise<Response> {
    report(outcome, this.#options);
    const [delivery] = outcome.deliveries;
    if (delivery === undefined) return new Response(null, { status: 202 });
    const { to, message, headers, ticket, status = this.#refused?.status ?? 200 } = delivery;
    if (to === "client")
      return Response.json(message, { status, headers: challenge(this.#refused) });

    const response = await this.#forward(message, headers);
    if (ticket === undefined || outcome.released?.includes(ticket)) return response;
    // The filter still holds the call, in case the server's validator refuses it.
    const answer = await peekAnswer(response);
    const next = answer && this.#filter.serverSent(answer);
    if (next?.deliveries[0]?.ticket !== ticket) {
      this.#verdict = next;
      return response;
    }
    response.body?.cancel().catch(() => {});
    return this.#carryOut(next);
  }

  #fit(text: string): string[] {
    if (peek(text).method !== undefined) return [text];
    const outcome = this.#verdict ?? this.#filter.serverSent(text);
    this.#filter.close();
    if (outcome === null) return [text];
    report(outcome, this.#options);
    const deliveries: Delivery<RpcMessage | string>[] = outcome.deliveries;
    // It is too late to try a call again once the server has begun to answer it.
    if (deliveries.some(({ to }) => to === "server")) return [text];
    return deliveries.map(({ message }) => documentText(message, "the answer"));
  }
}

function objectsToArguments({ message, repairs, refusal }: Delivery<RpcMessage>): boolean {
  return repairs.length > 0 || (refusal !== undefined && message.result !== undefined);
}

function restarted({ id }: RpcMessage): Outcome {
  const message = errorResponse(id, INTERNAL_ERROR, RESTARTED);
  return { deliveries: [{ to: "client", message, headers: {}, repairs: [] }], findings: [] };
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
